package wire

import (
	"bytes"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"maps"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/smithy-go"
)

// A formNode is a query request's dotted names as a tree.
type formNode struct {
	text     string
	children map[string]*formNode
}

func formTree(form url.Values) *formNode {
	root := &formNode{}
	for name := range form {
		node := root
		for part := range strings.SplitSeq(name, ".") {
			if node.children == nil {
				node.children = map[string]*formNode{}
			}
			if node.children[part] == nil {
				node.children[part] = &formNode{}
			}
			node = node.children[part]
		}
		node.text = form.Get(name)
	}
	return root
}

// items returns the children "1", "2" and so on, or those of the child wrapper.
func (n *formNode) items(wrapper, path string) ([]*formNode, error) {
	if wrapped, ok := n.children[wrapper]; ok {
		n = wrapped
	}
	items := make([]*formNode, len(n.children))
	for i := range items {
		if items[i] = n.children[strconv.Itoa(i+1)]; items[i] == nil {
			return nil, Errorf("InvalidParameterValue", "The items of %s are not numbered from 1.", path)
		}
	}
	return items, nil
}

type formReader struct{ ec2 bool }

func (f formReader) read(node *formNode, schema *smithy.Schema, into reflect.Value, path string) error {
	into = allocate(into)
	switch {
	case into.Type() == timeType || into.Type() == blobType:
	case into.Kind() == reflect.Struct:
		return f.readStruct(node, schema, into, path)
	case into.Kind() == reflect.Slice:
		return f.readList(node, schema.ListMember(), into, path)
	case into.Kind() == reflect.Map:
		return f.readMap(node, schema, into, path)
	}
	return readScalar(node.text, into, path)
}

func (f formReader) readStruct(node *formNode, schema *smithy.Schema, into reflect.Value, path string) error {
	members := membersOf(schema, into.Type())
	for _, name := range slices.Sorted(maps.Keys(node.children)) {
		i := slices.IndexFunc(members, func(m member) bool { return f.ec2 && m.ec2Name == name || !f.ec2 && m.xmlName == name })
		if i < 0 {
			return Errorf("UnknownParameter", "The parameter %s is not recognized", name)
		}
		if err := f.read(node.children[name], members[i].schema, into.Field(members[i].index), strings.TrimPrefix(path+"."+name, ".")); err != nil {
			return err
		}
	}
	return nil
}

func (f formReader) readList(node *formNode, item *smithy.Schema, into reflect.Value, path string) error {
	items, err := node.items(xmlName(item), path)
	if err != nil {
		return err
	}
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, child := range items {
		if err := f.read(child, item, into.Index(i), path); err != nil {
			return err
		}
	}
	return nil
}

func (f formReader) readMap(node *formNode, schema *smithy.Schema, into reflect.Value, path string) error {
	entries, err := node.items("entry", path)
	if err != nil {
		return err
	}
	into.Set(reflect.MakeMap(into.Type()))
	for _, entry := range entries {
		key, value := entry.children[xmlName(schema.MapKey())], entry.children[xmlName(schema.MapValue())]
		if key == nil || value == nil {
			return Errorf("InvalidParameterValue", "An entry of %s lacks its key or value.", path)
		}
		element := reflect.New(into.Type().Elem()).Elem()
		if err := f.read(value, schema.MapValue(), element, path); err != nil {
			return err
		}
		into.SetMapIndex(reflect.ValueOf(key.text), element)
	}
	return nil
}

// readScalar does not quote a bad value, which may be user data.
func readScalar(text string, into reflect.Value, path string) error {
	var value any
	var err error
	switch {
	case into.Kind() == reflect.String:
		value = text
	case into.Kind() == reflect.Bool:
		value, err = strconv.ParseBool(text)
	case into.CanInt():
		value, err = strconv.ParseInt(text, 10, into.Type().Bits())
	case into.CanFloat():
		value, err = strconv.ParseFloat(text, 64)
	case into.Type() == blobType:
		value, err = base64.StdEncoding.DecodeString(text)
	case into.Type() == timeType:
		value, err = time.Parse(time.RFC3339, text)
	}
	if value == nil || err != nil {
		return Errorf("InvalidParameterValue", "The value of %s is not a valid %s.", path, into.Type())
	}
	into.Set(reflect.ValueOf(value).Convert(into.Type()))
	return nil
}

func writeXMLElement(out *bytes.Buffer, name string, schema *smithy.Schema, value reflect.Value) {
	out.WriteString("<" + name + ">")
	writeXMLContent(out, schema, value)
	out.WriteString("</" + name + ">")
}

func writeXMLContent(out *bytes.Buffer, schema *smithy.Schema, value reflect.Value) {
	value = reflect.Indirect(value)
	switch {
	case value.Kind() == reflect.String:
		_ = xml.EscapeText(out, []byte(value.String())) // A buffer takes every write.
	case value.Type() == timeType:
		moment, _ := reflect.TypeAssert[time.Time](value)
		out.WriteString(moment.UTC().Format("2006-01-02T15:04:05.000Z"))
	case value.Type() == blobType:
		out.WriteString(base64.StdEncoding.EncodeToString(value.Bytes()))
	case value.Kind() == reflect.Struct:
		writeXMLMembers(out, schema, value)
	case value.Kind() == reflect.Slice:
		writeXMLItems(out, xmlName(schema.ListMember()), schema, value)
	case value.Kind() == reflect.Map:
		keys := value.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, key := range keys {
			out.WriteString("<entry>")
			writeXMLElement(out, xmlName(schema.MapKey()), schema.MapKey(), key)
			writeXMLElement(out, xmlName(schema.MapValue()), schema.MapValue(), value.MapIndex(key))
			out.WriteString("</entry>")
		}
	default:
		fmt.Fprint(out, value.Interface())
	}
}

func writeXMLMembers(out *bytes.Buffer, schema *smithy.Schema, structure reflect.Value) {
	for _, m := range membersOf(schema, structure.Type()) {
		switch field := structure.Field(m.index); {
		case absent(field):
		case m.flattened && field.Kind() == reflect.Slice:
			writeXMLItems(out, m.xmlName, m.schema, field)
		default:
			writeXMLElement(out, m.xmlName, m.schema, field)
		}
	}
}

func writeXMLItems(out *bytes.Buffer, name string, schema *smithy.Schema, list reflect.Value) {
	for i := range list.Len() {
		writeXMLElement(out, name, schema.ListMember(), list.Index(i))
	}
}
