package config_test

import (
	"encoding/json"
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/macwarden/macwarden/internal/config"
)

var update = flag.Bool("update", false, "rewrite macwarden.schema.json")

type schema struct {
	Dialect     string             `json:"$schema,omitempty"`
	Description string             `json:"description,omitempty"`
	Type        []string           `json:"type,omitempty"`
	Pattern     string             `json:"pattern,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	Required    []string           `json:"required,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	// Others is false, or the schema of a map's values.
	Others any `json:"additionalProperties,omitempty"`
}

// comments holds each field's comment, by "Type.Field".
type comments map[string]string

func readComments(t *testing.T) comments {
	found := comments{}
	paths, _ := filepath.Glob("*.go") // The pattern is valid.
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if spec, isType := node.(*ast.TypeSpec); isType {
				if structure, isStruct := spec.Type.(*ast.StructType); isStruct {
					for _, field := range structure.Fields.List {
						for _, name := range field.Names {
							found[spec.Name.Name+"."+name.Name] = strings.Join(strings.Fields(field.Doc.Text()), " ")
						}
					}
				}
			}
		}
	}
	return found
}

// schemaOf is as lenient as the reader, which takes a number in quotes and text without them.
func (c comments) schemaOf(t reflect.Type) *schema {
	switch {
	case t == reflect.TypeFor[config.Passthrough]():
		return &schema{Type: []string{"object"}}
	case t == reflect.TypeFor[config.Duration]():
		return &schema{Type: []string{"string", "integer"}, Pattern: `^(\s*[\d.]+\s*[dhms])+\s*$|^0$`}
	case t == reflect.TypeFor[*string]():
		return &schema{Type: []string{"string", "number", "boolean", "null"}}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return c.schemaOf(t.Elem())
	case reflect.Slice:
		return &schema{Type: []string{"array"}, Items: c.schemaOf(t.Elem())}
	case reflect.Map:
		return &schema{Type: []string{"object"}, Others: c.schemaOf(t.Elem())}
	case reflect.Struct:
		return c.objectOf(t)
	case reflect.Bool:
		return &schema{Type: []string{"boolean"}}
	case reflect.Int:
		return &schema{Type: []string{"integer", "string"}, Pattern: `^-?\d+$`}
	case reflect.Float64:
		return &schema{Type: []string{"number", "string"}, Pattern: `^-?[\d.]+$`}
	default:
		return &schema{Type: []string{"string", "number"}}
	}
}

func (c comments) objectOf(t reflect.Type) *schema {
	object := &schema{Type: []string{"object"}, Properties: map[string]*schema{}, Others: false}
	for field := range t.Fields() {
		switch key := field.Tag.Get("yaml"); key {
		case "-":
		case ",inline":
			inner := c.objectOf(field.Type)
			maps.Copy(object.Properties, inner.Properties)
			object.Required = append(object.Required, inner.Required...)
		default:
			property := c.schemaOf(field.Type)
			values, required := strings.CutPrefix(field.Tag.Get("schema"), "required")
			property.Description, property.Enum = c[t.Name()+"."+field.Name], strings.Fields(values)
			if object.Properties[key] = property; required {
				object.Required = append(object.Required, key)
			}
		}
	}
	return object
}

func TestTheSchemaIsThatOfTheTypes(t *testing.T) {
	const path = "../../macwarden.schema.json"
	root := readComments(t).schemaOf(reflect.TypeFor[config.Config]())
	root.Dialect = "http://json-schema.org/draft-07/schema#"
	want, err := json.MarshalIndent(root, "", " ")
	if want = append(want, '\n'); err == nil && *update {
		err = os.WriteFile(path, want, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	got, err := os.ReadFile(path)
	if diff := cmp.Diff(string(want), string(got)); err != nil || diff != "" {
		t.Errorf("run go test ./internal/config -update: %v\n%s", err, diff)
	}
}
