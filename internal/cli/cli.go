// Package cli is the macwarden command: flags, confirmation, output and exit status.
package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/macwarden/macwarden/internal/cli/report"
	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/version"
	"github.com/macwarden/macwarden/internal/wording"
)

// The exit statuses.
const (
	exitDone     = 0
	exitFailed   = 1
	exitUsage    = 2
	exitTimedOut = 3
)

// An app is one run of the command.
type app struct {
	Env
	json, yes bool
	// began is set once the arguments have been accepted.
	began bool
	// answered is set once the JSON document has been written.
	answered bool
}

// Run runs a command line, and returns its exit status.
func Run(ctx context.Context, env Env, args []string) int {
	a := &app{Env: env}
	a.Word = wording.Text
	a.Say = func(text string) { a.Stderr.Say(report.Plain, "%s", text) }
	a.Warn = func(text string) { a.Stderr.Say(report.Caution, "%s", text) }
	root := a.rootCommand()
	root.SetArgs(append([]string{}, args...))
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return exitDone
	}
	if !a.began {
		// The flags may not have been read as far as --json.
		a.json = slices.Contains(args, "--json") || slices.Contains(args, "--json=true")
		err = fleet.Errorf(fleet.InvalidInput, "%s.", fleet.Capital(strings.TrimRight(strings.Join(strings.Fields(err.Error()), " "), ".?"))).Then("See: %s --help", command.CommandPath())
	}
	return a.fail(err)
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "macwarden",
		Short: "Replace EC2 Mac instances without watching a console",
		Long: "macwarden relaunches EC2 Macs and refreshes their Auto Scaling groups. It knows that AWS scrubs a\n" +
			"Dedicated Host for up to 4.5 hours after each stop, and avoids, hides or waits out that scrub.\n\n" +
			"Exit status: 0 done, 1 failed, 2 bad usage or input, 3 timed out, 4 downtime under --fail-on-downtime.",
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(command *cobra.Command, _ []string) error {
			if err := notEmpty(command.Flags()); err != nil {
				return err
			}
			if !slices.Contains([]client.Engine{client.Auto, client.Local, client.AWS}, a.Engine) {
				return fmt.Errorf("--engine is %q: it must be auto, local or aws", a.Engine)
			}
			switch {
			case a.Table == "" && a.Getenv != nil:
				a.Table = a.Getenv("MACWARDEN_TABLE")
			case a.Table != "" && a.Engine == client.AWS:
				return errors.New("--table is for the local engine; with --engine aws the stack uses its own table")
			case a.Table != "":
				a.Engine = client.Local
			}
			if flag := command.Flags().Lookup("timeout"); flag != nil {
				if timeout, ok := flag.Value.(*durationFlag); ok {
					a.Patience = timeout.value.D()
				}
			}
			a.began = true
			return nil
		},
	}
	root.SetOut(a.Stdout.Out)
	root.SetErr(a.Stderr.Out)
	flags := root.PersistentFlags()
	flags.BoolVar(&a.json, "json", false, "write one JSON document to stdout; progress goes to stderr")
	flags.BoolVarP(&a.yes, "yes", "y", false, "do not ask before destroying or spending")
	flags.StringVar(&a.Region, "region", "", "AWS Region (default: the environment's or the profile's)")
	flags.StringVar(&a.Profile, "profile", "", "AWS profile")
	flags.StringVar((*string)(&a.Engine), "engine", string(client.Auto), "where operations run: local, aws, or auto for the deployed stack if there is one")
	flags.StringVar(&a.ConfigFile, "config", "", "the settings for the local engine, or to deploy (default: ./macwarden.yaml if it exists)")
	flags.StringVar(&a.Table, "table", "", "run on the local engine, and share its records in this DynamoDB table; \"stack\" is the deployed stack's")
	addGroup(root, "See the fleet:", a.statusCommand(), a.costCommand(), a.planCommand(), a.doctorCommand())
	addGroup(root, "Change Macs:", a.relaunchCommand(), a.refreshCommand(), a.rollbackCommand(), a.startCommand(), a.parkCommand(), a.rootsCommand())
	addGroup(root, "Follow and finish changes:", a.opsCommand(), a.restoreCommand())
	addGroup(root, "Work with hosts:", a.waitCommand(), a.offeringsCommand(), a.hostsCommand())
	addGroup(root, "Set up the stack, which works unattended:",
		a.stackCommand(), a.configCommand(), a.adoptCommand(), a.hooksCommand(), a.documentCommand(), a.resetHookCommand(), a.pauseCommand(true), a.pauseCommand(false))
	addGroup(root, "Try it out:", a.demoCommand(), a.simulateCommand(), a.selftestCommand())
	root.AddCommand(a.versionCommand())
	return root
}

