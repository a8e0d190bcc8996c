package store_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/macwarden/macwarden/internal/fleet/relaunch"
	"github.com/macwarden/macwarden/internal/store"
)

func TestARecordThatThisVersionWouldMisreadIsRefusedAndLeftAlone(t *testing.T) {
	const head = `{"id":"7f3k2m","status":"running",`
	for body, want := range map[string]string{
		head + `"kind":"park","relaunch":{}}`:                                  "",
		head + `"kind":"clone","relaunch":{}}`:                                 `a later macwarden wrote it, with the kind of operation "clone"`,
		head + `"kind":"park","relaunch":{},"approver":"x"}`:                   `a later macwarden wrote it, with the unknown field "approver"`,
		head + `"kind":"refresh","refresh":{"request":{"laterSetting":true}}}`: `a later macwarden wrote it, with the unknown field "laterSetting"`,
		head + `"kind":"refresh","relaunch":{}}`:                               "is damaged",
		head + `"kind":"park","relaunch":{"request":{"instanceId":7}}}`:        "is damaged",
		`{"id":"another","status":"running","kind":"park","relaunch":{}}`:      "is damaged",
		`null`: "is damaged",
	} {
		backend := store.NewMemory()
		revision, _ := backend.Put(t.Context(), store.Item{Kind: "operation", Key: "7f3k2m", Body: []byte(body)}) // An empty store takes anything.
		op, err := store.New(backend).Operation(t.Context(), "7f3k2m")
		if _, isRelaunch := op.(*relaunch.Operation); isRelaunch != (want == "") || want != "" && !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %T and %v", body, op, err)
		}
		if gone, _ := store.New(backend).Gone(t.Context(), "7f3k2m"); gone || store.IsDamaged(err) != (want == "is damaged") {
			t.Errorf("%s: it counts as gone (%t) or as damaged: %v", body, gone, err)
		}
		if item, _ := backend.Get(t.Context(), "operation", "7f3k2m"); item.Revision != revision {
			t.Errorf("%s was written over", body)
		}
	}
}
