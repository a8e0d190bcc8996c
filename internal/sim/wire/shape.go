package wire

import (
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/traits"
)

// schemaOf finds the schema of one of the SDK's types by having its zero value
// serialize itself. It is nil for an output that has no members.
func schemaOf(zero any) *smithy.Schema {
	var probe schemaProbe
	if shape, ok := zero.(smithy.Serializable); ok {
		shape.Serialize(&probe)
	}
	return probe.schema
}

// A schemaProbe has the methods that serializing a zero value can call.
type schemaProbe struct {
	smithy.ShapeSerializer
	schema *smithy.Schema
}

func (p *schemaProbe) WriteStruct(schema *smithy.Schema)  { p.schema = schema }
func (*schemaProbe) CloseStruct()                         {}
func (*schemaProbe) WriteBool(*smithy.Schema, bool)       {}
func (*schemaProbe) WriteInt32(*smithy.Schema, int32)     {}
func (*schemaProbe) WriteInt64(*smithy.Schema, int64)     {}
func (*schemaProbe) WriteFloat64(*smithy.Schema, float64) {}
func (*schemaProbe) WriteString(*smithy.Schema, string)   {}

// A member joins a field of an SDK structure to its names on the wire.
type member struct {
	index                      int
	schema                     *smithy.Schema
	xmlName, ec2Name, jsonName string
	flattened                  bool
}

var (
	memberCache sync.Map // reflect.Type to []member
	timeType    = reflect.TypeFor[time.Time]()
	blobType    = reflect.TypeFor[[]byte]()
)

func membersOf(schema *smithy.Schema, structure reflect.Type) []member {
	cached, _ := memberCache.Load(structure)
	members, ok := cached.([]member)
	if ok || schema == nil {
		return members
	}
	byName := map[string]*smithy.Schema{}
	for name, memberSchema := range schema.Members() {
		byName[strings.ToLower(name)] = memberSchema
	}
	for i := range structure.NumField() {
		if memberSchema, ok := byName[strings.ToLower(structure.Field(i).Name)]; ok {
			members = append(members, newMember(i, memberSchema))
		}
	}
	memberCache.Store(structure, members)
	return members
}

func newMember(index int, schema *smithy.Schema) member {
	m := member{index: index, schema: schema, xmlName: xmlName(schema), jsonName: schema.MemberName()}
	m.ec2Name = strings.ToUpper(m.xmlName[:1]) + m.xmlName[1:]
	if trait, ok := smithy.SchemaTrait[*traits.EC2QueryName](schema); ok {
		m.ec2Name = trait.Name
	}
	_, m.flattened = smithy.SchemaTrait[*traits.XMLFlattened](schema)
	return m
}

func xmlName(schema *smithy.Schema) string {
	if trait, ok := smithy.SchemaDirectTrait[*traits.XMLName](schema); ok {
		return trait.Name
	}
	return schema.MemberName()
}

// absent reports whether a field is left off the wire. A plain number or
// boolean is always sent.
func absent(field reflect.Value) bool {
	kind := field.Kind()
	return (kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map || kind == reflect.String || kind == reflect.Interface) && field.IsZero()
}

// allocate follows a pointer field, making what it points to.
func allocate(field reflect.Value) reflect.Value {
	if field.Kind() != reflect.Pointer {
		return field
	}
	field.Set(reflect.New(field.Type().Elem()))
	return field.Elem()
}

// A fieldSet holds the paths of accepted fields: true for a whole field, and
// false for a structure of which only some fields are accepted.
type fieldSet map[string]bool

func newFieldSet(paths string) fieldSet {
	set := fieldSet{}
	for path := range strings.FieldsSeq(paths) {
		for i, c := range path {
			if c == '.' {
				set[path[:i]] = false
			}
		}
		set[path] = true
	}
	return set
}

// firstOutside returns the path of a field that is set but not accepted, if any.
func (s fieldSet) firstOutside(value reflect.Value, prefix string) string {
	value = reflect.Indirect(value)
	if value.Kind() == reflect.Slice {
		for i := range value.Len() {
			if path := s.firstOutside(value.Index(i), prefix); path != "" {
				return path
			}
		}
		return ""
	}
	for i := range value.NumField() {
		field := value.Field(i)
		if field.IsZero() || field.Kind() == reflect.Slice && field.Len() == 0 {
			continue
		}
		path := prefix + value.Type().Field(i).Name
		whole, listed := s[path]
		if !listed {
			return path
		}
		if !whole {
			if inner := s.firstOutside(field, path+"."); inner != "" {
				return inner
			}
		}
	}
	return ""
}