// addGroup adds commands that --help lists under one title.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}

// parent makes a command that only holds others. Cobra would answer a mistyped
// one with help and exit status 0.
func parent(use, short string, children ...*cobra.Command) *cobra.Command {
	var names []string
	for _, child := range children {
		names = append(names, child.Name())
	}
	command := &cobra.Command{Use: use, Short: short, Run: func(*cobra.Command, []string) {}, Args: func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return fmt.Errorf("%s needs one of %s", use, strings.Join(names, ", "))
		}
		return fmt.Errorf("%s has no command %q, only %s", use, args[0], strings.Join(names, ", "))
	}}
	command.AddCommand(children...)
	return command
}

// arguments accepts from least to most arguments; most is -1 for any number.
func arguments(what string, least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) < least || most >= 0 && len(args) > most {
			return fmt.Errorf("%s takes %s, and got %s", command.Name(), what, fleet.Count(len(args), "argument"))
		}
		return nil
	}
}

var noArguments = arguments("no arguments", 0, 0)

// answer writes the command's result: the document under --json, else what show shows.
func answer[Document any](a *app, document Document, show func(report.Screen)) error {
	if !a.json {
		show(a.Stdout)
		return nil
	}
	a.answered = true
	return writeJSON(a.Stdout.Out, document)
}

func writeJSON[Document any](out io.Writer, document Document) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}

// An exitStatus ends a command that has already said all there is to say.
type exitStatus int

func (e exitStatus) Error() string { return fmt.Sprint("exit status ", int(e)) }

// explain gives any error its code, and its message in the command's words. It may be nil.
func explain(err error) *fleet.Error {
	if err == nil {
		return nil
	}
	return wording.Error(client.Explain(err))
}

func (a *app) fail(err error) int {
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	failure := explain(err)
	if a.json && !a.answered {
		_ = writeJSON(a.Stdout.Out, struct { // The message still goes to stderr if stdout is closed.
			Error *fleet.Error `json:"error"`
		}{failure})
	}
	first, rest, more := strings.Cut(failure.Message, "\n")
	a.Stderr.Say(report.Bad, "%s: %s", failure.Code, first)
	if more {
		a.Stderr.Say(report.Plain, "%s", rest)
	}
	return exitFor(failure.Code)
}

func exitFor(code fleet.Code) int {
	switch code {
	case fleet.InvalidInput:
		return exitUsage
	case fleet.HostTimeout:
		return exitTimedOut
	default:
		return exitFailed
	}
}

// confirm asks before something is destroyed or spent. What that is has been shown.
func (a *app) confirm(ctx context.Context) error {
	if a.yes {
		return nil
	}
	if a.Stdin == nil {
		return fleet.Errorf(fleet.InvalidInput, "There is no terminal to ask on. To go ahead, add --yes.").AndUnchanged()
	}
	fmt.Fprint(a.Stderr.Out, "Go ahead? [y/N] ")
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(a.Stdin).ReadString('\n') // The end of input is a no.
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
		fmt.Fprintln(a.Stderr.Out)
	case answer := <-answers:
		if answer == "y" || answer == "yes" {
			return nil
		}
	}
	return fleet.Errorf(fleet.Cancelled, "Not confirmed.").AndUnchanged()
}
