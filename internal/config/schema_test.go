package config_test

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/invopop/jsonschema"

	"github.com/macwarden/macwarden/documents"
	"github.com/macwarden/macwarden/internal/config"
)

var update = flag.Bool("update", false, "rewrite macwarden.schema.json and docs/reference/settings.md")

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
	checkGenerated(t, "../../macwarden.schema.json", append(want, '\n'))
}

func checkGenerated(t *testing.T, path string, want []byte) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, want, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(path)
	if diff := cmp.Diff(string(want), string(got)); err != nil || diff != "" {
		t.Errorf("run go test ./internal/config -update: %v\n%s", err, diff)
	}
}
