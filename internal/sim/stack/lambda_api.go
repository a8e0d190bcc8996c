package stack

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/macwarden/macwarden/internal/deploy/wiring"
	"github.com/macwarden/macwarden/internal/sim/wire"
)

// A permission is a statement of a function's own policy.
type permission struct{ StatementId, Action, Principal string }

func (s *Stack) lambdaService() *wire.Service {
	service := &wire.Service{Name: "lambda", Protocol: wire.RESTJSON}
	service.Route("AddPermission", http.MethodPost, "/2015-03-31/functions/*/policy")
	wire.HandleJSON(service, "AddPermission", s.addPermission)
	return service
}

func (s *Stack) addPermission(call *wire.Call, in *permission) (*struct{}, error) {
	name := strings.TrimPrefix(call.Label, wiring.NamePrefix)
	access := on(s.description.FunctionARN(name))
	access.Keys = map[string]string{"lambda:Principal": in.Principal}
	if err := call.Authorize(access); err != nil {
		return nil, err
	}
	switch f := s.functions[name]; {
	case f == nil:
		return nil, wire.Errorf("ResourceNotFoundException", "Function not found: %s", call.Label)
	case slices.ContainsFunc(f.permissions, func(p permission) bool { return p.StatementId == in.StatementId }):
		return nil, wire.Errorf("ResourceConflictException", "The statement id (%s) provided already exists.", in.StatementId)
	default:
		f.permissions = append(f.permissions, *in)
	}
	return &struct{}{}, nil
}

// InvokeAs calls a function for one of AWS's own roles, which only the function's policy can let in.
func (s *Stack) InvokeAs(functionARN, roleARN string, payload []byte, limit time.Duration, answered func([]byte)) {
	f := s.functions[strings.TrimPrefix(functionARN, s.description.FunctionARN(""))]
	if f == nil || !slices.ContainsFunc(f.permissions, func(p permission) bool { return p.Principal == roleARN && p.Action == "lambda:InvokeFunction" }) {
		s.figures.Denials["autoscaling.lambda:InvokeFunction"]++
		answered(nil)
		return
	}
	s.undelivered++
	s.options.Time.Go(func() {
		call := s.invoke(f, payload)
		_, _ = s.options.Time.Wait(context.Background(), &call.done, s.options.Time.Now().Add(limit)) // this context never ends
		s.undelivered--
		answered(call.answer)
	})
}
