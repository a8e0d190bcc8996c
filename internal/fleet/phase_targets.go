package fleet

// A TargetState is a load balancer's word for a target; empty if it is not registered.
type TargetState string

func (s TargetState) out() bool { return s == "" || s == "unused" }

// deregister takes a member out of its target groups, and waits for its
// connections to drain. A swap is no event that the group would do this for.
func (t *turn) deregister() Decision {
	if t.windDown != nil {
		return t.fail(t.windDown)
	}
	t.Deregistered = true
	draining := false
	for _, group := range t.TargetGroups {
		if !t.marked(group) {
			return t.call(group, SetTarget{TargetGroup: group, Instance: t.Current}, func(refusal *Refusal) {
				t.fail(refusal.Failure(Failed, string(t.Current)+" could not be taken out of "+group))
			})
		}
		draining = draining || !t.seen.Targets[group][t.Current].out()
	}
	if draining && t.elapsed() < t.timing.DrainTimeout.D() {
		return t.poll()
	}
	return t.next()
}

// register puts a member back in its target groups. It is pending until they send it traffic.
func (t *turn) register(instance Instance) (decision Decision, pending bool) {
	if !t.Deregistered || instance.State != Running || t.Changed && !t.Healthy {
		return Decision{}, false
	}
	for _, group := range t.TargetGroups {
		what := "put " + string(t.Current) + " back in " + group
		state := t.seen.Targets[group][t.Current]
		switch {
		case !t.marked(what):
			return t.doChore(chore{what, SetTarget{TargetGroup: group, Instance: t.Current, Registered: true}}), true
		// A target group that no load balancer uses never checks its targets.
		case state == "healthy", state == "unavailable", t.marked("refused " + what), state == "unused" && !t.recently(what):
		case t.elapsed() > t.timing.BootTimeout.D():
			t.Failure = Errorf(Unhealthy, "%s was still %s in %s after %s.", t.Current, state, group, t.timing.BootTimeout)
		default:
			return t.poll(), true
		}
	}
	t.Deregistered = false
	return Decision{}, false
}
