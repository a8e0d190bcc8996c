package provider_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/generatedtest"
	"github.com/macwarden/macwarden/internal/provider"
)

func TestTheReferencePagesFollowTheSchema(t *testing.T) {
	schemas, err := providerserver.NewProtocol6(provider.New(client.Environment{}, nil))().GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	if err != nil || len(schemas.Diagnostics) > 0 {
		t.Fatal(err, schemas.Diagnostics)
	}
	pages := map[string]string{"provider": page("The provider block", schemas.Provider)}
	for name, schema := range schemas.ResourceSchemas {
		pages[name] = page("The resource `"+name+"`", schema)
	}
	for name, schema := range schemas.DataSourceSchemas {
		pages[name] = page("The data source `"+name+"`", schema)
	}
	for name, want := range pages {
		generatedtest.Check(t, "../../docs/provider/"+name+".md", want)
	}
}

func page(title string, schema *tfprotov6.Schema) string {
	text := fmt.Sprintf("<!-- Generated from the schema by: go test ./internal/provider -run Reference -update -->\n# %s\n\n%s [The guide](../terraform.md#the-provider) has examples.\n", title, schema.Block.Description)
	text += tables(schema.Block.Attributes)
	for _, nested := range schema.Block.BlockTypes {
		text += fmt.Sprintf("\n## The block `%s`\n\n%s\n%s", nested.TypeName, nested.Block.Description, tables(nested.Block.Attributes))
	}
	return text
}

func tables(attributes []*tfprotov6.SchemaAttribute) (text string) {
	var required, optional, results []string
	for _, a := range attributes {
		switch row := fmt.Sprintf("| `%s` | %s | %s |\n", a.Name, typeName(a.ValueType()), a.Description); {
		case a.Required:
			required = append(required, strings.Replace(row, "` |", "` (required) |", 1))
		case a.Optional:
			optional = append(optional, row)
		default:
			results = append(results, row)
		}
		if a.NestedType != nil {
			for _, part := range a.NestedType.Attributes {
				results = append(results, fmt.Sprintf("| `%s[].%s` | %s | %s |\n", a.Name, part.Name, typeName(part.ValueType()), part.Description))
			}
		}
	}
	for i, rows := range [][]string{slices.Concat(required, optional), results} {
		if len(rows) > 0 {
			text += "\n| " + []string{"Argument", "Result"}[i] + " | Type | Meaning |\n|---|---|---|\n" + strings.Join(rows, "")
		}
	}
	return text
}

func typeName(of tftypes.Type) string {
	switch of := of.(type) {
	case tftypes.List:
		return "list of " + typeName(of.ElementType) + "s"
	case tftypes.Set:
		return "set of " + typeName(of.ElementType) + "s"
	case tftypes.Map:
		return "map of " + typeName(of.ElementType) + "s"
	case tftypes.Object:
		return "object"
	}
	return strings.ToLower(strings.TrimPrefix(of.String(), "tftypes."))
}
