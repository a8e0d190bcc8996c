package account

import (
	"errors"

	"github.com/macwarden/macwarden/internal/scenario"
	"github.com/macwarden/macwarden/internal/sim/wire"
)

// Auto Scaling and SSM commands are not simulated yet. This file holds the
// points at which they will meet the rest of the account.

var errNoGroups = errors.New("the simulator does not run Auto Scaling groups or SSM documents yet")

type fleets struct{ groups []*group }

type group struct {
	id   string
	size GroupSize
}

type work struct{ needsDrain bool }

func (a *Account) buildFleets() error {
	if len(a.scenario.Groups) > 0 {
		return errNoGroups
	}
	return nil
}

// SetFloor tells the audit the --min-healthy of a refresh.
func (a *Account) SetFloor(string, int) {}

func (a *Account) instanceFor(target string) (*instance, error)     { return a.instanceByID[target], nil }
func (a *Account) actOnFleet(scenario.Action, string, string) error { return errNoGroups }
func (a *Account) retagAnything(id string, added tags, removed []string) {
	a.retag(a.resources[id], added, removed)
}
func (a *Account) fleetServices() []*wire.Service     { return nil }
func (a *Account) handleTemplates(*wire.Service)      {}
func (a *Account) handleCommands(*wire.Service)       {}
func (a *Account) recordSize(*group)                  {}
func (a *Account) tellGroup(*instance)                {}
func (a *Account) abortCommands(*instance)            {}
func (a *Account) noteReboot(*instance, actor)        {}
func (a *Account) blame(*instance, actor)             {}
func (a *Account) auditDrain(*instance, Phase, actor) {}
func (a *Account) auditFloor(*instance, actor)        {}
func (a *Account) auditGroupsAtEnd()                  {}
func (i *instance) document(tag string) string        { return i.tags[tag] }
