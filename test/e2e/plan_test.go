//go:build e2e

package e2e

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

var savingCommand = regexp.MustCompile(`(?m)^\s*aws (.*) --output json > (\S+)\.json$`)

// saveWhatIsAsked runs each command that macwarden prints, with the real AWS
// CLI, until it asks for no more. Every other file is saved as YAML.
func saveWhatIsAsked(t *testing.T, served, offline command, line string) {
	t.Helper()
	saved := map[string]bool{}
	for {
		output, _ := offline.with(t, line).CombinedOutput() // It fails for as long as a file is needed.
		asked := savingCommand.FindAllStringSubmatch(string(output), -1)
		if len(asked) == 0 {
			return
		}
		for _, parts := range asked {
			if saved[parts[0]] {
				t.Fatalf("it asks again for %s:\n%s", parts[0], output)
			}
			format := []string{"json", "yaml"}[len(saved)%2]
			saved[parts[0]] = true
			answer := succeed(t, program(t, served.endpoint, tool(t, "awscli/bin/aws"), append(strings.Fields(parts[1]), "--output", format)...))
			if err := os.WriteFile(parts[2]+"."+format, answer, 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestFilesThatTheAWSCLISavedGiveTheSamePlanAndStatus(t *testing.T) {
	served := newServedCommand(t, "test/e2e/testdata/group.yaml")
	offline := command{binary: served.binary, endpoint: nowhere, state: t.TempDir()}
	for line, want := range map[string]string{
		"plan refresh ci --image " + newImage:                             `"strategy": "surge"`,
		"plan relaunch " + mac + " --type mac-m4.metal --max-new-hosts 1": `"strategy": "move"`,
		"status": `"readiness": "ready"`,
	} {
		folder := " --from " + t.TempDir()
		saveWhatIsAsked(t, served, offline, line+folder)
		live, saved := succeed(t, served.with(t, line+" --json")), succeed(t, offline.with(t, line+folder+" --json"))
		wantIn(t, string(saved), want)
		// The two are made at different times. Status asks only for the file of the hosts, which come before its groups.
		ends := regexp.MustCompile(`"endsAt": .*|(?s:\n  "groups": \[.*)`)
		liveText, liveMinutes := takeMinutes(ends.ReplaceAllString(string(live), ""))
		savedText, savedMinutes := takeMinutes(ends.ReplaceAllString(string(saved), ""))
		wantSame(t, line, liveText, savedText)
		// Some reads fall on the clock's even minutes, so a rehearsal's start moves its times by some seconds.
		if diff := cmp.Diff(liveMinutes, savedMinutes, cmpopts.EquateApprox(0, 1)); diff != "" {
			t.Errorf("the minutes of %s (-live +saved):\n%s", line, diff)
		}
	}
}

// takeMinutes takes the numbers of minutes out of a JSON document.
func takeMinutes(document string) (rest string, minutes []float64) {
	return regexp.MustCompile(`[mM]inutes?": [\d.]+`).ReplaceAllStringFunc(document, func(field string) string {
		name, number, _ := strings.Cut(field, ": ")
		value, _ := strconv.ParseFloat(number, 64) // JSON's numbers are Go's.
		minutes = append(minutes, value)
		return name
	}), minutes
}
