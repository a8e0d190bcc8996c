package stack

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/macwarden/macwarden/internal/sim/wire"
)

const (
	maxItemBytes = 400 << 10
	maxPageBytes = 1 << 20
)

// An attribute has one of the three types that the simulator models. A binary
// one stays in base64.
type attribute struct {
	S string `json:",omitempty"`
	N string `json:",omitempty"`
	B string `json:",omitempty"`
}

type item map[string]attribute

func (i item) size() (bytes int) {
	for name, value := range i {
		bytes += len(name) + len(value.S) + len(value.N) + len(value.B)*3/4
	}
	return bytes
}

type (
	getRequest struct {
		TableName      string
		Key            item
		ConsistentRead bool
	}
	getReply struct {
		Item item `json:",omitempty"`
	}
	// A writeRequest has an Item to put or a Key to delete.
	writeRequest struct {
		TableName                           string
		Item, Key                           item
		ConditionExpression                 string
		ReturnValuesOnConditionCheckFailure string
		placeholders
	}
	queryRequest struct {
		TableName              string
		KeyConditionExpression string
		ConsistentRead         bool
		ExclusiveStartKey      item
		placeholders
	}
	queryReply struct {
		Items            []item
		Count            int
		LastEvaluatedKey item `json:",omitempty"`
	}
)

// dynamoDB has the stack's one table. It never expires an item, which DynamoDB
// may also take days to do.
func (s *Stack) dynamoDB() *wire.Service {
	service := &wire.Service{Name: "dynamodb", Protocol: wire.JSON}
	wire.HandleJSON(service, "GetItem", s.getItem)
	wire.HandleJSON(service, "PutItem", s.putItem)
	wire.HandleJSON(service, "DeleteItem", s.deleteItem)
	wire.HandleJSON(service, "Query", s.query)
	s.handOverItems(service)
	return service
}

func invalid(format string, args ...any) error {
	return wire.Errorf("ValidationException", format, args...)
}

func (s *Stack) openTable(call *wire.Call, name string, consistent bool) error {
	switch err := call.Authorize(on(s.description.ARN("dynamodb", "table/"+name))); {
	case err != nil:
		return err
	case name != s.description.Table:
		return wire.Errorf("ResourceNotFoundException", "Requested resource not found")
	case !consistent:
		return invalid("The simulator models only consistent reads.")
	default:
		return nil
	}
}

func (i item) primaryKey() (kind, key string, err error) {
	kind, key = i["kind"].S, i["key"].S
	if kind == "" || key == "" || len(kind) > 2048 || len(key) > 1024 {
		err = invalid("The provided key element does not match the schema, or is empty or too long")
	}
	return kind, key, err
}

func (s *Stack) getItem(call *wire.Call, in *getRequest) (*getReply, error) {
	if err := s.openTable(call, in.TableName, in.ConsistentRead); err != nil {
		return nil, err
	}
	kind, key, err := in.Key.primaryKey()
	s.figures.ReadUnits += units(s.items[kind][key].size(), readUnitBytes)
	return &getReply{s.items[kind][key]}, err
}

// admit returns the key of a write whose condition holds.
func (s *Stack) admit(call *wire.Call, in *writeRequest, keyed item) (kind, key string, err error) {
	if err := s.openTable(call, in.TableName, true); err != nil {
		return "", "", err
	}
	if kind, key, err = keyed.primaryKey(); err != nil {
		return "", "", err
	}
	if keyed.size() > maxItemBytes {
		return "", "", invalid("Item size has exceeded the maximum allowed size")
	}
	stored := s.items[kind][key]
	// A write whose condition fails is billed too.
	s.figures.WriteUnits += units(max(stored.size(), keyed.size()), writeUnitBytes)
	if holds, err := in.evaluate(in.ConditionExpression, stored); holds || err != nil {
		return kind, key, err
	}
	refusal := wire.Errorf("ConditionalCheckFailedException", "The conditional request failed")
	if stored == nil || in.ReturnValuesOnConditionCheckFailure != "ALL_OLD" {
		return "", "", refusal
	}
	old, _ := json.Marshal(stored) // only strings
	return "", "", &wire.DetailedError{Refusal: refusal, Members: map[string]json.RawMessage{"Item": old}}
}

func (s *Stack) putItem(call *wire.Call, in *writeRequest) (*struct{}, error) {
	kind, key, err := s.admit(call, in, in.Item)
	if err != nil {
		return nil, err
	}
	if s.items[kind] == nil {
		s.items[kind] = map[string]item{}
	}
	s.items[kind][key] = in.Item
	return &struct{}{}, nil
}

func (s *Stack) deleteItem(call *wire.Call, in *writeRequest) (*struct{}, error) {
	kind, key, err := s.admit(call, in, in.Key)
	if err != nil {
		return nil, err
	}
	delete(s.items[kind], key)
	return &struct{}{}, nil
}

func (s *Stack) query(call *wire.Call, in *queryRequest) (*queryReply, error) {
	if err := s.openTable(call, in.TableName, in.ConsistentRead); err != nil {
		return nil, err
	}
	terms := equality.FindStringSubmatch(in.KeyConditionExpression)
	if terms == nil || in.ExpressionAttributeNames[terms[1]] != "kind" {
		return nil, invalid("The simulator can query only by the partition key, not by %q.", in.KeyConditionExpression)
	}
	if _, err := in.evaluate(in.KeyConditionExpression, nil); err != nil {
		return nil, err
	}
	partition := s.items[in.ExpressionAttributeValues[terms[2]].S]
	out, size := &queryReply{Items: []item{}}, 0
	for _, key := range slices.Sorted(maps.Keys(partition)) {
		if key <= in.ExclusiveStartKey["key"].S {
			continue
		}
		found := partition[key]
		out.Items, out.Count = append(out.Items, found), out.Count+1
		if size += found.size(); size >= maxPageBytes {
			out.LastEvaluatedKey = item{"kind": found["kind"], "key": found["key"]}
			break
		}
	}
	s.figures.ReadUnits += units(size, readUnitBytes)
	return out, nil
}

// What one request unit covers, of a consistent read and of a write.
const (
	readUnitBytes  = 4 << 10
	writeUnitBytes = 1 << 10
)

func units(bytes, each int) int { return max(1, (bytes+each-1)/each) }
