package terraform_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/macwarden/macwarden/internal/plan/terraform"
	"github.com/macwarden/macwarden/internal/wording"
)

var addressPattern = regexp.MustCompile(`^(?:(.*)\.)?(\w+)\.(\w+)(\[.*\])?$`)

// resource writes a change. Of an attribute that is given twice, the later counts.
func resource(address, actions, before, after, unknown string) string {
	part := addressPattern.FindStringSubmatch(address)
	return fmt.Sprintf(`{"address":%q,"module_address":%q,"mode":"managed","type":%q,"name":%q,"change":{"actions":["%s"],"before":{%s},"after":{%s},"after_unknown":{%s}}}`,
		address, part[1], part[2], part[3], strings.ReplaceAll(actions, " ", `","`), before, after, unknown)
}

// refers writes the configuration of a resource with one argument.
func refers(address, argument string, references ...string) string {
	list, _ := json.Marshal(references) // only strings
	return fmt.Sprintf(`{"address":%q,"expressions":{%q:{"references":%s}}}`, address, argument, list)
}

func planOf(configuration string, resources ...string) string {
	return `{"format_version":"1.2","planned_values":{},"resource_changes":[` + strings.Join(resources, ",") + `],"configuration":{"root_module":{"resources":[` + configuration + `]}}}`
}

func with(plan, member string) string { return "{" + member + "," + plan[1:] }

func parse(t *testing.T, text string) *terraform.Plan {
	t.Helper()
	plan, err := terraform.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func reviewOffline(t *testing.T, plan *terraform.Plan) terraform.Review {
	t.Helper()
	review, err := plan.Review(t.Context(), terraform.AWS{}, wording.Text)
	if err != nil {
		t.Fatal(err)
	}
	return review
}

// An expectation wants the kinds of a plan's findings, with ! for downtime, and
// "unchecked" for each thing that is. After a colon come words that the review must have.
type expectation struct{ plan, want string }

func wantReviews(t *testing.T, cases map[string]expectation) {
	t.Helper()
	aws := terraform.AWS{Connect: func(_ context.Context, name string) (terraform.Account, error) {
		return region(cmp.Or(name, "us-east-1")), nil
	}}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			review, err := parse(t, c.plan).Review(t.Context(), aws, wording.Text)
			var got []string
			for _, finding := range review.Findings {
				got = append(got, string(finding.Kind)+map[bool]string{true: "!"}[finding.Downtime])
			}
			got = append(got, slices.Repeat([]string{"unchecked"}, len(review.Unchecked))...)
			kinds, words, _ := strings.Cut(c.want, ": ")
			if text := fmt.Sprint(review); err != nil || strings.Join(got, " ") != kinds || !strings.Contains(text, words) || strings.Contains(text, "s3cret") {
				t.Errorf("want %q, got %+v, %v", c.want, review, err)
			}
		})
	}
}
