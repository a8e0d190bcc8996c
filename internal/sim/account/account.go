// Package account is a simulated AWS account: EC2 with its Dedicated Hosts, Auto
// Scaling, and the services around them. It follows AWS, as docs/aws-facts.md
// describes it, and knows nothing of how macwarden decides. It keeps a timeline
// of what happened, and audits the harm that macwarden's calls did.
package account

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"reflect"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/macwarden/macwarden/internal/sim/scenario"
	"github.com/macwarden/macwarden/internal/sim/vtime"
	"github.com/macwarden/macwarden/internal/sim/wire"
)

// ID is the simulated account's number.
const ID = "123456789012"

// An Account holds the state of all simulated services. Like everything in a
// simulation, it may be used only from its scheduler's tasks and timers.
type Account struct {
	// OnEvent, if set, gets each event at the moment that AWS would send it.
	// Delaying, doubling and dropping it is up to whatever delivers it.
	OnEvent func(Event)
	// Invoke, if set, reaches the Lambda functions.
	Invoke Invoker

	scenario *scenario.Scenario
	assume   scenario.Assumptions
	time     *vtime.Scheduler
	random   *rand.Rand
	region   string
	start    time.Time
	// building is true while the scenario's first state is being set up.
	building bool
	// copied is true if that state is a real account's.
	copied bool
	// transitions has when each that is under way will end, and lastChange when one last began or ended.
	transitions map[*transition]time.Time
	lastChange  time.Time
	scrubs      int
	serials     map[string]uint64

	resources map[string]*resource
	// instanceStores say which of a copy's types have one.
	instanceStores map[string]bool
	instanceTypes  []string
	zones          []*zone
	subnets        []*subnet
	images         map[string]*image
	hosts          []*host
	hostByID       map[string]*host
	instances      []*instance
	instanceByID   map[string]*instance
	volumes        map[string]*volume
	interfaces     map[string]*networkInterface
	addresses      []*address
	resourceGroups []*resourceGroup
	parameters     map[string]*parameter
	tokens         map[string]tokenUse
	views          views
	fleets
	bus

	totals   Totals
	timeline Timeline
	audit    audit
}

// New sets up the account that a scenario describes, with all that is in a copy
// if there is one, and registers its services.
func New(s *scenario.Scenario, from *Copy, scheduler *vtime.Scheduler, random *rand.Rand, server *wire.Server) (*Account, error) {
	a := &Account{
		scenario: s, assume: s.Assume, time: scheduler, random: random, region: s.Region(), start: scheduler.Now(), copied: from != nil,
		transitions:   map[*transition]time.Time{},
		serials:       map[string]uint64{},
		instanceTypes: knownTypes(s),
		resources:     map[string]*resource{},
		images:        map[string]*image{},
		hostByID:      map[string]*host{},
		instanceByID:  map[string]*instance{},
		volumes:       map[string]*volume{},
		interfaces:    map[string]*networkInterface{},
		parameters:    map[string]*parameter{},
		tokens:        map[string]tokenUse{},
		audit:         audit{targets: map[string]*instance{}, successors: map[string][]*instance{}, secrets: map[string]string{}},
	}
	if err := a.build(from); err != nil {
		return nil, fmt.Errorf("setting up scenario %s: %w", s.Name, err)
	}
	a.scheduleJobs()
	a.register(server)
	a.registerCreation(server)
	return a, nil
}

// An actor is whoever caused a change.
type actor bool

const (
	product  actor = true
	outsider actor = false
)

func actorOf(call *wire.Call) actor { return actor(!call.Caller.Outsider) }

// A transition is a change that is under way.
type transition struct {
	account *Account
	timer   *vtime.Timer
}

// after completes a change once d has passed. Until then the account is not Settled.
func (a *Account) after(d time.Duration, complete func()) *transition {
	t := &transition{account: a}
	a.transitions[t], a.lastChange = a.time.Now().Add(d), a.time.Now()
	t.timer = a.time.After(d, func() {
		t.cancel()
		complete()
	})
	return t
}

