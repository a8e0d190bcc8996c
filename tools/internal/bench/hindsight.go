package bench

import (
	"container/heap"
	"math"
	"slices"
)

// hindsight is the fewest host-slots that give each slot the hosts that it needs, if each host
// that is bought is held for at least minimum slots. It begins with some old hosts, and shares no code with the product.
//
// With B(t) hosts bought and R(t) released by slot t, it minimizes the sum of B-R, where neither falls,
// B(t)-R(t) >= need(t), and R(t) <= B(t-minimum). Each of those bounds a difference of two
// unknowns, so the minimum is that of the dual: a cheapest flow of one unit from each B to some R.
func hindsight(need []int, minimum, old int) (hostSlots int) {
	slots := len(need)
	bought, released, start := func(t int) int { return t }, func(t int) int { return slots + t }, 2*slots
	n := network{out: make([][]int, start+1), potential: make([]int, start+1), wants: make([]bool, start+1)}
	n.add(bought(0), start, 0)
	n.add(released(0), start, old)
	most := slices.Max(need)
	for t := range slots {
		n.potential[bought(t)], n.wants[released(t)] = most, true
		n.add(bought(t), released(t), -need[t])
		if t > 0 {
			n.add(bought(t), bought(t-1), 0)
			n.add(released(t), released(t-1), 0)
		}
		if t >= minimum {
			n.add(bought(t-minimum), released(t), 0)
		} else {
			n.add(start, released(t), 0)
		}
	}
	for t := range slots {
		hostSlots -= n.send(bought(t))
	}
	return hostSlots
}

// A network has each arc beside its reverse. Its potentials keep every usable arc's cost from being negative.
type network struct {
	arcs      []arc
	out       [][]int
	potential []int
	wants     []bool
}

type arc struct{ to, cost, room int }

func (n *network) add(from, to, cost int) {
	n.out[from], n.out[to] = append(n.out[from], len(n.arcs)), append(n.out[to], len(n.arcs)+1)
	n.arcs = append(n.arcs, arc{to, cost, math.MaxInt32}, arc{from, -cost, 0})
}

// send takes one unit to the nearest node that wants one, and returns the cost.
func (n *network) send(from int) (cost int) {
	distance, via := map[int]int{from: 0}, map[int]int{}
	var settled []int
	for queue := (&frontier{{from, 0}}); ; {
		next := heap.Pop(queue).(reached)
		if next.distance > distance[next.node] {
			continue
		}
		if n.wants[next.node] {
			n.wants[next.node] = false
			for _, node := range settled {
				n.potential[node] += distance[node] - next.distance
			}
			for node := next.node; node != from; node = n.arcs[via[node]^1].to {
				n.arcs[via[node]].room--
				n.arcs[via[node]^1].room++
				cost += n.arcs[via[node]].cost
			}
			return cost
		}
		settled = append(settled, next.node)
		for _, index := range n.out[next.node] {
			a := n.arcs[index]
			further := next.distance + a.cost + n.potential[next.node] - n.potential[a.to]
			if known, seen := distance[a.to]; a.room > 0 && (!seen || further < known) {
				distance[a.to], via[a.to] = further, index
				heap.Push(queue, reached{a.to, further})
			}
		}
	}
}

type reached struct{ node, distance int }

// A frontier is a heap.
type frontier []reached

func (f frontier) Len() int           { return len(f) }
func (f frontier) Less(i, j int) bool { return f[i].distance < f[j].distance }
func (f frontier) Swap(i, j int)      { f[i], f[j] = f[j], f[i] }
func (f *frontier) Push(x any)        { *f = append(*f, x.(reached)) }

func (f *frontier) Pop() any {
	last := (*f)[len(*f)-1]
	*f = (*f)[:len(*f)-1]
	return last
}
