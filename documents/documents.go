// Package documents holds the SSM documents that drain, undrain and check CI
// agents on macOS. Each is the scripts that its agent needs, and a call of one of their functions.
package documents

import (
	"embed"
	"encoding/json"
	"slices"
	"strings"
)

//go:embed *.sh
var scripts embed.FS

// agents is the one list of them. Each has a script of its own name, which comes after those that it shares with others.
var agents = []agent{
	{"github", "GitHub Actions runners", []string{"launchd"}, "Add this line to the runner's .env file: ACTIONS_RUNNER_HOOK_JOB_STARTED=" + hookPath},
	{"buildkite", "Buildkite agents", []string{"launchd", "graceful"}, "Add this line to the agent's environment hook: " + hookPath},
	{"gitlab", "GitLab runners", []string{"launchd", "graceful"}, "Add this under [[runners]] in config.toml: pre_get_sources_script = '" + hookPath + "'"},
	{"jenkins", "Jenkins agents", nil, "Make this the first step of each pipeline on the node, which needs one executor: sh '" + hookPath + "'"},
}

type agent struct {
	name, title string
	shares      []string
	// hook says how to have it run a script as each build begins.
	hook string
}

// script defines the agent's functions drain, undrain and ready, and any that more has.
func (a agent) script(more ...string) (script string) {
	for _, name := range slices.Concat([]string{"common"}, a.shares, []string{a.name}, more) {
		text, _ := scripts.ReadFile(name + ".sh") // The tests run every document.
		script += string(text) + "\n"
	}
	return script
}

// Agents are the names of the CI agents that have documents.
var Agents = func() (names []string) {
	for _, agent := range agents {
		names = append(names, agent.name)
	}
	return names
}()

// AgentChoices words the names as a command's usage does.
var AgentChoices = strings.Join(Agents, "|")

// Name is the name under which the stack deploys an agent's document for a
// job: drain, undrain or ready.
func Name(agent, job string) string { return "macwarden-" + agent + "-" + job }

// A Document is a command document that takes no parameters.
type Document struct {
	Name, Description, Script string
}

// All lists every document.
func All() (all []Document) {
	for _, agent := range agents {
		for _, job := range []struct{ name, description string }{
			{"drain", "Lets this Mac's %s finish their jobs, and keeps them from taking more"},
			{"undrain", "Lets the %s that were drained take jobs again"},
			{"ready", "Succeeds once this Mac's %s can take a job"},
		} {
			all = append(all, Document{
				Name:        Name(agent.name, job.name),
				Description: strings.Replace(job.description, "%s", agent.title, 1),
				Script:      agent.script() + job.name + "\n",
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
