package wire

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/encoding/cbor"
)

// A document is what JSON and CBOR have in common: map[string]any, []any and
// scalars, as encoding/json gives them.

func readDocument(document any, schema *smithy.Schema, into reflect.Value, path string) error {
	if document == nil {
		return nil
	}
	into = allocate(into)
	switch document := document.(type) {
	case map[string]any:
		return readObject(document, schema, into, path)
	case []any:
		if schema.ListMember() == nil {
			return Errorf("SerializationException", "%s is not a list.", path)
		}
		into.Set(reflect.MakeSlice(into.Type(), len(document), len(document)))
		for i, item := range document {
			if err := readDocument(item, schema.ListMember(), into.Index(i), path); err != nil {
				return err
			}
		}
		return nil
	case float64:
		if into.Type() == timeType {
			into.Set(reflect.ValueOf(time.UnixMilli(int64(document * 1000)).UTC()))
			return nil
		}
		return readScalar(strconv.FormatFloat(document, 'f', -1, 64), into, path)
	}
	return readScalar(fmt.Sprint(document), into, path)
}

func readObject(object map[string]any, schema *smithy.Schema, into reflect.Value, path string) error {
	if into.Kind() == reflect.Map {
		into.Set(reflect.MakeMap(into.Type()))
		for key, value := range object {
			element := reflect.New(into.Type().Elem()).Elem()
			if err := readDocument(value, schema.MapValue(), element, path); err != nil {
				return err
			}
			into.SetMapIndex(reflect.ValueOf(key), element)
		}
		return nil
	}
	if into.Kind() != reflect.Struct || into.Type() == timeType {
		return Errorf("SerializationException", "The simulator cannot read %s as a structure.", path)
	}
	members := membersOf(schema, into.Type())
	for _, name := range slices.Sorted(maps.Keys(object)) {
		i := slices.IndexFunc(members, func(m member) bool { return m.jsonName == name })
		if i < 0 {
			return Errorf("UnknownParameter", "The parameter %s is not recognized", name)
		}
		if err := readDocument(object[name], members[i].schema, into.Field(members[i].index), name); err != nil {
			return err
		}
	}
	return nil
}

// epochSeconds is a timestamp in a document.
type epochSeconds float64

func writeDocument(schema *smithy.Schema, value reflect.Value) any {
	value = reflect.Indirect(value)
	switch {
	case value.Kind() == reflect.String:
		return value.String()
	case value.CanInt():
		return value.Int()
	case value.Type() == timeType:
		moment, _ := reflect.TypeAssert[time.Time](value)
		return epochSeconds(moment.UnixMilli()) / 1000
	case value.Kind() == reflect.Struct:
		object := map[string]any{}
		for _, m := range membersOf(schema, value.Type()) {
			if field := value.Field(m.index); !absent(field) {
				object[m.jsonName] = writeDocument(m.schema, field)
			}
		}
		return object
	case value.Kind() == reflect.Map:
		object := map[string]any{}
		for key, element := range value.Seq2() {
			object[key.String()] = writeDocument(schema.MapValue(), element)
		}
		return object
	case value.Kind() == reflect.Slice && value.Type() != blobType:
		list := make([]any, value.Len())
		for i := range list {
			list[i] = writeDocument(schema.ListMember(), value.Index(i))
		}
		return list
	}
	return value.Interface()
}

func fromCBOR(value cbor.Value) any {
	switch value := value.(type) {
	case cbor.Map:
		object := map[string]any{}
		for key, element := range value {
			object[key] = fromCBOR(element)
		}
		return object
	case cbor.List:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = fromCBOR(item)
		}
		return list
	case *cbor.Tag:
		return fromCBOR(value.Value)
	case cbor.NegInt:
		return -float64(value)
	case cbor.Float64:
		return float64(value)
	case *cbor.Nil:
		return nil
	}
	return value // Strings, booleans and the other numbers print as they parse.
}

func toCBOR(document any) cbor.Value {
	switch document := document.(type) {
	case map[string]any:
		object := cbor.Map{}
		for key, element := range document {
			object[key] = toCBOR(element)
		}
		return object
	case []any:
		list := make(cbor.List, len(document))
		for i, item := range document {
			list[i] = toCBOR(item)
		}
		return list
	case string:
		return cbor.String(document)
	case bool:
		return cbor.Bool(document)
	case int64:
		if document < 0 {
			return cbor.NegInt(-document)
		}
		return cbor.Uint(document)
	case float64:
		return cbor.Float64(document)
	case epochSeconds:
		return &cbor.Tag{ID: 1, Value: cbor.Float64(document)}
	}
	panic(fmt.Sprintf("wire: no CBOR form for %T", document))
}
