package acceptance_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/macwarden/macwarden/internal/cli"
	"github.com/macwarden/macwarden/internal/cli/report"
	"github.com/macwarden/macwarden/internal/plan/terraform"
)

// The plans in testdata/plans are trimmed from ones that Terraform 1.11.4 and the AWS provider 5.100.0 made.
func TestOrdinaryTerraformPlansAreReadRightly(t *testing.T) {
	t.Parallel()
	account, err := os.ReadFile("testdata/plans/account.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		found string
		exit  int
		says  string
	}{
		"mixed-policy-refresh": {"aws_autoscaling_group.f_mixed refresh", 4, "mixed_instances_policy"},
		"count-to-for-each":    {`aws_instance.d_renamed["one"] scrub`, 4, "moved block"},
		"group-replaced":       {"aws_autoscaling_group.g_replaced scrub", 4, "macwarden refresh ci-1"},
		"other-host":           {"aws_instance.b_rehost replace", 4, "--host h-0b00000000000000f --strategy move"},
		"host-from-module":     {"module.a_mac.aws_instance.this replace", 4, "--host HOST"},
		"for-each-templates":   {`aws_autoscaling_group.h_pool["mac"] not-offered`, 0, "us-east-1b"},
		"subnets-from-module":  {"aws_autoscaling_group.w_vpcmodule not-offered", 0, "us-east-1b"},
		// The simulated account has one Region, and it is another.
		"provider-region": {"unchecked", 0, "eu-west-1"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			command := playText(t, fmt.Sprintf("%ssteps: [{at: 0m, run: plan terraform testdata/plans/%s.json --fail-on-downtime}]", account, name)).Commands[0]
			var review terraform.Review
			err := json.Unmarshal([]byte(command.Stdout), &review)
			found := slices.Repeat([]string{"unchecked"}, len(review.Unchecked))
			for _, finding := range review.Findings {
				found = append(found, finding.Address+" "+string(finding.Kind))
			}
			if err != nil || strings.Join(found, "; ") != c.found || command.Exit != c.exit || !strings.Contains(command.Stdout, c.says) {
				t.Errorf("it exited with %d:\n%s%s", command.Exit, command.Stdout, command.Stderr)
			}
		})
	}
}

func reviewPiped(t *testing.T, plan string) string {
	t.Helper()
	var printed strings.Builder
	env := cli.Env{Piped: strings.NewReader(plan), Stdout: report.Screen{Out: &printed}, Stderr: report.Screen{Out: &printed}}
	if status := cli.Run(t.Context(), env, strings.Fields("plan terraform - --offline --markdown --fail-on-downtime")); status != 4 {
		t.Fatalf("it exited with %d:\n%s", status, &printed)
	}
	return printed.String()
}

func TestAPullRequestCommentKeepsAddressesAsTextAndFitsTheLimit(t *testing.T) {
	t.Parallel()
	planOf := func(keys ...string) string {
		var changes []string
		for _, key := range keys {
			changes = append(changes, fmt.Sprintf(`{"address":%q,"mode":"managed","type":"aws_instance","name":"m","change":{"actions":["delete"],"before":{"id":"i-1","instance_type":"mac2.metal"}}}`, `aws_instance.m["`+key+`"]`))
		}
		return `{"format_version":"1.2","planned_values":{},"resource_changes":[` + strings.Join(changes, ",") + "]}"
	}
	mustContain(t, reviewPiped(t, planOf("@team <img> **#1**\n# http://x")), "1 finding, 1 with downtime.",
		`aws\_instance.m\["@<!-- -->team \<img\> \*\*#<!-- -->1\*\*\\n#<!-- --> http:<!-- -->//x"\]`)
	long := reviewPiped(t, planOf(slices.Repeat([]string{"a"}, 1000)...))
	if mustContain(t, long, "1000 findings", "more do not fit"); len(long) > 65536 {
		t.Errorf("the comment has %d bytes", len(long))
	}
}
