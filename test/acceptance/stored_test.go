package acceptance_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/macwarden/macwarden/internal/cli"
	"github.com/macwarden/macwarden/internal/provider/providertest"
	"github.com/macwarden/macwarden/internal/sim"
	"github.com/macwarden/macwarden/internal/sim/scenario"
	"github.com/macwarden/macwarden/internal/store"
)

var record = flag.String("record", "", "add the records that this version stores to testdata/stored, under this name, which has no hyphen")

type storedItem struct {
	Kind    store.Kind      `json:"kind"`
	Key     string          `json:"key"`
	Expires time.Time       `json:"expires,omitzero"`
	Body    json.RawMessage `json:"body"`
}

// itemTypes gives the type of each kind of item that the store has a table for.
func itemTypes() map[store.Kind]reflect.Type {
	types := map[store.Kind]reflect.Type{}
	for _, table := range reflect.ValueOf(*store.New(nil)).Fields() {
		if get, isTable := table.Type().MethodByName("Update"); isTable {
			value, _ := get.Type.Out(0).FieldByName("Value")
			types[store.Kind(table.FieldByName("kind").String())] = value.Type
		}
	}
	return types
}

// archivist is the product, with something done to its store at the hand-over.
type archivist struct {
	sim.Product
	deployed bool
	visit    func(ctx context.Context, backend store.Backend)
}

func (a archivist) Command(ctx context.Context, process sim.Process, args []string) int {
	switch {
	case args[0] != handOver:
	case a.deployed:
		a.visit(ctx, store.NewDynamo(dynamodb.NewFromConfig(process.AWS), "macwarden-records", process.Clock))
	default:
		a.visit(ctx, process.State)
	}
	return a.Product.Command(ctx, process, args)
}

func playWithArchivist(t *testing.T, text string, seed uint64, visit func(context.Context, store.Backend) error) {
	t.Helper()
	s, options, outcome := parse(t, text), cli.SimOptions(seed), errors.New("the hand-over never came")
	options.Quick = true
	if options.Product = (workstation{files: upgradeFiles}); strings.Contains(text, "terraform ") {
		options.Product = providertest.New()
	}
	options.Product = archivist{Product: options.Product, deployed: s.Engine == scenario.AWS, visit: func(ctx context.Context, backend store.Backend) { outcome = visit(ctx, backend) }}
	play(t, s, options)
	if outcome != nil {
		t.Fatal(outcome)
	}
}

func listAll(ctx context.Context, backend store.Backend) (items []storedItem, err error) {
	for _, kind := range slices.Sorted(maps.Keys(itemTypes())) {
		listed, err := backend.List(ctx, kind)
		if err != nil {
			return nil, err
		}
		for _, item := range listed {
			items = append(items, storedItem{kind, item.Key, item.Expires, item.Body})
		}
	}
	return items, nil
}

func readStored(t *testing.T, path string) (items []storedItem) {
	t.Helper()
	file, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(file, &items)
	}
	if err != nil {
		t.Fatal(err)
	}
	return items
}

func storedFiles() []string {
	paths, _ := filepath.Glob(filepath.Join("testdata", "stored", "*.json")) // The pattern is valid.
	return paths
}

func upgradeOf(path string) string {
	name := filepath.Base(path)
	return name[:strings.LastIndex(name, "-")]
}

// Files in testdata/stored are never changed: each is what some version left
// behind, and every later one has to finish the work from there.
func TestWhatAnEarlierVersionStoredIsResumed(t *testing.T) {
	t.Parallel()
	for name, text := range upgrades() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if *record != "" {
				recordTo(t, filepath.Join("testdata", "stored", name+"-"+*record+".json"), text)
			}
			paths := slices.DeleteFunc(storedFiles(), func(path string) bool { return upgradeOf(path) != name })
			if len(paths) == 0 {
				t.Fatalf("no version has stored %s", name)
			}
			for _, path := range paths {
				stored := readStored(t, path)
				// Another seed than the recording's draws other ids.
				playWithArchivist(t, text, 2, func(ctx context.Context, backend store.Backend) error { return restore(ctx, backend, stored) })
			}
		})
	}
}

func recordTo(t *testing.T, path, text string) {
	playWithArchivist(t, text, 1, func(ctx context.Context, backend store.Backend) error {
		items, err := listAll(ctx, backend)
		if err != nil {
			return err
		}
		lines := make([][]byte, len(items))
		for i, item := range items {
			lines[i], _ = json.Marshal(item) // It was JSON.
		}
		return os.WriteFile(path, fmt.Appendf(nil, "[\n%s\n]\n", bytes.Join(lines, []byte(",\n"))), 0o644)
	})
}

// restore leaves only the stored items in the store, under the ids that this run drew.
func restore(ctx context.Context, backend store.Backend, stored []storedItem) error {
	present, err := listAll(ctx, backend)
	if err != nil {
		return err
	}
	rename, err := renamer(stored, present)
	if err != nil {
		return err
	}
	wanted := map[string]bool{}
	for _, item := range stored {
		item.Key, item.Body = rename.Replace(item.Key), []byte(rename.Replace(string(item.Body)))
		wanted[string(item.Kind)+"/"+item.Key] = true
		if err := overwrite(ctx, backend, item); err != nil {
			return err
		}
	}
	for _, item := range present {
		if item.Body = nil; !wanted[string(item.Kind)+"/"+item.Key] {
			err = errors.Join(err, overwrite(ctx, backend, item))
		}
	}
	return err
}

