//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/macwarden/macwarden/documents"
)

func TestTheDocumentsPassShellcheckAndTheAWSCLICreatesThem(t *testing.T) {
	for _, document := range documents.All() {
		// Read as POSIX sh, they can use nothing that macOS's bash 3.2 lacks. SC3043 is for "local", which that has.
		// SC2317 is for functions that are called by name, or only by a sibling document.
		check := program(t, nowhere, tool(t, "shellcheck/bin/shellcheck"), "--shell", "sh", "--exclude", "SC2317,SC3043", "-")
		check.Stdin = strings.NewReader(document.Script)
		succeed(t, check)
		if strings.Contains(document.Script, "{{") {
			t.Errorf("%s holds what SSM would take for a parameter", document.Name)
		}
	}
	moto, name := startMoto(t), documents.Name("github", "drain")
	content := succeed(t, newCommand(t, nowhere).with(t, "document "+name))
	awsCLI(t, moto, "ssm", "create-document", "--name", name, "--document-type", "Command", "--content", string(content))
	wantIn(t, awsCLI(t, moto, "ssm", "get-document", "--name", name, "--query", "Content"), `"172800"`)
}