func (t *transition) cancel() {
	if t != nil && t.timer != nil {
		t.timer.Stop()
		t.timer = nil
		delete(t.account.transitions, t)
		t.account.lastChange = t.account.time.Now()
	}
}

// Settled reports whether nothing in the account is between states.
func (a *Account) Settled() bool {
	return len(a.transitions) == 0 && !slices.ContainsFunc(a.groups, a.retryWillLaunch)
}

// Quiet is the time from the account's last change to its next, if nobody calls it.
// until is zero if that is not known: nothing is under way, or a group wants to launch.
func (a *Account) Quiet() (since, until time.Time) {
	if len(a.transitions) == 0 || slices.ContainsFunc(a.groups, func(g *group) bool { return g.retry != nil }) {
		return a.lastChange, time.Time{}
	}
	return a.lastChange, slices.MinFunc(slices.Collect(maps.Values(a.transitions)), time.Time.Compare)
}

// upTo picks a delay that is at most limit.
func (a *Account) upTo(limit time.Duration) time.Duration {
	return time.Duration(a.random.Int64N(int64(limit) + 1))
}

// reactionTime is how long AWS's own controllers may take to act on a change.
const reactionTime = 10 * time.Second

// newID makes ids that look random but do not depend on the seed, so that
// timelines can be compared.
func (a *Account) newID(prefix string) string {
	a.serials[prefix]++
	serial := a.serials[prefix] + uint64(prefix[0])<<32
	if a.copied {
		serial += 1 << 48 // The original may be a simulation too, and have the usual ids.
	}
	return fmt.Sprintf("%s-0%016x", prefix, serial*0x9e3779b97f4a7c15)
}

func (a *Account) newUUID() string {
	a.serials["uuid"]++
	return fmt.Sprintf("00000000-0000-4000-8000-%012x", a.serials["uuid"])
}

func (a *Account) arn(service, path string) string {
	return "arn:aws:" + service + ":" + a.region + ":" + ID + ":" + path
}

// A tokenUse is the first request that came with a client token, and what it made.
type tokenUse struct {
	request any
	ids     []string
}

// recall returns what an earlier request with the same token made, if there was one.
func (a *Account) recall(scope string, token *string, request any) ([]string, error) {
	if len(aws.ToString(token)) > 64 {
		return nil, wire.Errorf("InvalidParameterValue", "The client token is longer than 64 characters.")
	}
	use, used := a.tokens[scope+"/"+aws.ToString(token)]
	if used && !reflect.DeepEqual(use.request, request) {
		return nil, wire.Errorf("IdempotentParameterMismatch", "Arguments on this idempotent request are inconsistent with arguments used in previous request(s).")
	}
	return use.ids, nil
}

func (a *Account) remember(scope string, token *string, request any, ids ...string) {
	if aws.ToString(token) != "" {
		a.tokens[scope+"/"+*token] = tokenUse{request, ids}
	}
}

// optional leaves a zero value out of a reply.
func optional[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// valueOr is what a request's optional field holds, or else its default.
func valueOr[T any](field *T, fallback T) T {
	if field == nil {
		return fallback
	}
	return *field
}

// orZero lets the fields of an optional structure be read without a nil check.
func orZero[T any](field *T) T { return valueOr(field, *new(T)) }

func invalidValue(format string, args ...any) error {
	return wire.Errorf("InvalidParameterValue", format, args...)
}

func invalidCombination(format string, args ...any) error {
	return wire.Errorf("InvalidParameterCombination", format, args...)
}

// serverError is a refusal that AWS sends as HTTP 500, so that SDKs retry it.
func serverError(code, format string, args ...any) error {
	refusal := wire.Errorf(code, format, args...)
	refusal.Status = http.StatusInternalServerError
	return refusal
}