// overwrite stores an item, or deletes one that has no body, whatever the stack writes meanwhile.
func overwrite(ctx context.Context, backend store.Backend, item storedItem) error {
	for {
		present, err := backend.Get(ctx, item.Kind, item.Key)
		switch {
		case err != nil && !errors.Is(err, store.ErrNotFound):
		case item.Body == nil:
			err = backend.Delete(ctx, item.Kind, item.Key, present.Revision)
		default:
			_, err = backend.Put(ctx, store.Item{Kind: item.Kind, Key: item.Key, Revision: present.Revision, Body: item.Body, Expires: item.Expires})
		}
		if !errors.Is(err, store.ErrConflict) {
			return err
		}
	}
}

// leaves gives each value in a JSON document by its path.
func leaves(body json.RawMessage) map[string]string {
	var object map[string]json.RawMessage
	var list []json.RawMessage
	if json.Unmarshal(body, &list) == nil {
		object = map[string]json.RawMessage{}
		for i, value := range list {
			object[fmt.Sprint(i)] = value
		}
	} else if json.Unmarshal(body, &object) != nil {
		return map[string]string{"": strings.Trim(string(body), `"`)}
	}
	found := map[string]string{}
	for name, value := range object {
		for path, leaf := range leaves(value) {
			found["/"+name+path] = leaf
		}
	}
	return found
}

// drawn matches the ids that the simulator makes up.
var drawn = regexp.MustCompile(`^([a-z-]+-0[0-9a-f]{16}|[0-9a-f-]{36})$`)

// renamer maps the ids of a recorded run to this one's. Records of the same
// work are paired, and then the ids at the same place in both.
func renamer(stored, present []storedItem) (*strings.Replacer, error) {
	names := map[string]string{}
	pair := func(old, now map[string]string, always ...string) {
		for _, path := range slices.Sorted(maps.Keys(old)) {
			isID := drawn.MatchString(old[path]) && drawn.MatchString(now[path]) && !strings.HasPrefix(path, "/log/")
			if (isID || slices.Contains(always, path)) && now[path] != "" && names[old[path]] == "" {
				names[old[path]] = now[path]
			}
		}
	}
	before, after := recordsInOrder(stored), recordsInOrder(present)
	if len(before) != len(after) {
		return nil, fmt.Errorf("%d operations were stored, and this run has %d by the same time", len(before), len(after))
	}
	for i := range before {
		pair(before[i], after[i], "/id", "/execution")
	}
	for _, old := range stored {
		for _, now := range present {
			if old.Kind == "waiter" && now.Kind == old.Kind && now.Key == names[old.Key] {
				pair(leaves(old.Body), leaves(now.Body), "/token")
			}
		}
	}
	var pairs []string
	// An execution's name begins with its operation's id, and has to be tried first.
	for _, old := range slices.Backward(slices.Sorted(maps.Keys(names))) {
		pairs = append(pairs, old, names[old])
	}
	return strings.NewReplacer(pairs...), nil
}

func recordsInOrder(items []storedItem) (records []map[string]string) {
	for _, item := range items {
		if item.Kind == "operation" {
			records = append(records, leaves(item.Body))
		}
	}
	slices.SortFunc(records, func(a, b map[string]string) int { return strings.Compare(a["/started"], b["/started"]) })
	return records
}

// A field that was renamed or dropped would be lost in silence at the next write.
func TestNothingThatAnEarlierVersionStoredIsForgotten(t *testing.T) {
	t.Parallel()
	types := itemTypes()
	for _, path := range storedFiles() {
		for _, item := range readStored(t, path) {
			if types[item.Kind] == nil {
				t.Fatalf("%s: the store has no table for %s", path, item.Kind)
			}
			value := reflect.New(types[item.Kind]).Interface()
			if err := json.Unmarshal(item.Body, value); err != nil {
				t.Fatalf("%s: %s %s: %v", path, item.Kind, item.Key, err)
			}
			again, _ := json.Marshal(value) // It was JSON.
			kept := leaves(again)
			for field, was := range leaves(item.Body) {
				if kept[field] != was {
					t.Errorf("%s: %s %s: %s was %q and is now %q", path, item.Kind, item.Key, field, was, kept[field])
				}
			}
		}
	}
}

func TestEveryKindOfOperationAndItemIsStored(t *testing.T) {
	t.Parallel()
	found, scenarios := map[string]bool{}, upgrades()
	for _, path := range storedFiles() {
		if scenarios[upgradeOf(path)] == "" {
			t.Errorf("no scenario resumes %s", path)
		}
		for _, item := range readStored(t, path) {
			found["item "+string(item.Kind)] = true
			if op := leaves(item.Body); item.Kind == "operation" && op["/status"] == "running" {
				found["Kind "+op["/kind"]], found["Strategy "+op["/relaunch/job/strategy"]], found["hook "+op["/lifecycle/hook"]] = true, true, true
			}
		}
	}
	wanted := []string{"hook macwarden-launch", "hook macwarden-terminate"}
	for kind := range itemTypes() {
		wanted = append(wanted, "item "+string(kind))
	}
	// Go cannot list a type's constants, so they are read from the source.
	for _, path := range []string{"../../internal/fleet/change.go", "../../internal/fleet/operation/kinds.go"} {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, constant := range regexp.MustCompile(`\w+ +(Kind|Strategy) = "(\w+)"`).FindAllStringSubmatch(string(source), -1) {
			wanted = append(wanted, constant[1]+" "+constant[2])
		}
	}
	if !slices.Contains(wanted, "Kind refresh") || !slices.Contains(wanted, "Strategy swap") || !slices.Contains(wanted, "item operation") {
		t.Fatalf("the kinds were not found where they are declared, only %v", wanted)
	}
	for _, kind := range wanted {
		if !found[kind] && kind != "Strategy auto" {
			t.Errorf("testdata/stored has no %s; add a scenario to upgrades, and run it with -record", kind)
		}
	}
}
