package report

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/plan/terraform"
)

// verdictOf sums a review up in a sentence or two.
func verdictOf(review terraform.Review) (Tone, string) {
	down := len(slices.DeleteFunc(slices.Clone(review.Findings), func(f terraform.Finding) bool { return !f.Downtime }))
	tone, verdict := Good, "Found no stop, scrub or failed launch in this plan."
	switch {
	case down > 0:
		tone, verdict = Bad, fmt.Sprintf("%s, %d with downtime.", fleet.Count(len(review.Findings), "finding"), down)
	case len(review.Findings) > 0:
		tone, verdict = Caution, fleet.Count(len(review.Findings), "finding")+", with no downtime."
	}
	if len(review.Unchecked) > 0 {
		tone, verdict = max(tone, Caution), fmt.Sprintf("%s %s could not be checked.", verdict, fleet.Count(len(review.Unchecked), "thing"))
	}
	return tone, verdict
}

func labelOf(finding terraform.Finding) string {
	if finding.Downtime {
		return string(finding.Kind) + ", with downtime"
	}
	return string(finding.Kind)
}

// Review shows what a Terraform plan will do.
func (s Screen) Review(review terraform.Review) {
	for _, finding := range review.Findings {
		tone := Caution
		if finding.Downtime {
			tone = Bad
		}
		s.Say(tone, "%s (%s)", Clean(finding.Address), labelOf(finding))
		s.Say(Plain, "  %s\n  Instead: %s\n", Clean(finding.Problem), Clean(finding.Alternative))
	}
	for _, line := range review.Unchecked {
		s.Say(Caution, "Unchecked: %s", Clean(line))
	}
	tone, verdict := verdictOf(review)
	s.Say(tone, "%s", verdict)
}

// longestComment leaves room under GitHub's 65,536 characters for the last line.
const longestComment = 65_000

// ReviewInMarkdown writes a review as a comment for a pull request, with what has downtime first.
func (s Screen) ReviewInMarkdown(review terraform.Review) {
	_, verdict := verdictOf(review)
	var items []string
	for _, downtime := range []bool{true, false} {
		for _, f := range review.Findings {
			if f.Downtime == downtime {
				items = append(items, fmt.Sprintf("- **%s** (%s)\n\n  %s\n\n  Instead: %s\n", literal(f.Address), labelOf(f), literal(f.Problem), literal(f.Alternative)))
			}
		}
	}
	for _, line := range review.Unchecked {
		items = append(items, "- **Unchecked:** "+literal(line)+"\n")
	}
	comment := "### macwarden\n\n" + verdict + "\n"
	for i, item := range items {
		if len(comment)+len(item) > longestComment {
			comment += fmt.Sprintf("\n%d more do not fit in a comment. Run the command without `--markdown` to see them.\n", len(items)-i)
			break
		}
		comment += "\n" + item
	}
	fmt.Fprint(s.Out, comment)
}

var (
	markdownSigns = regexp.MustCompile("[\\\\`*_\\[\\]<>&|~$]")
	// A backslash does not keep a code host from making mentions, references, emoji and links of these.
	triggers = regexp.MustCompile(`[@#!]|:[^ ]|www\.`)
)

// literal makes text show as it is in Markdown.
func literal(text string) string {
	return triggers.ReplaceAllStringFunc(markdownSigns.ReplaceAllString(Clean(text), `\$0`), func(found string) string { return found[:1] + "<!-- -->" + found[1:] })
}
