package job

import (
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/operation"
)

// DryRuns lists the calls that the job depends on, for AWS to judge without making them.
func (j *Job) DryRuns() []action.Action {
	actions := []action.Action{action.SetTags{Resource: string(j.Old.ID), Tags: fleet.Tags{fleet.TagOperation: string(j.Operation)}}}
	if j.Terminated || j.Old.ID == "" {
		actions = nil
	}
	for _, phase := range j.Route {
		switch {
		case phase == operation.PhaseSwap:
			swap := action.ReplaceRoot{Instance: j.Old.ID, Image: j.Swap.Image}
			if j.Strategy == fleet.Swap && !j.OrItsImage {
				// With nothing to fall back on, a refusal is better met before the drain.
				swap.Volume = j.Swap.Volume
			}
			actions = append(actions, swap, j.RetiredTag())
		case phase == operation.PhaseStop:
			actions = append(actions, action.StopInstance{Instance: j.Old.ID})
		case phase == operation.PhaseStart && j.Want.Type != j.Old.Type:
			actions = append(actions, action.SetType{Instance: j.Old.ID, Type: j.Want.Type}, action.StartInstance{Instance: j.Old.ID})
		case phase == operation.PhaseStart:
			actions = append(actions, action.StartInstance{Instance: j.Old.ID})
		case phase == operation.PhaseTerminate && j.Final:
			actions = append(actions, action.TerminateInstance{Instance: j.Old.ID})
		case phase == operation.PhaseTerminate && !j.Terminated:
			actions = append(actions, action.SetVolumeFlags{Instance: j.Old.ID, Volumes: []fleet.Attachment{j.Old.Root}}, action.TerminateInstance{Instance: j.Old.ID})
		case phase == operation.PhaseLaunch && !j.Terminated:
			actions = append(actions, j.launchDryRuns()...)
		}
	}
	return actions
}

func (j *Job) launchDryRuns() []action.Action {
	launch := j.launchAction()
	if launch.Placement.Tenancy == fleet.TenancyHost && launch.Placement.ResourceGroup == "" && len(j.Search.Reserved) > 0 {
		launch.Placement.Host = j.Search.Reserved[0]
	}
	actions := []action.Action{launch}
	if j.Strategy == fleet.Surge || j.Old.ID == "" {
		for _, address := range j.Old.Addresses {
			actions = append(actions, action.MoveAddress{Allocation: address.Allocation, Interface: address.Interface, Take: true})
		}
		return actions
	}
	for _, nic := range j.Old.Interfaces[:min(1, len(j.Old.Interfaces))] {
		actions = append(actions, action.SetInterfaceFlag{Interface: nic})
	}
	for _, data := range j.Old.Data[:min(1, len(j.Old.Data))] {
		actions = append(actions, action.AttachVolume{Instance: j.Old.ID, Attachment: data})
	}
	return actions
}

// FallbackDryRuns is DryRuns for the replace that follows a refused swap.
func (j *Job) FallbackDryRuns() []action.Action {
	fallback := *j
	fallback.Strategy, fallback.Route = fleet.Replace, RouteOf(fleet.Replace)
	return fallback.DryRuns()
}
