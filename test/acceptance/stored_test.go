package acceptance_test

import (
	"context"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/macwarden/macwarden/internal/cli"
	"github.com/macwarden/macwarden/internal/sim"
	"github.com/macwarden/macwarden/internal/store"
)

var record = flag.String("record", "", "add the records that this version stores to testdata/stored, under this name")

// interrupted are operations that are killed where they hold the most, and run again.
var interrupted = map[string]string{
	"relaunch": "name: stored\n" + twoImages + `hosts: [{id: h-0a00000000000000a}]
instances: [{id: ` + mac + `, host: h-0a00000000000000a, image: ` + oldImage + `, rootGiB: 300, dataVolumes: 1, elasticIp: true, userData: "EXAMPLE=1"}]
steps: [{at: 0m, run: relaunch ` + mac + ` --image ` + newImage + `}, {at: 30m, outside: kill}, {at: 40m, run: "ops resume {operation}"}]
expect: {status: succeeded, launched: 1}`,
	"refresh": "name: stored\n" + twoImages + `groups: [{name: ci, image: ` + oldImage + `, size: 2, rootGiB: 300, autoAllocate: true}]
steps: [{at: 0m, run: refresh ci --image ` + newImage + `}, {at: 30m, outside: kill}, {at: 40m, run: "ops resume {operation}"}]
expect: {status: succeeded, launched: 2}`,
}

type storedItem struct {
	Kind store.Kind      `json:"kind"`
	Key  string          `json:"key"`
	Body json.RawMessage `json:"body"`
}

// archivist is the product, with something done to its state before a resume.
type archivist struct {
	cli.Product
	before func(ctx context.Context, state *store.Memory, args []string)
}

func (a archivist) Command(ctx context.Context, process sim.Process, args []string) int {
	if args[0] == "ops" {
		a.before(ctx, process.State, args)
	}
	return a.Product.Command(ctx, process, args)
}

// takeAll empties a state folder.
func takeAll(ctx context.Context, state *store.Memory) (items []storedItem) {
	for _, kind := range []store.Kind{"operation", "lock", "latest", "claim", "loan"} {
		listed, _ := state.List(ctx, kind) // Memory does not fail.
		for _, item := range listed {
			items = append(items, storedItem{kind, item.Key, item.Body})
			_ = state.Delete(ctx, kind, item.Key, item.Revision)
		}
	}
	return items
}

// Files in testdata/stored are never changed: each is what some version left
// behind, and every later one has to finish the work from there.
func TestWhatAnEarlierVersionStoredIsResumed(t *testing.T) {
	t.Parallel()
	for kind, text := range interrupted {
		if *record != "" {
			options := cli.SimOptions(1)
			options.Product = archivist{before: func(ctx context.Context, state *store.Memory, _ []string) {
				encoded, _ := json.MarshalIndent(takeAll(ctx, state), "", " ")
				if err := os.WriteFile(filepath.Join("testdata", "stored", kind+"-"+*record+".json"), append(encoded, '\n'), 0o644); err != nil {
					t.Error(err)
				}
			}}
			run(t, parse(t, text), options)
		}
		paths, _ := filepath.Glob(filepath.Join("testdata", "stored", kind+"-*.json"))
		if len(paths) == 0 {
			t.Fatalf("no stored %s", kind)
		}
		for _, path := range paths {
			resumeFrom(t, path, text)
		}
	}
}

func resumeFrom(t *testing.T, path, text string) {
	var items []storedItem
	file, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(file, &items)
	}
	if err != nil {
		t.Fatal(err)
	}
	options := cli.SimOptions(1)
	options.Product = archivist{before: func(ctx context.Context, state *store.Memory, args []string) {
		takeAll(ctx, state)
		for _, item := range items {
			// The account's tags have the id that this run drew.
			rename := strings.NewReplacer(items[0].Key, args[2])
			if _, err := state.Put(ctx, store.Item{Kind: item.Kind, Key: rename.Replace(item.Key), Body: []byte(rename.Replace(string(item.Body)))}); err != nil {
				t.Error(err)
			}
		}
	}}
	play(t, parse(t, text), options)
}
