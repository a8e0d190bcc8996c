package cli

import (
	"context"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/macwarden/macwarden/internal/cli/report"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/sim"
	"github.com/macwarden/macwarden/internal/sim/scenario"
)

var errNested = fleet.Errorf(fleet.InvalidInput, "A scenario cannot run another simulation.")

func (a *app) simulateCommand() *cobra.Command {
	var (
		seed    uint64
		address string
		page    string
		speed   float64
	)
	command := &cobra.Command{
		Use:   "simulate FILE",
		Short: "Run a scenario in a simulated AWS account",
		Long: "Simulate plays a scenario in virtual time, and exits with 0 if its expectations hold and the audit finds no harm.\n" +
			"With --serve it answers any AWS client on that address until it is interrupted.",
		Example: "  macwarden simulate scenarios/relaunch/swap.yaml",
		Args:    arguments("one scenario file", 1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			if a.Simulated {
				return errNested
			}
			s, err := scenario.Load(args[0])
			switch {
			case err != nil:
				return fleet.Errorf(fleet.InvalidInput, "%s", err)
			case address != "" && page != "":
				return fleet.Errorf(fleet.InvalidInput, "--html does not go with --serve, which has no end to draw.")
			case address != "":
				return a.serve(command.Context(), s, SimOptions(seed), address, speed)
			case command.Flags().Changed("speed"):
				return fleet.Errorf(fleet.InvalidInput, "--speed goes with --serve. Without it, time jumps from one event to the next.")
			}
			options := SimOptions(seed)
			options.Quick = true
			result, err := sim.Run(command.Context(), s, options)
			if err != nil {
				return err
			}
			return a.verdict(result, page, func(screen report.Screen) {
				screen.Say(report.Plain, "%s", result.Timeline)
				showResult(screen, result)
			})
		},
	}
	addPage(command.Flags(), &page)
	command.Flags().Uint64Var(&seed, "seed", 1, "fixes every choice of the simulation")
	command.Flags().StringVar(&address, "serve", "", "answer AWS's clients on this address, such as 127.0.0.1:4566")
	command.Flags().Float64Var(&speed, "speed", 1, "with --serve, how many times faster than real time")
	return command
}

func (a *app) verdict(result *sim.Result, page string, show func(report.Screen)) error {
	if err := a.writePage(page, report.SimulationPage(result)); err != nil {
		return err
	}
	if err := answer(a, result, show); err != nil || result.Passed() {
		return err
	}
	return exitStatus(exitFailed)
}

func showResult(screen report.Screen, r *sim.Result) {
	for _, command := range r.Commands {
		if lines := strings.Split(strings.TrimSpace(command.Stderr), "\n"); command.Exit != exitDone {
			screen.Say(report.Faint, "macwarden %s exited with %d:\n  %s", strings.Join(command.Args, " "), command.Exit, strings.Join(lines[max(0, len(lines)-4):], "\n  "))
		}
	}
	screen.Say(report.Strong, "%s, seed %d (simulated): %s after %.1f minutes", r.Name, r.Seed, strings.Join(strings.Fields(r.Status+" "+r.ErrorCode), " with "), r.Minutes)
	calls := 0
	for n := range maps.Values(r.Calls) {
		calls += n
	}
	screen.Say(report.Plain, "%d launched, %d terminated, %d swapped, %d refused launches; %d hosts allocated, %d released; at least %d in service; %d API calls",
		r.Launched, r.Terminated, r.Swapped, r.FailedLaunches, r.HostsAllocated, r.HostsReleased, r.MinInService, calls)
	for _, refusal := range r.Refusals {
		screen.Say(report.Caution, "%s", refusal)
	}
	for _, sentence := range slices.Concat(r.Violations, r.Unmet) {
		screen.Say(report.Bad, "FAIL  %s", sentence)
	}
	if r.Passed() {
		screen.Say(report.Good, "PASS  Every expectation holds, and the audit found no harm.")
	}
}

func (a *app) serve(ctx context.Context, s *scenario.Scenario, options sim.Options, address string, speed float64) error {
	if !(speed > 0 && speed <= 1e6) {
		return fleet.Errorf(fleet.InvalidInput, "--speed is %v: it must be above 0 and at most 1000000.", speed)
	}
	// The simulator checks no signature, so it listens beyond this machine only if told to.
	if strings.HasPrefix(address, ":") {
		address = "127.0.0.1" + address
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fleet.Errorf(fleet.InvalidInput, "--serve needs a free address such as 127.0.0.1:4566: %s.", err)
	}
	endpoint := fmt.Sprint("http://", listener.Addr())
	err = answer(a, struct {
		Endpoint string `json:"endpoint"`
	}{endpoint}, func(screen report.Screen) {
		screen.Say(report.Plain, "Serving %s at %s, %v times as fast as real time, until interrupted. Reach it with:", s.Name, endpoint, speed)
		screen.Say(report.Plain, "  export AWS_ENDPOINT_URL=%s AWS_REGION=%s AWS_ACCESS_KEY_ID=test AWS_SECRET_ACCESS_KEY=test", endpoint, s.Region())
	})
	if err != nil {
		return err
	}
	options.Stderr = a.Stderr.Out
	return sim.Serve(ctx, s, options, listener, speed)
}
