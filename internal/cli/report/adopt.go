package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/macwarden/macwarden/documents"
	"github.com/macwarden/macwarden/internal/adopt"
	"github.com/macwarden/macwarden/internal/config"
	"github.com/macwarden/macwarden/internal/fleet"
)

// AdoptionIntent shows what an adoption has found, and what it is about to change.
func (s Screen) AdoptionIntent(p *adopt.Plan) {
	found := fleet.Count(len(p.Hosts), "host")
	if p.Target.Kind == adopt.Group {
		found = fleet.Count(len(p.Target.Instances), "member") + " and " + found
	}
	s.Say(Strong, "Found %s, with %s.", p.Target, found)
	s.changes(p.Changes)
	if len(p.Changes) > 0 {
		s.Say(Plain, "No instance is stopped or replaced. Each of these also gets tags that begin %s, for --undo.", adopt.TagNote)
	}
	s.warnings(AdoptionWarnings(p))
}

// AdoptionWarnings are the plan's own, and those that name a flag or a permission.
func AdoptionWarnings(p *adopt.Plan) []string {
	warnings := slices.Clone(p.Warnings)
	for _, gap := range p.Gaps {
		warnings = append(warnings, fmt.Sprintf("%s could not be read, so something may have been missed: %s. It takes %s.", gap.What, gap.Cause, gap.Actions))
	}
	if p.Target.Drain() == "" {
		warnings = append(warnings, "There is no drain, so builds are not protected: a Mac may be rebooted or terminated in the middle of one. Add --agent "+documents.AgentChoices+", or --drain DOCUMENT.")
	}
	return warnings
}

func (s Screen) warnings(warnings []string) {
	for _, warning := range warnings {
		s.Say(Caution, "Warning: %s", Clean(warning))
	}
}

// changes lists every resource, but not the tags that hold notes.
func (s Screen) changes(changes []adopt.Change) {
	for _, change := range changes {
		var lines []string
		for _, key := range change.Set.Without(adopt.IsNote).Keys() {
			line := "set " + key + "=" + change.Set[key]
			if was, overwritten := change.Was[key]; overwritten {
				line += fmt.Sprintf(", in place of %q", was)
			}
			if slices.Contains(change.Propagated, key) {
				line += ", which new members inherit"
			}
			lines = append(lines, line)
		}
		for _, key := range change.Remove.Without(adopt.IsNote).Keys() {
			lines = append(lines, "remove the tag "+key)
		}
		for _, hook := range change.AddHooks {
			lines = append(lines, "add the hook "+hook)
		}
		for _, hook := range change.RemoveHooks {
			lines = append(lines, "remove the hook "+hook)
		}
		if len(lines) == 0 {
			continue
		}
		const perLine = 4
		label := string(change.Kind)
		for names := range slices.Chunk(change.Resources, perLine) {
			s.Say(Plain, "  %-9s %s", label, Clean(strings.Join(names, " ")))
			label = ""
		}
		for _, line := range lines {
			s.Say(Plain, "  %-9s   %s", "", Clean(line))
		}
	}
}

// Allowances words some settings by their keys.
func Allowances(a config.Allow) string {
	var parts []string
	for _, list := range a.Lists() {
		parts = append(parts, fmt.Sprintf("%s (allow.%s)", strings.Join(list.Entries, ", "), list.Key))
	}
	return strings.Join(parts, "; ")
}

// SavedSettings says what has become of a configuration file.
func (s Screen) SavedSettings(path string, added config.Allow) {
	count := 0
	for _, list := range added.Lists() {
		count += len(list.Entries)
	}
	if count == 0 {
		s.Say(Plain, "%s already allows all that was found.", Clean(path))
	} else {
		s.Say(Plain, "Added %s to %s.", fleet.Count(count, "setting"), Clean(path))
	}
}

// AdoptionOutcome shows the settings, what the target's owner needs, and where things stand.
func (s Screen) AdoptionOutcome(p *adopt.Plan) {
	if settings := p.Allow.YAML(); settings == "" {
		s.Say(Plain, "\nIt needs no settings in macwarden.yaml.\n")
	} else {
		s.Say(Plain, "\nThese settings in macwarden.yaml allow all that it uses:\n\n%s", settings)
	}
	s.owner(p)
	doctor := "macwarden doctor " + Clean(fleet.ShellWord(p.Target.Name))
	switch {
	case p.Complete && len(p.Changes) == 0:
		s.Say(Good, "Nothing was left to do: %s is adopted. Check it with: %s", p.Target, doctor)
	case p.Complete:
		s.Say(Good, "Adopted %s. Check it with: %s", p.Target, doctor)
	case len(p.Changes) > 0:
		s.Say(Plain, "Only the drain's tags were set, since there is no stack. Operations that run in the command use them.")
	}
}

// UndoIntent shows what undoing an adoption is about to change.
func (s Screen) UndoIntent(u *adopt.Undo) {
	if len(u.Changes) > 0 {
		s.Say(Strong, "To undo the adoption of %s:", u.Target)
		s.changes(u.Changes)
		s.Say(Plain, "No instance is stopped or replaced. The tags that begin %s go too.", adopt.TagNote)
	}
	s.warnings(u.Warnings)
}

// UndoOutcome says that it is done.
func (s Screen) UndoOutcome(u *adopt.Undo) {
	if len(u.Changes) == 0 {
		s.Say(Plain, "There is nothing to undo: %s has no tag or hook that adopt added.", u.Target)
	} else {
		s.Say(Good, "Undid the adoption of %s. The settings in macwarden.yaml are as they were; remove any that nothing else needs.", u.Target)
	}
}
