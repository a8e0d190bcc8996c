package wire

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"reflect"
	"strings"
	"time"

	"github.com/macwarden/macwarden/internal/sim/vtime"
)

// latency is how long a call takes. Without it a loop of calls would stop the
// clock, and two callers could never interleave.
const latency = 20 * time.Millisecond

// maxBody is above the largest request that any simulated service accepts.
const maxBody = 4 << 20

// A Server is every AWS endpoint of one simulation. Set its fields before use.
type Server struct {
	Faults Faults
	// HandOver spares most reads of the clients in this process their encoding.
	HandOver bool
	// Expired reports whether the caller's credentials have lapsed. It may be nil.
	Expired func(Caller) bool

	time        *vtime.Scheduler
	random      *rand.Rand
	region      string
	services    map[string]*Service
	authorizers []Authorizer
	watchers    []func(*Call, Moment)
	shortcuts   map[reflect.Type]shortcut
	calls       map[string]int
	limits      rateLimits
	injected    Injected
}

// NewServer returns a server with no services. It takes its chances from random.
func NewServer(scheduler *vtime.Scheduler, random *rand.Rand, region string) *Server {
	return &Server{time: scheduler, random: random, region: region, services: map[string]*Service{}, shortcuts: map[reflect.Type]shortcut{}, calls: map[string]int{}}
}

// Register makes a service reachable. If one of its name is already, that gains its operations.
func (s *Server) Register(service *Service) {
	maps.Copy(s.shortcuts, service.shortcuts)
	first, known := s.services[service.Name]
	if !known {
		s.services[service.Name] = service
		return
	}
	for action, op := range service.operations {
		first.add(action, op)
	}
	first.routes = append(first.routes, service.routes...)
}

// Restrict adds an authorizer. A call needs the leave of all of them, unless it
// is an outsider's.
func (s *Server) Restrict(authorizer Authorizer) { s.authorizers = append(s.authorizers, authorizer) }

// A Moment is one side of a call's effect.
type Moment int

// The moments at which a caller can die with different consequences.
const (
	Before Moment = iota
	After
)

// Watch calls watcher on the caller's task around each of macwarden's calls.
func (s *Server) Watch(watcher func(*Call, Moment)) { s.watchers = append(s.watchers, watcher) }

// Calls counts macwarden's requests by action, those that failed included.
func (s *Server) Calls() map[string]int { return maps.Clone(s.calls) }

func (s *Server) authorize(caller Caller, access Access) error {
	if caller.Outsider {
		return nil
	}
	for _, authorizer := range s.authorizers {
		if err := authorizer(caller, access); err != nil {
			return err
		}
	}
	return nil
}

type reply struct {
	status int
	header http.Header
	body   []byte
}

// exchange answers one request. An error means that no answer arrives.
func (s *Server) exchange(r *http.Request, body []byte) (reply, error) {
	accessKey, region, name := credentialScope(r.Header.Get("Authorization"))
	service, known := s.services[name]
	if !known {
		service = &Service{Name: name, Protocol: Query}
	}
	call := &Call{Context: r.Context(), Caller: callerOf(accessKey), Query: r.URL.Query(), server: s, service: service}
	req := parseRequest(r, body, call)
	switch {
	case name == "":
		return req.refusal(&Error{http.StatusForbidden, "MissingAuthenticationToken", "The request is not signed."}), nil
	case !known:
		return req.refusal(Errorf("InvalidAction", "The simulator has no service %q.", name)), nil
	case region != s.region && name != "pricing" && name != "route53" && name != "iam" && name != "sts":
		return req.refusal(Errorf("InvalidAction", "The simulated account is in %s, not %s.", s.region, region)), nil
	}
	var result outcome
	var answer []byte
	if earlier, handedOver := r.Context().Value(failureKey{}).(*outcome); handedOver && earlier.failed() {
		result, *earlier = *earlier, outcome{}
	} else {
		result = s.attempt(call, func() (err error) {
			serve, ok := service.operations[call.Action]
			if !ok {
				return Errorf("InvalidAction", "The simulator has no action %s:%s.", service.Name, call.Action)
			}
			answer, err = serve(call, req)
			return err
		})
	}
	if !result.failed() {
		return req.reply(http.StatusOK, answer), nil
	}
	if result.lost != nil {
		return reply{}, result.lost
	}
	if detailed, ok := errors.AsType[*DetailedError](result.refusal); ok {
		return detailed.reply(req), nil
	}
	refusal, ok := errors.AsType[*Error](result.refusal)
	if !ok {
		refusal = &Error{http.StatusInternalServerError, "InternalFailure", result.refusal.Error()}
	}
	return req.refusal(refusal), nil
}

// An outcome is why AWS refused a call, and why no answer arrived. Both are nil if it went well.
type outcome struct{ refusal, lost error }

func (o outcome) failed() bool { return o.refusal != nil || o.lost != nil }

// attempt has a call served, unless a fault or a rate limit comes between.
func (s *Server) attempt(call *Call, serve func() error) (result outcome) {
	if call.Caller.Outsider {
		return outcome{refusal: call.run(serve)}
	}
	// Outside a task time stands still, and no bucket would fill again.
	timePasses := s.time.Current() != nil
	if timePasses {
		if err := s.time.Sleep(call.Context, latency); err != nil {
			return outcome{lost: err}
		}
	}
	s.pass(call, Before)
	s.calls[call.Action]++
	switch {
	case s.Expired != nil && s.Expired(call.Caller):
		result.refusal = call.service.expiry()
	case s.chance(s.Faults.Throttle):
		s.injected.Throttle++
		result.refusal = call.service.throttling()
	case timePasses && !s.limits.admit(call, s.time.Now()):
		result.refusal = call.service.throttling()
	default:
		result.refusal = call.run(serve)
	}
	s.pass(call, After)
	if s.chance(s.Faults.LoseReply) {
		s.injected.LoseReply++
		result.lost = errReplyLost
	}
	return result
}

func (s *Server) pass(call *Call, moment Moment) {
	for _, watcher := range s.watchers {
		watcher(call, moment)
	}
	s.crashIfDoomed(call.Context)
}

// run sees to it that no call is served without permission.
func (c *Call) run(serve func() error) error {
	if err := serve(); err != nil || c.authorized {
		return err
	}
	if !c.Reads() {
		panic("wire: the handler of " + c.Action + " did not call Authorize")
	}
	return c.Authorize()
}

// credentialScope reads "… Credential=KEY/DATE/REGION/SERVICE/aws4_request, …".
// The signature is not checked: the simulator guards nothing.
func credentialScope(authorization string) (accessKey, region, service string) {
	_, credential, _ := strings.Cut(authorization, "Credential=")
	parts := strings.SplitN(credential, "/", 5)
	if len(parts) < 5 {
		return "", "", ""
	}
	return parts[0], parts[2], parts[3]
}

// ServeHTTP answers real clients. The scheduler must be in RunPaced.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if err != nil {
		http.Error(w, fmt.Sprint("reading the request: ", err), http.StatusBadRequest)
		return
	}
	var answer reply
	var lost error
	if s.time.Visit(r.Context(), func() { answer, lost = s.exchange(r, body) }) != nil || lost != nil || answer.status == 0 {
		panic(http.ErrAbortHandler) // net/http's way to drop the connection
	}
	maps.Copy(w.Header(), answer.header)
	w.WriteHeader(answer.status)
	_, _ = w.Write(answer.body) // A client that has gone needs no answer.
}
