package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/macwarden/macwarden/internal/cli/report"
	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/fleet"
)

type offeringsFlags struct {
	zones, subnetTags []string
	vpc               string
	maxSubnets        int
}

type offeringsAnswer struct {
	Offerings []fleet.Offering `json:"offerings"`
	// Subnets can take every one of the types. There are none without --vpc.
	Subnets *[]string `json:"subnetIds,omitempty"`
}

func (a *app) offeringsCommand() *cobra.Command {
	var flags offeringsFlags
	command := &cobra.Command{
		Use:     "offerings TYPE…",
		Short:   "List the zones that offer instance types, and the subnets that can take them",
		Example: "  macwarden offerings mac2.metal mac-m4.metal --vpc vpc-0123456789abcdef0 --subnet-tag tier=build --max-subnets 2",
		Args:    arguments("one or more instance types", 1, -1),
		RunE: func(command *cobra.Command, types []string) error {
			result, err := a.offerings(command.Context(), types, flags)
			if err != nil {
				return err
			}
			return answer(a, result, result.show)
		},
	}
	command.Flags().StringSliceVar(&flags.zones, "zone", nil, "only this zone, by name or id; repeatable")
	command.Flags().StringVar(&flags.vpc, "vpc", "", "also list this VPC's subnets that can take each type, and all of them")
	command.Flags().StringArrayVar(&flags.subnetTags, "subnet-tag", nil, "only subnets with this tag, KEY=VALUE or KEY; repeatable")
	command.Flags().IntVar(&flags.maxSubnets, "max-subnets", 0, "at most this many subnets, each in another zone")
	return command
}

func validateTypes(types []string) error {
	for _, kind := range types {
		if err := fleet.ValidateType(kind); err != nil {
			return err
		}
	}
	return nil
}

func (f offeringsFlags) validate() error {
	switch {
	case f.vpc == "" && (len(f.subnetTags) > 0 || f.maxSubnets != 0):
		return fleet.Errorf(fleet.InvalidInput, "--subnet-tag and --max-subnets go with --vpc.")
	case f.maxSubnets < 0:
		return fleet.Errorf(fleet.InvalidInput, "--max-subnets is %d: it cannot be negative.", f.maxSubnets)
	case f.vpc != "":
		return fleet.ValidateVPC(f.vpc)
	}
	return nil
}

func (a *app) offerings(ctx context.Context, types []string, flags offeringsFlags) (result offeringsAnswer, err error) {
	if err := cmp.Or(validateTypes(types), flags.validate()); err != nil {
		return result, err
	}
	s, err := a.On(client.Local).Connect(ctx)
	if err != nil {
		return result, err
	}
	query := client.OfferingsQuery{Types: types, Zones: flags.zones, VPC: flags.vpc, MaxSubnets: flags.maxSubnets}
	var pairs []string
	for _, tag := range flags.subnetTags {
		if strings.Contains(tag, "=") {
			pairs = append(pairs, tag)
		} else {
			query.SubnetKeys = append(query.SubnetKeys, tag)
		}
	}
	if query.SubnetTags, err = parseTags("--subnet-tag", pairs); err != nil {
		return result, err
	}
	offerings, forAll, err := s.Offerings(ctx, query)
	if result.Offerings = offerings; forAll != nil {
		result.Subnets = &forAll
	}
	return result, err
}

func (r offeringsAnswer) show(screen report.Screen) {
	if len(r.Offerings) == 0 {
		screen.Say(report.Plain, "Not offered in those zones. Leave out --zone to see where it is.")
		return
	}
	header := []string{"TYPE", "ZONE", "ZONE ID", "SUBNETS"}
	if r.Subnets == nil {
		header = header[:3]
	}
	var rows [][]report.Cell
	for _, o := range r.Offerings {
		rows = append(rows, report.Cells(o.Type, o.Zone, o.ZoneID, strings.Join(o.Subnets, ","))[:len(header)])
	}
	screen.Table("", header, rows)
	if r.Subnets != nil {
		screen.Say(report.Plain, "\nSubnets that can take every type: %s", cmp.Or(strings.Join(*r.Subnets, " "), "none"))
	}
}
