package fleet

import (
	"cmp"
	"slices"
)

// A Gift is an Elastic IP for a member that has none.
type Gift struct {
	MoveAddress
	To       InstanceID
	PublicIP string
}

// Gifts pairs the members that lack an address with the pool's free ones, and
// with those of members that are leaving: during a surge none may be free. The
// order is fixed, so that hooks that see the same make the same pairs.
func (l *Lifecycle) Gifts(pool []Address, group Group, instances map[InstanceID]Instance) (gifts []Gift) {
	var lacking []Instance
	leaving := map[InterfaceID]bool{}
	for _, member := range group.Members {
		instance := instances[member.ID]
		if len(instance.Interfaces) == 0 {
			continue
		}
		nic := instance.Interfaces[0].ID
		leaving[nic] = !member.Present() || member.ID == l.Instance && (!l.Launching() || l.Abandons())
		if !leaving[nic] && instance.State == Running && !slices.ContainsFunc(pool, func(a Address) bool { return a.Interface == nic }) {
			lacking = append(lacking, instance)
		}
	}
	slices.SortFunc(lacking, func(a, b Instance) int { return cmp.Compare(a.ID, b.ID) })
	for _, address := range pool {
		if taken := address.Interface != ""; len(gifts) < len(lacking) && (!taken || leaving[address.Interface]) {
			to := lacking[len(gifts)]
			gifts = append(gifts, Gift{MoveAddress{Allocation: address.Allocation, Interface: to.Interfaces[0].ID, Take: taken}, to.ID, address.PublicIP})
		}
	}
	return gifts
}
