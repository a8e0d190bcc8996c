package statemachines_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/macwarden/macwarden/statemachines"
)

var update = flag.Bool("update", false, "redraw the diagrams in docs/architecture.md")

type state struct {
	Type, Comment, Next string
	Retry, Catch        []json.RawMessage
	Choices             []struct{ Next string }
}

func states(t *testing.T, name string) map[string]state {
	t.Helper()
	var machine struct{ States map[string]state }
	definition, err := statemachines.Definition(name)
	if err == nil {
		err = json.Unmarshal(definition, &machine)
	}
	if err != nil {
		t.Fatal(err)
	}
	return machine.States
}

func TestEachStateIsExplainedAndEachTaskRetriesAndCatches(t *testing.T) {
	for _, machine := range statemachines.Names {
		for name, s := range states(t, machine) {
			if s.Comment == "" || s.Type == "Task" && (len(s.Retry) == 0 || len(s.Catch) == 0) {
				t.Errorf("%s: %s lacks a Comment, a Retry or a Catch", machine, name)
			}
		}
	}
}

// draw shows the tasks, and leaves out the choices and pauses between them.
func draw(t *testing.T, machine string) string {
	all := states(t, machine)
	text := fmt.Sprintf("\n### %s\n\n```mermaid\nflowchart TD\n", machine)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		task := all[name]
		if task.Type != "Task" || task.Next == "Route" || name == "ContinueAsNew" {
			continue
		}
		next := []string{task.Next}
		if choice := all[task.Next]; choice.Type == "Choice" {
			next = nil
			for _, way := range choice.Choices {
				if all[way.Next].Type != "Wait" {
					next = append(next, way.Next)
				}
			}
		}
		text += fmt.Sprintf("  %s --> %s\n", name, strings.Join(next, " & "))
	}
	return text + "```\n"
}

func TestTheDocsDrawTheStateMachinesAsTheyAre(t *testing.T) {
	const path, marker = "../docs/architecture.md", "<!-- diagrams -->\n"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	prose, got, _ := strings.Cut(string(page), marker)
	want := ""
	for _, machine := range statemachines.Names {
		want += draw(t, machine)
	}
	if *update {
		if err := os.WriteFile(path, []byte(prose+marker+want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("run go test ./statemachines -update (-files +docs):\n%s", diff)
	}
}
