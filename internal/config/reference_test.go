package config_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/invopop/jsonschema"

	"github.com/macwarden/macwarden/internal/generatedtest"
)

const settingsHeader = `# Settings

The settings are one file, macwarden.yaml, which is optional. [Deploying](../deploy.md#configuration) says where it is read and how to change it, and [the example](../../examples/macwarden.yaml) shows its shape. In a key, NAME stands for a name of your own, and [] for each item of a list. A duration is written like 90s, 1h30m or 2d. A switch is off, and a list is empty, unless its row says otherwise.

This page is generated from the code by ` + "`go test ./internal/config -update`.\n"

const settingsColumns = "\n| Key | Value | Meaning |\n|---|---|---|\n"

// valueOf says what kind of value a setting takes.
func valueOf(setting *jsonschema.Schema) string {
	types, _ := setting.Extras["type"].([]string)
	choices, _ := setting.Extras["enum"].([]string)
	for _, choice := range setting.Enum {
		choices = append(choices, fmt.Sprint(choice))
	}
	switch {
	case len(choices) > 0:
		return "`" + strings.Join(choices, "`, `") + "`"
	case slices.Equal(types, []string{"string", "integer"}):
		return "duration"
	case len(types) > 0:
		return map[string]string{"string": "text", "integer": "whole number", "number": "number"}[types[0]]
	}
	return map[string]string{"object": "map", "array": "list", "boolean": "true or false"}[setting.Type]
}

// settingRows describes a setting and all that is within it.
func settingRows(t *testing.T, key string, setting *jsonschema.Schema, required bool) string {
	t.Helper()
	if setting.Description == "" {
		t.Errorf("the field for %s needs a comment", key)
	}
	value := valueOf(setting)
	if required {
		value += ", required"
	}
	rows := fmt.Sprintf("| `%s` | %s | %s |\n", key, value, strings.NewReplacer("$", `\$`, "*", `\*`).Replace(setting.Description))
	switch {
	case setting.Items != nil:
		key, setting = key+"[]", setting.Items
	case setting.Properties == nil && setting.AdditionalProperties != nil:
		key, setting = key+".NAME", setting.AdditionalProperties
	}
	for inner := setting.Properties.Oldest(); inner != nil; inner = inner.Next() {
		rows += settingRows(t, key+"."+inner.Key, inner.Value, slices.Contains(setting.Required, inner.Key))
	}
	return rows
}

func TestTheReferenceDescribesEachSetting(t *testing.T) {
	sections := map[string]string{"capacity": "Capacity policies", "fleets": "Fleets"}
	stack, others := "\n## The stack\n"+settingsColumns, ""
	for setting := schemaOfTheTypes(t).Properties.Oldest(); setting != nil; setting = setting.Next() {
		if rows := settingRows(t, setting.Key, setting.Value, false); sections[setting.Key] == "" {
			stack += rows
		} else {
			others += "\n## " + sections[setting.Key] + "\n" + settingsColumns + rows
		}
	}
	generatedtest.Check(t, "../../docs/reference/settings.md", settingsHeader+stack+others)
}
