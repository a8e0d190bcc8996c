// Package documents holds the SSM documents that drain, undrain and check CI
// agents on macOS. Each is launchd.sh, one agent's script, and a call of one of
// that script's functions.
package documents

import (
	_ "embed"
	"encoding/json"
	"slices"
	"strings"
)

var (
	//go:embed launchd.sh
	launchd string
	//go:embed github.sh
	github string
	//go:embed buildkite.sh
	buildkite string
)

// Agents are the CI agents that have documents.
var Agents = []string{"github", "buildkite"}

// Name is the name under which the stack deploys an agent's document for a
// job: drain, undrain or ready.
func Name(agent, job string) string { return "macwarden-" + agent + "-" + job }

// A Document is a command document that takes no parameters.
type Document struct {
	Name, Description, Script string
}

// All lists every document.
func All() (all []Document) {
	for i, agent := range []struct{ title, script string }{{"GitHub Actions runners", github}, {"Buildkite agents", buildkite}} {
		for _, job := range []struct{ name, description string }{
			{"drain", "Lets this Mac's %s finish their jobs, and stops them until the next boot"},
			{"undrain", "Starts the %s that a drain stopped"},
			{"ready", "Succeeds once this Mac's %s can take a job"},
		} {
			all = append(all, Document{
				Name:        Name(Agents[i], job.name),
				Description: strings.Replace(job.description, "%s", agent.title, 1),
				Script:      launchd + "\n" + agent.script + "\n" + job.name + "\n",
			})
		}
	}
	return all
}

// Named looks a document up.
func Named(name string) (Document, bool) {
	all := All()
	if i := slices.IndexFunc(all, func(d Document) bool { return d.Name == name }); i >= 0 {
		return all[i], true
	}
	return Document{}, false
}

// longestRun is the most that SSM allows, 48 hours. It is macwarden that ends a
// drain, at --drain-timeout.
const longestRun = "172800"

// MarshalJSON writes the content that SSM's CreateDocument takes.
func (d Document) MarshalJSON() ([]byte, error) {
	type inputs struct {
		TimeoutSeconds string   `json:"timeoutSeconds"`
		RunCommand     []string `json:"runCommand"`
	}
	type step struct {
		Action string `json:"action"`
		Name   string `json:"name"`
		Inputs inputs `json:"inputs"`
	}
	return json.Marshal(struct {
		SchemaVersion string `json:"schemaVersion"`
		Description   string `json:"description"`
		MainSteps     []step `json:"mainSteps"`
	}{"2.2", d.Description, []step{{"aws:runShellScript", "run", inputs{longestRun, strings.Split(d.Script, "\n")}}}})
}
