package acceptance_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/macwarden/macwarden/internal/cli"
)

// leftover is what a missing permission may excuse, if the user is told which.
var leftover = regexp.MustCompile(`not given back|still locked|was left|is not attached|is not on`)

func TestWhicheverCallIsDeniedTheCommandEndsAndLosesNothing(t *testing.T) {
	t.Parallel()
	workflows := eachWorkflow()
	workflows["swap-group"] = "name: denied\n" + quickly + twoImages +
		"groups: [{name: ci, image: " + oldImage + `, size: 2, targetGroups: [web], tags: {"macwarden:drain": drain, "macwarden:undrain": undrain}}]` + "\n" +
		`steps: [{at: 0m, run: "refresh ci --poll 1m --image ` + newImage + `"}]` + "\n"
	for name, text := range workflows {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, action := range slices.Sorted(maps.Keys(playText(t, text).Calls)) {
				s := parse(t, text)
				s.Deny, s.Expect = []string{"*:" + action}, nil
				result := run(t, s, cli.SimOptions(1))
				named := strings.Contains(told(result), action)
				harm := slices.DeleteFunc(problemsOf(result), func(problem string) bool { return named && leftover.MatchString(problem) })
				if len(harm) > 0 || result.Status != "succeeded" && !named && name != "rollback" {
					t.Errorf("without %s it %s: %q\n%s", action, result.Status, harm, transcript(result))
				}
			}
		})
	}
}
