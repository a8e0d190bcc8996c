// Package wire speaks AWS's wire protocols for the simulator, so that real
// clients can talk to it, in process or over HTTP. It knows who is calling,
// asks for permission, counts calls and injects faults. What a call does is up
// to the services that are registered with it.
package wire

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"maps"
	"reflect"
	"strings"

	"github.com/aws/smithy-go"
)

// A Protocol is how a service encodes its calls.
type Protocol int

// The protocols. A Query service also answers in JSON or CBOR when asked in
// them, as CloudWatch does.
const (
	EC2Query Protocol = iota
	Query
	JSON
	RESTJSON
	RESTXML
)

// A Service is a set of operations. Fill it with Handle and its variants.
type Service struct {
	// Name is the service's name in a SigV4 credential scope, such as "states".
	Name string
	// Prefix is its name in IAM actions, if that differs.
	Prefix   string
	Protocol Protocol

	operations map[string]operation
	routes     []route
	// shortcuts are by the type of their input.
	shortcuts map[reflect.Type]shortcut
}

// An operation decodes a request, serves it and encodes the reply.
type operation func(*Call, *request) ([]byte, error)

func (s *Service) add(action string, op operation) {
	if s.operations == nil {
		s.operations = map[string]operation{}
	}
	s.operations[action] = op
}

// sdkInput is a pointer to one of the SDK's …Input types.
type sdkInput[In any] interface {
	*In
	smithy.Serializable
}

// Handle adds the operation that the SDK's types In and Out belong to. The
// fields of In that serve understands are listed in accepts, separated by
// spaces, as "Placement" for a whole structure or "Placement.HostId" for a part.
// A request that sets any other is refused. DryRun is always understood.
//
// Unless it only reads, serve must call [Call.Authorize] before any change.
func Handle[In, Out any, P sdkInput[In]](s *Service, serve func(*Call, P) (*Out, error), accepts string) {
	action, accepted := actionOf[In](), newFieldSet(accepts)
	checked := func(call *Call, input In) (*Out, error) {
		value := reflect.ValueOf(&input).Elem()
		if dryRun := value.FieldByName("DryRun"); dryRun.IsValid() {
			call.dryRun = dryRun.Kind() == reflect.Pointer && !dryRun.IsNil() && dryRun.Elem().Bool()
			dryRun.SetZero()
		}
		if field := accepted.firstOutside(value, ""); field != "" {
			return nil, Errorf("UnknownParameter", "The simulator does not model the parameter %s of %s.", field, action)
		}
		return serve(call, &input)
	}
	s.add(action, func(call *Call, req *request) ([]byte, error) {
		input := P(new(In))
		if err := req.decode(schemaOf(input), reflect.ValueOf(input).Elem()); err != nil {
			return nil, err
		}
		output, err := checked(call, *input)
		if err != nil {
			return nil, err
		}
		return req.encode(call, schemaOf(new(Out)), reflect.ValueOf(output).Elem())
	})
	// A call that changes something may keep parts of its input. A caller may edit a setting that it has got, to put it back.
	if strings.HasPrefix(action, "Describe") || strings.HasPrefix(action, "List") || action == "GetMetricData" {
		HandOver(s, func(call *Call, input *In) (*Out, error) { return checked(call, *input) })
	}
}

// HandleJSON adds an operation of a JSON service with types of the caller's
// own, read and written by encoding/json. It is for shapes that Handle cannot
// fill, such as DynamoDB's unions. A field that In lacks is refused.
func HandleJSON[In, Out any](s *Service, action string, serve func(*Call, *In) (*Out, error)) {
	s.add(action, func(call *Call, req *request) ([]byte, error) {
		var input In
		decoder := json.NewDecoder(bytes.NewReader(req.body))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&input); err != nil {
			return nil, Errorf("ValidationException", "The simulator cannot read this %s: %v.", action, err)
		}
		output, err := serve(call, &input)
		if err != nil {
			return nil, err
		}
		return json.Marshal(output)
	})
}

// HandleXML adds an operation of a RESTXML service, with types for encoding/xml.
func HandleXML[In, Out any](s *Service, action string, serve func(*Call, *In) (*Out, error)) {
	s.add(action, func(call *Call, req *request) ([]byte, error) {
		var input In
		if len(req.body) > 0 {
			if err := xml.Unmarshal(req.body, &input); err != nil {
				return nil, Errorf("InvalidInput", "The simulator cannot read this %s: %v.", action, err)
			}
		}
		output, err := serve(call, &input)
		if err != nil {
			return nil, err
		}
		return xml.Marshal(output)
	})
}

type route struct {
	action, method string
	segments       []string
}

// Route says which method and path mean action in a REST service. One segment
// of the path may be "*": its value becomes [Call.Label].
func (s *Service) Route(action, method, path string) {
	s.routes = append(s.routes, route{action, method, strings.Split(strings.Trim(path, "/"), "/")})
}

func (r route) match(method, path string) (label string, ok bool) {
	segments := strings.Split(strings.Trim(path, "/"), "/")
	if method != r.method || len(segments) != len(r.segments) {
		return "", false
	}
	for i, want := range r.segments {
		if want == "*" {
			label = segments[i]
		} else if want != segments[i] {
			return "", false
		}
	}
	return label, true
}

// An Error is a refusal by AWS.
type Error struct {
	Status  int
	Code    string
	Message string
}

// Errorf returns a refusal with HTTP status 400.
func Errorf(code, format string, args ...any) *Error {
	return &Error{Status: 400, Code: code, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string { return e.Code + ": " + e.Message }

// A DetailedError is a refusal by a JSON service whose body has more members,
// such as the item that failed a DynamoDB condition.
type DetailedError struct {
	Refusal *Error
	Members map[string]json.RawMessage
}

func (e *DetailedError) Error() string { return e.Refusal.Error() }

func (e *DetailedError) reply(req *request) reply {
	answer, members := req.refusal(e.Refusal), maps.Clone(e.Members)
	_ = json.Unmarshal(answer.body, &members) // It was marshalled just now.
	answer.body, _ = json.Marshal(members)
	return answer
}
