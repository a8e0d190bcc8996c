package account

import (
	"slices"
	"strconv"
	"time"

	"github.com/macwarden/macwarden/internal/duration"
)

// launchWindow is how long after macwarden has asked a group for a canary others' launches may
// get its image too. A group has one template, which takes a read and a call to change back.
const launchWindow = 2 * time.Minute

// A Canary is what someone has asked of a refresh's first members. The zero value is none.
type Canary struct {
	Size int
	Bake time.Duration
	Hold bool
}

// A trial is a group's canary, for as long as one operation holds the group.
type trial struct {
	Canary
	operation string
	// proven are the images and types that members ran at the start.
	proven map[[2]string]bool
	// subjects are the members that were given anything else, with when each first came into service.
	subjects map[*instance]time.Time
	// steered is set while the group's template is macwarden's doing. asked is when that last set it, or asked for a launch.
	steered  bool
	asked    time.Time
	approved bool
	passed   bool
}

// SetCanary tells the audit of the canary of the next operation on one of the scenario's groups.
func (a *Account) SetCanary(groupName string, canary Canary) {
	a.groupByName[groupName].owner.nextCanary = &canary
}

// Approve tells the audit that a person has approved whatever waits for that.
func (a *Account) Approve() {
	for _, g := range a.groups {
		g.owner.trial.approved = true
	}
}

// OperationOn is the last operation that was seen to hold a group. It is empty if none has.
func (a *Account) OperationOn(groupName string) string {
	if g := a.groupByName[groupName]; g != nil {
		return g.owner.trial.operation
	}
	return ""
}

// noteHolder is called when a group's tags have changed.
func (g *group) noteHolder() {
	holder := g.tags[operationTag]
	if holder == "" || holder == g.owner.trial.operation {
		return
	}
	t := trial{operation: holder, proven: map[[2]string]bool{}, subjects: map[*instance]time.Time{}}
	if asked := g.owner.nextCanary; asked != nil {
		t.Canary, g.owner.nextCanary = *asked, nil
	} else if len(g.refreshes) == 0 {
		// Nobody asked for it, so the group's tags say how it goes. One that carries on a native refresh has that one's preferences.
		t.Size, _ = strconv.Atoi(g.tags["macwarden:refresh:canary"])
		t.Bake, _ = duration.Parse(g.tags["macwarden:refresh:bakeTime"])
		t.Hold = g.tags["macwarden:refresh:hold"] == "true"
	}
	for _, m := range g.members {
		t.proven[[2]string{m.instance.image.id, m.instance.instanceType}] = true
	}
	t.Size = min(t.Size, len(g.members))
	g.owner.trial = t
}

// noteUpdate is called when someone sets a group's template, or else its size.
func (t *trial) noteUpdate(template bool, by actor, now time.Time) {
	if template {
		t.steered = by == product
	}
	if by == product {
		t.asked = now
	}
}

func (t *trial) noteInService(i *instance, now time.Time) {
	if first, isSubject := t.subjects[i]; isSubject && first.IsZero() {
		t.subjects[i] = now
	}
}

// auditCanary is called when a member is launched from an image, or swapped to one.
func (a *Account) auditCanary(m *member, image *image, launched bool) {
	g, t, now := m.group, &m.group.owner.trial, a.time.Now()
	if t.Size == 0 || t.passed || g.tags[operationTag] != t.operation || t.proven[[2]string{image.id, m.instance.instanceType}] {
		return
	}
	if launched && !t.steered && len(t.subjects) == 0 {
		// Its owner gave the group that image, and macwarden has yet to do anything.
		return
	}
	baked, others := 0, 0
	for subject, first := range t.subjects {
		if !first.IsZero() && now.Sub(first) >= t.Bake {
			baked++
		}
		if subject != m.instance && (!first.IsZero() || !subject.ending()) {
			others++
		}
	}
	stillOld := slices.ContainsFunc(g.members, func(other *member) bool {
		_, isSubject := t.subjects[other.instance]
		return !isSubject && !other.leaving()
	})
	t.passed = (baked >= t.Size || baked > 0 && !stillOld) && (!t.Hold || t.approved)
	if _, again := t.subjects[m.instance]; !again {
		t.subjects[m.instance] = time.Time{}
	}
	if !t.passed && others >= t.Size && a.canLaunchProven(t) && (!launched || !t.steered || now.Sub(t.asked) > launchWindow) {
		a.violatef("The canary of %s leaked: %s was given %s as a %s before the canary of %d had passed.", g.id, m.instance.id, image.id, m.instance.instanceType, t.Size)
	}
}

// canLaunchProven reports whether the group had anything else to launch.
func (a *Account) canLaunchProven(t *trial) bool {
	for setup := range t.proven {
		if old := a.images[setup[0]]; old != nil && old.given.State == "available" {
			return true
		}
	}
	return false
}
