package scenario

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/macwarden/macwarden/internal/config/yamlfile"
	"github.com/macwarden/macwarden/internal/spelling"
)

// A kind is a sort of thing that a scenario declares and refers to.
type kind string

const (
	zoneKind          kind = "zone"
	subnetKind        kind = "subnet"
	imageKind         kind = "image"
	hostKind          kind = "host"
	instanceKind      kind = "instance"
	groupKind         kind = "group"
	resourceGroupKind kind = "resource group"
	documentKind      kind = "document"
	parameterKind     kind = "parameter"
	alarmKind         kind = "alarm"
)

var (
	idPrefixes     = map[kind]string{subnetKind: "subnet-", imageKind: "ami-", hostKind: "h-", instanceKind: "i-"}
	idDigits       = regexp.MustCompile(`^([0-9a-f]{8}|[0-9a-f]{17})$`)
	zonePattern    = regexp.MustCompile(`^[a-z]{2}(-[a-z]+)+-\d+[a-z]$`)
	typePattern    = regexp.MustCompile(`^[a-z][a-z0-9-]*\.[a-z0-9-]+$`)
	versionPattern = regexp.MustCompile(`^\d{1,3}(\.\d{1,3}){0,2}$`)
)

// A validator fills in the defaults that depend on other values, and keeps the
// first mistake: later ones tend to follow from it.
type validator struct {
	*Scenario
	document *yamlfile.Document
	declared map[kind]map[string]int // the index of each name in its list
	err      error
}

func complete(s *Scenario, document *yamlfile.Document) (*Scenario, error) {
	v := &validator{Scenario: s, document: document, declared: map[kind]map[string]int{}}
	for _, check := range []func(){v.settings, v.size, v.zones, v.images, v.hosts, v.instances, v.groups, v.jobs, v.steps, v.expectations} {
		if check(); v.err != nil {
			return nil, v.err
		}
	}
	return s, nil
}

// Region is where the simulated account is.
func (s *Scenario) Region() string {
	zone := s.Zones[0].Name
	return zone[:len(zone)-1]
}

func (v *validator) failf(path, format string, args ...any) {
	if v.err == nil {
		v.err = v.document.Errorf(path, format, args...)
	}
}

func (v *validator) require(ok bool, path, complaint string) {
	if !ok {
		v.failf(path, "%s", complaint)
	}
}

func (v *validator) oneOf(path, value string, valid ...string) {
	if !slices.Contains(valid, value) {
		v.failf(path, "%q is not valid; %s", value, spelling.Suggest(value, valid))
	}
}

func (v *validator) between(path string, value, low, high int) {
	if value < low || value > high {
		v.failf(path, "%d is not between %d and %d", value, low, high)
	}
}

func (v *validator) matches(path, value string, pattern *regexp.Regexp, example string) {
	if !pattern.MatchString(value) {
		v.failf(path, "%q is not written like %s", value, example)
	}
}

func (v *validator) declare(path string, k kind, name string, index int) {
	v.require(name != "", path, "is required")
	if prefix, hasID := idPrefixes[k]; hasID {
		if digits, ok := strings.CutPrefix(name, prefix); !ok || !idDigits.MatchString(digits) {
			v.failf(path, "%q is not a valid %s id: want %s and 8 or 17 hexadecimal digits", name, k, prefix)
		}
	}
	if v.has(k, name) {
		v.failf(path, "%s %s is given twice", k, name)
	}
	if v.declared[k] == nil {
		v.declared[k] = map[string]int{}
	}
	v.declared[k][name] = index
}

func (v *validator) has(k kind, name string) bool {
	_, ok := v.declared[k][name]
	return ok
}

// refer returns the index of what name refers to, and whether there is such a thing.
func (v *validator) refer(path string, k kind, name string) (int, bool) {
	index, ok := v.declared[k][name]
	v.require(name != "", path, "is required")
	if !ok {
		v.failf(path, "the scenario has no %s %s", k, name)
	}
	return index, ok
}

func item(list string, index int) string { return fmt.Sprintf("%s[%d].", list, index) }

func (v *validator) settings() {
	v.require(v.Name != "", "name", "is required")
	v.oneOf("engine", string(v.Engine), string(Local), string(AWS))
	f := v.Faults
	faults := map[string]float64{"throttle": f.Throttle, "loseReply": f.LoseReply, "crash": f.Crash, "dropEvents": f.DropEvents, "duplicateEvents": f.DuplicateEvents}
	for _, name := range slices.Sorted(maps.Keys(faults)) {
		v.require(faults[name] >= 0 && faults[name] <= 1, "faults."+name, "want a probability from 0 to 1")
	}
	for _, family := range slices.Sorted(maps.Keys(v.Quotas)) {
		v.require(IsMac(family) && !strings.Contains(family, "."), "quotas."+family, "want a family such as mac2")
		v.between("quotas."+family, v.Quotas[family], 0, MaxHosts)
	}
	for i, action := range v.Deny {
		v.require(action == "*" || strings.Contains(action, ":"), fmt.Sprintf("deny[%d]", i), "want an IAM action such as ec2:RunInstances")
	}
	if err := v.Config.ValidateWith(func(path, format string, args ...any) error { // failf has each mistake that has a path.
		v.failf("config."+path, format, args...)
		return v.err
	}); err != nil {
		v.failf("config", "%v", err)
	}
	_ = v.Prices.Validate(func(path, format string, args ...any) error { // failf has each mistake.
		v.failf(path, format, args...)
		return nil
	})
	for i, document := range v.Documents {
		v.declare(item("documents", i)+"name", documentKind, document.Name, i)
	}
	for i, group := range v.ResourceGroups {
		v.declare(item("resourceGroups", i)+"name", resourceGroupKind, group.Name, i)
	}
	for i, key := range v.Keys {
		v.require(key.ID != "", item("keys", i)+"id", "is required")
		v.oneOf(item("keys", i)+"admits", key.Admits, "policy", "grant", "use-only", "nobody")
	}
	for i, name := range v.NoAgent {
		known := slices.ContainsFunc(v.Groups, func(g Group) bool { return g.Name == name }) || slices.ContainsFunc(v.Instances, func(n Instance) bool { return n.ID == name })
		v.require(known, fmt.Sprintf("noAgent[%d]", i), "want one of the scenario's instances or groups")
	}
	for i, image := range v.Images {
		v.require(image.Key == "" || image.Encrypted, item("images", i)+"key", "needs encrypted: true")
	}
	for i, name := range v.Alarms {
		v.declare(fmt.Sprintf("alarms[%d]", i), alarmKind, name, i)
	}
	for name := range v.Parameters {
		v.declare("parameters."+name, parameterKind, name, 0)
	}
}

func (v *validator) size() {
	tooMany := fmt.Sprintf("a scenario holds at most %d hosts and as many instances", MaxHosts)
	total := max(len(v.Hosts), len(v.Instances))
	v.require(len(v.Hosts) <= MaxHosts, "hosts", tooMany)
	v.require(len(v.Instances) <= MaxHosts, "instances", tooMany)
	for i, group := range v.Groups {
		total += int(group.Size) + int(group.SpareHosts) + int(group.StandbyInstances)
		v.require(total <= MaxHosts, item("groups", i)+"size", tooMany)
	}
}
