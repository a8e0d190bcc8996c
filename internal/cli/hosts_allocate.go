package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/macwarden/macwarden/internal/cli/report"
	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/capacity"
	"github.com/macwarden/macwarden/internal/steps/allocator"
)

func (a *app) hostsCommand() *cobra.Command {
	return parent("hosts", "Allocate and release Dedicated Hosts", a.allocateCommand(), a.releaseCommand())
}

func (a *app) allocateCommand() *cobra.Command {
	var (
		order       allocator.Request
		pool        string
		tags        []string
		releaseIdle bool
		wait        durationFlag
	)
	command := &cobra.Command{
		Use:     "allocate TYPE…",
		Short:   "Allocate hosts wherever they are to be had",
		Long:    "Allocate tries each zone that offers the first type, moving on at once when one is sold out, and then the next type.",
		Example: "  macwarden hosts allocate mac-m4.metal mac2-m2pro.metal --count 2 --pool build",
		Args:    arguments("one or more instance types", 1, -1),
		RunE: func(command *cobra.Command, types []string) (err error) {
			if order.Count < 1 || order.Count > fleet.MaxNewHosts {
				return fleet.Errorf(fleet.InvalidInput, "--count is %d: it must be from 1 to %d. Each host is billed for at least 24 hours.", order.Count, fleet.MaxNewHosts)
			}
			if order.Tags, err = parseNewTags(tags); err != nil {
				return err
			}
			if pool != "" {
				order.Tags[fleet.TagPool] = pool
			}
			if releaseIdle {
				order.Tags[fleet.TagRelease] = fleet.ReleaseIdle
			}
			if err := validateTypes(types); err != nil {
				return err
			}
			order.Types, order.WaitForCapacity = types, wait.value.D()
			if err := fleet.ValidateCapacityWait(wait.value); err != nil {
				return err
			}
			return a.allocate(command.Context(), order)
		},
	}
	flags := command.Flags()
	flags.IntVar(&order.Count, "count", 1, "how many hosts")
	flags.StringVar(&pool, "pool", "", "put them in this pool")
	flags.StringSliceVar(&order.Zones, "zone", nil, "only in this zone, by name or id; repeatable")
	flags.StringVar(&order.ResourceGroup, "resource-group", "", "add them to this host resource group, by name or ARN")
	flags.BoolVar(&order.AutoPlacement, "auto-placement", false, "let them take launches that name no host")
	flags.StringArrayVar(&tags, "tag", nil, "give them this tag, KEY=VALUE; repeatable")
	flags.BoolVar(&releaseIdle, "release-idle", false, "have the deployed stack release them once they are idle and 24 hours old")
	addCapacityWait(flags, &wait)
	return command
}

func (a *app) allocate(ctx context.Context, order allocator.Request) error {
	s, err := a.Connect(ctx)
	if err != nil {
		return err
	}
	if s.Deployed() && !order.Tags.Has(fleet.TagManaged) {
		order.Tags[fleet.TagManaged] = "true"
	}
	sources, err := s.Allocator.Sources(ctx, order)
	if err != nil {
		return client.Explain(err).AndUnchanged()
	}
	a.Stderr.Say(report.Strong, "Allocate %s, each billed for at least 24 hours", fleet.Count(order.Count, "host"))
	var rows [][]report.Cell
	for _, kind := range order.Types {
		var zones []string
		for _, source := range slices.DeleteFunc(slices.Clone(sources), func(o capacity.Source) bool { return o.Type != kind }) {
			zones = append(zones, source.Zone)
		}
		where := "is not offered"
		if len(zones) > 0 {
			where = "in " + strings.Join(zones, ", then ")
			if price := s.Prices().Host(ctx, kind); price > 0 {
				where += fmt.Sprintf("; %s a host for the first day", report.Dollars(24*price))
			}
		}
		rows = append(rows, report.Cells(kind, where))
	}
	a.Stderr.Table("  ", nil, rows)
	if err := a.confirm(ctx); err != nil {
		return err
	}
	if order.ID, err = s.Registry.NewID(); err != nil {
		return err
	}
	bought, err := s.Allocator.Fill(ctx, order, sources, a.Say)
	return a.answerHosts(bought, err)
}

// answerHosts lists what was bought even when the rest of the order has failed: it is billed.
func (a *app) answerHosts(bought []allocator.Bought, err error) error {
	document := struct {
		Hosts []allocator.Bought `json:"hosts"`
		Error *fleet.Error       `json:"error,omitempty"`
	}{Hosts: append([]allocator.Bought{}, bought...), Error: explain(err)}
	return cmp.Or(err, answer(a, document, func(screen report.Screen) {
		var rows [][]report.Cell
		for _, b := range bought {
			rows = append(rows, report.Cells(string(b.Host), b.Type, b.Zone))
		}
		screen.Table("", nil, rows)
	}))
}

// parseNewTags is parseTags for tags that are to be set.
func parseNewTags(words []string) (fleet.Tags, error) {
	tags, err := parseTags("--tag", words)
	if reserved := fleet.KeysWithPrefix("aws:", tags).Keys(); len(reserved) > 0 {
		return nil, fleet.Errorf(fleet.InvalidInput, "--tag has the key %q, and only AWS can set one that begins with aws:.", reserved[0])
	}
	return tags, err
}
