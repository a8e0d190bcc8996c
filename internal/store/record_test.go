package store

import (
	"bytes"
	"encoding/json"
	"testing"
)

func FuzzRecord(f *testing.F) {
	for _, part := range []string{`"kind":"wait","wait":{}`, `"kind":"relaunch","relaunch":{}`, `"kind":"refresh","refresh":{"tasks":{"i-1":null}}`, `"kind":"later"`} {
		f.Add([]byte(`{"status":"running",` + part + `}`))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var read, again record
		if json.Unmarshal(data, &read) != nil || read.Operation == nil {
			return
		}
		written, err := json.Marshal(read)
		if err == nil {
			err = json.Unmarshal(written, &again)
		}
		if rewritten, _ := json.Marshal(again); err != nil || !bytes.Equal(written, rewritten) {
			t.Errorf("%s is written as %s, and then as %s (%v)", data, written, rewritten, err)
		}
	})
}
