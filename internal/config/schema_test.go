package config_test

import (
	"encoding/json"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/invopop/jsonschema"

	"github.com/macwarden/macwarden/documents"
	"github.com/macwarden/macwarden/internal/config"
	"github.com/macwarden/macwarden/internal/generatedtest"
)

// leniently is as lenient as the reader, which takes a number in quotes and text without them.
func leniently(t reflect.Type) *jsonschema.Schema {
	anyOf := func(pattern string, types ...string) *jsonschema.Schema {
		return &jsonschema.Schema{Pattern: pattern, Extras: map[string]any{"type": types}}
	}
	switch t {
	case reflect.TypeFor[config.Passthrough]():
		return &jsonschema.Schema{Type: "object"}
	case reflect.TypeFor[config.Tags]():
		return &jsonschema.Schema{Type: "object", AdditionalProperties: anyOf("", "string", "number", "boolean", "null")}
	case reflect.TypeFor[config.Duration]():
		return anyOf(`^(\s*[\d.]+\s*[dhms])+\s*$|^0$`, "string", "integer")
	}
	switch t.Kind() {
	case reflect.Int:
		return anyOf(`^-?\d+$`, "integer", "string")
	case reflect.Float64:
		return anyOf(`^-?[\d.]+$`, "number", "string")
	case reflect.String:
		return anyOf("", "string", "number")
	}
	return nil
}

func schemaOfTheTypes(t *testing.T) *jsonschema.Schema {
	t.Helper()
	types := jsonschema.Reflector{FieldNameTag: "yaml", Mapper: leniently, RequiredFromJSONSchemaTags: true, DoNotReference: true, Anonymous: true}
	if err := types.AddGoComments(reflect.TypeFor[config.Config]().PkgPath(), "."); err != nil {
		t.Fatal(err)
	}
	// A field's comment is written for users, and a type's for programmers.
	for name, comment := range types.CommentMap {
		if types.CommentMap[name] = strings.Join(strings.Fields(comment), " "); strings.Count(filepath.Base(name), ".") == 1 {
			delete(types.CommentMap, name)
		}
	}
	root := types.Reflect(config.Config{})
	for _, agent := range documents.Agents {
		setting := root.Properties.Value("fleets").AdditionalProperties.Properties.Value("agent")
		setting.Enum = append(setting.Enum, agent)
	}
	root.Version = "http://json-schema.org/draft-07/schema#"
	return root
}

func TestTheSchemaIsThatOfTheTypes(t *testing.T) {
	want, err := json.MarshalIndent(schemaOfTheTypes(t), "", " ")
	if err != nil {
		t.Fatal(err)
	}
	generatedtest.Check(t, "../../macwarden.schema.json", string(want)+"\n")
}
