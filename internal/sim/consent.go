package sim

import (
	"slices"
	"strconv"
	"strings"

	"github.com/macwarden/macwarden/internal/duration"
	"github.com/macwarden/macwarden/internal/sim/account"
	"github.com/macwarden/macwarden/internal/sim/scenario"
)

// consentTo tells the audit what a command line allows.
func (r *run) consentTo(line string) {
	words, _ := scenario.SplitLine(line) // The scenario has checked it.
	if words[0] == "plan" {
		return
	}
	consent := account.Consent{
		Hosts:      numberFlag(words, "--max-new-hosts", 0),
		DeleteRoot: slices.Contains(words, "--delete-root") || len(words) > 1 && words[0] == "roots" && words[1] == "delete",
		Force:      slices.Contains(words, "--force"),
	}
	if len(words) > 1 && words[0] == "hosts" && words[1] == "allocate" {
		consent.Hosts = numberFlag(words, "--count", 1)
	}
	r.Account.Allow(consent)
	if len(words) > 1 && words[0] == "ops" && words[1] == "approve" {
		r.Account.Approve()
	}
	for _, group := range r.Scenario.Groups {
		if !slices.Contains(words[1:], group.Name) || !slices.Contains([]string{"refresh", "rollback", "restore"}, words[0]) {
			continue
		}
		bake, _ := duration.Parse(flagValue(words, "--bake-time")) // Without one it is 0.
		r.Account.SetCanary(group.Name, account.Canary{Size: numberFlag(words, "--canary", 0), Bake: bake, Hold: slices.Contains(words, "--hold")})
		// A rollback that names no floor has that of the refresh which it undoes.
		if words[0] == "refresh" || flagValue(words, "--min-healthy") != "" {
			r.Account.SetFloor(group.Name, numberFlag(words, "--min-healthy", 90))
		}
	}
}

func flagValue(words []string, name string) string {
	for i, word := range words {
		if value, joined := strings.CutPrefix(word, name+"="); joined {
			return value
		}
		if word == name && i+1 < len(words) {
			return words[i+1]
		}
	}
	return ""
}

func numberFlag(words []string, name string, fallback int) int {
	if number, err := strconv.Atoi(strings.TrimSuffix(flagValue(words, name), "%")); err == nil {
		return number
	}
	return fallback
}
