package cli

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/macwarden/macwarden/internal/cli/report"
	"github.com/macwarden/macwarden/internal/fleet"
)

func addPage(flags *pflag.FlagSet, file *string) {
	flags.StringVar(file, "html", "", "also write the charts to this file, as one self-contained page")
}

// checkFiles keeps a scenario, which may be anyone's, from reading or writing this machine's files.
func (a *app) checkFiles(paths ...string) error {
	if a.Simulated && strings.Join(paths, "") != "" {
		return fleet.Errorf(fleet.InvalidInput, "A scenario's command reads and writes no file, so it takes none of --from, --jobs and --html.")
	}
	return nil
}

// writePage does nothing if no file was named.
func (a *app) writePage(file string, page report.Page) error {
	if err := a.checkFiles(file); err != nil || file == "" {
		return err
	}
	err := os.WriteFile(file, page.HTML(), 0o644)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return fleet.Errorf(fleet.InvalidInput, "--html cannot write %s: %s.", file, failure.Err)
	}
	return err
}
