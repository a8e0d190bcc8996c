package store

import (
	"crypto/rand"
	"fmt"
)

// newRevision is random, not counted, so that it cannot repeat after a delete
// and so that a writer can recognise its own write.
func newRevision() string { return rand.Text() }

func checkFormat(format int) error {
	switch {
	case format > FormatVersion:
		return fmt.Errorf("a later macwarden wrote it in format %d, and this one reads up to format %d; upgrade macwarden", format, FormatVersion)
	case format < 1:
		return fmt.Errorf("it is damaged: its format version is %d", format)
	default:
		return nil
	}
}
