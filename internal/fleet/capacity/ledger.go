package capacity

import (
	"fmt"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
)

// A Source is where a host may be had.
type Source struct {
	Type string `json:"type"`
	Zone string `json:"zone"`
}

// Sources are some zones for one type, in the same order.
func Sources(instanceType string, zones []string) (sources []Source) {
	for _, zone := range zones {
		sources = append(sources, Source{instanceType, zone})
	}
	return sources
}

// A Consent says who allowed a host to be bought or released. With no
// operation, pool or group, it is a person who asked for just that.
type Consent struct {
	Operation fleet.OperationID `json:"operationId,omitempty"`
	Pool      string            `json:"pool,omitempty"`
	// Group is one with a capacity policy. Its Limit is on the hosts that it holds.
	Group string `json:"group,omitempty"`
	// Limit is how many hosts may be bought on it, and Used how many were before this one.
	Limit int `json:"limit,omitempty"`
	Used  int `json:"used,omitempty"`
}

// An Order asks for one host. However often it is placed, at most one is bought.
type Order struct {
	// ID is from OrderID.
	ID string `json:"id"`
	// Sources are tried in turn while they are sold out.
	Sources []Source        `json:"sources,omitempty"`
	Model   fleet.HostModel `json:"model,omitzero"`
	Why     string          `json:"why"`
	Consent Consent         `json:"consent"`
}

// OrderID names the nth order of a buyer.
func OrderID(buyer string, n int) string { return fmt.Sprintf("macwarden-%s-%d", buyer, n) }

// An Entry is a line of the ledger: the purchase or the release of one host. It is
// stored before the call, and kept after its operation's record has expired.
type Entry struct {
	Order
	Release bool         `json:"release,omitempty"`
	Host    fleet.HostID `json:"hostId,omitempty"`
	// Done is zero until AWS is known to have done what was Asked.
	Asked time.Time `json:"askedAt"`
	Done  time.Time `json:"doneAt,omitzero"`
	// Refusals are AWS's answers for the first so many Sources.
	Refusals []fleet.Refusal `json:"refusals,omitempty"`
}

// Open is the entry for an order that has none yet. It refuses one that its consent does not cover.
func (o Order) Open(now time.Time) (Entry, *fleet.Error) {
	if o.Consent.Used >= o.Consent.Limit {
		return Entry{}, fleet.Errorf(fleet.NoCapacity, "No host was allocated %s: the %s allowed for that have been.", o.Why, fleet.Count(o.Consent.Limit, "host"))
	}
	return Entry{Order: o, Asked: now}, nil
}

// Next is the call to make for a purchase, until it is settled. One that got no answer comes again with the same client token (H11).
func (e *Entry) Next() (token string, source Source, due bool) {
	tried := len(e.Refusals)
	switch {
	case e.Host != "", tried == len(e.Sources), tried > 0 && e.Refusals[tried-1].Kind != fleet.SoldOut:
		return "", Source{}, false
	case tried == 0:
		return e.ID, e.Sources[0], true
	}
	return fmt.Sprint(e.ID, "-", tried), e.Sources[tried], true
}
