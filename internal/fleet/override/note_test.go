package override_test

import (
	"testing"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/override"
)

func FuzzReadNote(f *testing.F) {
	owners, lowered := fleet.Size{Min: 2, Desired: 6, Max: 8}, fleet.Size{Min: 2, Desired: 5, Max: 8}
	written := fleet.EncodeTags(fleet.TagOverrides, override.Note{Operation: "t7j2redkfm", Size: owners, Least: lowered, Most: lowered})
	f.Add(written[fleet.TagOverrides+"1"], written[fleet.TagOverrides+"2"])
	f.Add(`{"size":`, `null}`)
	f.Fuzz(func(t *testing.T, first, second string) {
		group := fleet.Group{Size: lowered, Tags: fleet.Tags{fleet.TagOverrides + "1": first, fleet.TagOverrides + "2": second}}
		if note, err := override.ReadNote(group); (note == nil) == (err == nil) {
			t.Fatalf("want a note or an error, got %v and %v", note, err)
		}
		if size := override.OwnersSize(group); size.Min < 0 || size.Min > size.Desired || size.Desired > size.Max {
			t.Errorf("Auto Scaling would refuse the size %v", size)
		}
	})
}
