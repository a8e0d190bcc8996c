package account

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
)

// Consent is what macwarden's user has allowed it to do.
type Consent struct {
	// Hosts is how many may be allocated.
	Hosts int
	// DeleteRoot and Force are the flags of the same names.
	DeleteRoot, Force bool
}

type audit struct {
	// hostsWithheld is set once a host has failed or a zone has sold out. Zones that are uneven from then on are not macwarden's doing.
	hostsWithheld bool
	consent       Consent
	allocated     int
	violations    []string
	// targets are instances by the operation that tagged them.
	targets map[string]*instance
	// successors are by the id of their predecessor or, if none is known, of their operation.
	successors map[string][]*instance
	// secrets name an instance for each form of its user data.
	secrets map[string]string
}

// An original is a volume or interface that an instance outside a group had at the start.
type original struct {
	owner               *instance
	root                bool
	deleteOnTermination bool
	// moved is true once it has been detached.
	moved bool
}

// lineage is what the audit knows of an instance.
type lineage struct {
	endedBy actor
	// relieved is true if a successor was up when its termination began.
	relieved bool
}

// Allow adds to what the audit accepts from now on.
func (a *Account) Allow(more Consent) {
	given := &a.audit.consent
	given.Hosts += more.Hosts
	given.DeleteRoot, given.Force = given.DeleteRoot || more.DeleteRoot, given.Force || more.Force
}

func (a *Account) violatef(format string, args ...any) {
	if sentence := fmt.Sprintf(format, args...); !slices.Contains(a.audit.violations, sentence) {
		a.audit.violations = append(a.audit.violations, sentence)
	}
}

func (i *instance) markOriginals() {
	for _, v := range i.volumes {
		v.original = &original{owner: i, root: v.device == rootDevice, deleteOnTermination: v.deleteOnTermination}
	}
	for _, n := range i.interfaces {
		n.original = &original{owner: i, deleteOnTermination: n.deleteOnTermination}
	}
}

func (d *audit) noteTarget(i *instance) {
	if operation := i.tags[operationTag]; operation != "" && d.targets[operation] == nil {
		d.targets[operation] = i
	}
}

func (a *Account) auditLaunch(i *instance, by actor) {
	operation := i.tags[operationTag]
	if by != product || operation == "" {
		return
	}
	predecessor := "operation " + operation
	if target := a.audit.targets[operation]; target != nil {
		predecessor = target.id
	}
	for _, other := range a.audit.successors[predecessor] {
		if !other.ending() {
			a.violatef("%s has two live successors, %s and %s.", predecessor, other.id, i.id)
		}
	}
	a.audit.successors[predecessor] = append(a.audit.successors[predecessor], i)
}

// heir is the instance itself or the successor, however remote, that is in service.
func (d *audit) heir(i *instance) *instance {
	for _, successor := range d.successors[i.id] {
		if heir := d.heir(successor); heir != nil {
			return heir
		}
	}
	if i.inService {
		return i
	}
	return nil
}

func (a *Account) auditTermination(i *instance, by actor) {
	i.endedBy = by
	i.relieved = slices.ContainsFunc(a.audit.successors[i.id], (*instance).active)
}

func (a *Account) auditVolumeLoss(v *volume, by actor) {
	switch {
	case v.original == nil || by != product:
	case !v.original.root:
		a.violatef("The data volume %s of %s was deleted.", v.id, v.original.owner.id)
	case !a.audit.consent.DeleteRoot:
		a.violatef("The root volume %s of %s was deleted without --delete-root.", v.id, v.original.owner.id)
	}
}

// auditInterfaceLoss spares a surge, whose successor has an interface of its own.
func (a *Account) auditInterfaceLoss(n *networkInterface) {
	if n.original != nil && n.instance.endedBy == product && !n.instance.relieved {
		a.violatef("The interface %s of %s was deleted.", n.id, n.original.owner.id)
	}
}

