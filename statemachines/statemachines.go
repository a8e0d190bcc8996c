// Package statemachines holds the workflows, in Amazon States Language. Step
// Functions and the embedded engine run these same files.
package statemachines

import "embed"

//go:embed *.asl.json
var files embed.FS

// Names lists the state machines.
var Names = []string{"wait-for-host", "relaunch", "refresh", "lifecycle"}

// Definition returns a state machine's file, with its ${Placeholders}.
func Definition(name string) ([]byte, error) { return files.ReadFile(name + ".asl.json") }