func (a *Account) auditAllocation(h *host) {
	if g := a.groupByName[h.tags[capacityTag]]; g != nil && g.owner.policy != nil {
		a.auditHoldings(g, h)
		return
	}
	if a.audit.allocated++; a.audit.allocated > a.audit.consent.Hosts {
		a.violatef("The host %s was allocated beyond the consent to %d.", h.id, a.audit.consent.Hosts)
	}
}

// shortestSecret keeps user data such as "x" from being found everywhere.
const shortestSecret = 6

func (d *audit) keepSecret(i *instance) {
	encoded := aws.ToString(i.settings.UserData)
	plain, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || len(plain) < shortestSecret || d.secrets[encoded] != "" {
		return
	}
	quoted, _ := json.Marshal(string(plain)) // A string always marshals.
	for _, form := range []string{encoded, string(plain), string(quoted[1 : len(quoted)-1])} {
		d.secrets[form] = i.id
	}
}

// CheckForUserData reports a violation if content, which is found in the place
// that where names, holds any instance's user data.
func (a *Account) CheckForUserData(where string, content []byte) {
	for _, secret := range slices.Sorted(maps.Keys(a.audit.secrets)) {
		if bytes.Contains(content, []byte(secret)) {
			a.violatef("The user data of %s leaked into %s.", a.audit.secrets[secret], where)
		}
	}
}

// Violations ends the audit. To the harm that was done on the way it adds what
// has been left behind.
func (a *Account) Violations() []string {
	for _, id := range slices.Sorted(maps.Keys(a.resources)) {
		if operation := a.resources[id].tags[operationTag]; operation != "" && a.lockable(id) {
			a.violatef("%s is still locked by the tag %s=%s.", id, operationTag, operation)
		}
		if v := a.volumes[id]; v != nil && v.original != nil && !v.gone {
			a.auditVolumeAtEnd(v)
		}
		if n := a.interfaces[id]; n != nil && n.original != nil && !n.gone {
			a.auditAttachment(n.id, n.original, n.instance, n.deleteOnTermination)
		}
	}
	for _, e := range a.addresses {
		if e.firstHolder == nil {
			continue
		}
		heir := a.audit.heir(e.firstHolder)
		if heir != nil && (e.attachedTo == nil || e.attachedTo.instance != heir) {
			a.violatef("The Elastic IP %s of %s is not on %s, which is in service.", e.ip, e.firstHolder.id, heir.id)
		}
	}
	for _, g := range a.resourceGroups {
		if !reflect.DeepEqual(g.settings, g.owners) {
			a.violatef("The settings of the host resource group %s were not given back.", g.name)
		}
	}
	a.auditGroupsAtEnd()
	return append([]string{}, a.audit.violations...)
}

func (a *Account) lockable(id string) bool {
	i, h := a.instanceByID[id], a.hostByID[id]
	return i != nil && !i.ending() || h != nil && h.released.IsZero()
}

func (a *Account) auditVolumeAtEnd(v *volume) {
	if !v.original.root {
		a.auditAttachment(v.id, v.original, v.instance, v.deleteOnTermination)
		return
	}
	// A kept root may stay protected, but the flag must not pass to the root that serves.
	if heir := a.audit.heir(v.original.owner); heir != nil && (heir.root() != v || !v.original.moved) {
		a.auditAttachment(heir.root().id, v.original, heir, heir.root().deleteOnTermination)
	}
}

func (a *Account) auditAttachment(id string, o *original, holder *instance, deleteOnTermination bool) {
	switch heir := a.audit.heir(o.owner); {
	case heir == nil:
	case holder == heir && deleteOnTermination != o.deleteOnTermination:
		a.violatef("DeleteOnTermination of %s on %s was not given back.", id, heir.id)
	case holder != heir && !a.audit.consent.Force:
		a.violatef("%s of %s is not attached to %s, which is in service.", id, o.owner.id, heir.id)
	}
}
