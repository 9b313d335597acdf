package test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/digate/digate/baseline"
	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/testkit"
)

// lacksAny reports whether a measurement that the first release stored was not compared.
func lacksAny(result gate.Result) bool {
	stored := strings.Fields("compiles coverage passes verify codegen nodebug remarks counters")
	return slices.ContainsFunc(result.Gaps, func(gap gate.Gap) bool { return slices.Contains(stored, gap.Measurement) })
}

// Each stored file is "digate measure --compiler clang-19 loops.c" as one format
// version wrote it.
func TestStoredSnapshotsStillServeAsBase(t *testing.T) {
	w := newWorkspace(t, "loops.c", loops)
	stored, err := filepath.Glob(testkit.Path("testdata", "formats", "*.snapshot"))
	if err != nil || len(stored) == 0 {
		t.Fatal("no stored snapshots", err)
	}
	w.digate(0, "measure", "--compiler", testkit.Planted(t, "kill:last:scale:sample"), "-o", "head.snapshot", "loops.c")
	for _, path := range stored {
		result := w.result(1, "diff", path, "head.snapshot")
		w.finding(result, finding.Finding{Rule: "variable-lost", Function: "scale", Variable: "sample"})
		if lacksAny(result) || *w.delta(result, "passes.missing_locations", "sroa").Base == 0 {
			t.Errorf("%s does not open whole: %+v", path, result.Gaps)
		}
	}
}

// The files below were written by format version 1 from the case licm-address-split:
// a snapshot and a store of clang 22, and a check of clang 19 against it.

// expectWhole checks that all of some stored JSON is still there once it has been
// read and written again. Fields may have been added.
func expectWhole(t *testing.T, where string, stored, again any) {
	t.Helper()
	switch stored := stored.(type) {
	case map[string]any:
		fields, _ := again.(map[string]any)
		for key, value := range stored {
			expectWhole(t, where+"."+key, value, fields[key])
		}
	case []any:
		items, _ := again.([]any)
		if len(items) != len(stored) {
			t.Fatalf("%s has %d items, want %d", where, len(items), len(stored))
		}
		for i := range stored {
			expectWhole(t, fmt.Sprint(where, ".", i), stored[i], items[i])
		}
	default:
		if stored != again {
			t.Errorf("%s is %v, want %v", where, again, stored)
		}
	}
}

func expectSameJSON(t *testing.T, path string, again []byte) {
	t.Helper()
	var before, after any
	text, err := os.ReadFile(path)
	if err := errors.Join(err, json.Unmarshal(text, &before), json.Unmarshal(again, &after)); err != nil {
		t.Fatal(err)
	}
	expectWhole(t, filepath.Base(path), before, after)
}

// expectServesAsBase compares a stored snapshot of clang 22 with clang 19, which
// decodes the detail of every measurement.
func expectServesAsBase(w workspace, path string, measure ...string) {
	w.Helper()
	w.digate(0, append([]string{"measure", "--compiler", "clang-19", "-o", "head.snapshot"}, measure...)...)
	result := w.result(1, "diff", path, "head.snapshot")
	w.finding(result, finding.Finding{Rule: "variable-lost", Function: "emit_shifted", Variable: "cursor"})
	if lacksAny(result) || *w.delta(result, "passes.missing_locations", "sroa").Base != 22 || *w.delta(result, "stops.available", "").Base != 17 {
		w.Errorf("%s does not open whole: %+v", path, result.Gaps)
	}
}

func TestTheFirstSnapshotOpensWhole(t *testing.T) {
	w, c := loadCase(t, "licm-address-split")
	expectServesAsBase(w, testkit.Path("testdata", "formats", "v1.licm.digate"), c.Input)
}

// openPinnedStore opens a store that has one record, pinned as "release". It also returns the
// path of that record's file.
func openPinnedStore(t *testing.T, dir string) (*baseline.Store, []baseline.Record, []string) {
	t.Helper()
	store, err := baseline.OpenFolder(t.Context(), dir, ".")
	if err != nil {
		t.Fatal(err)
	}
	records, err := store.Records(t.Context(), store.Entries())
	paths, _ := filepath.Glob(filepath.Join(dir, "v1/*/metrics/*/*/*.json"))
	if err != nil || len(records) != 1 || len(paths) != 1 || store.Pins()["release"] != records[0].Commit {
		t.Fatalf("records %+v, pins %v: %v, %v", records, store.Pins(), err, store.Unreadable())
	}
	return store, records, paths
}

func TestTheFirstStoreOpensWhole(t *testing.T) {
	dir := testkit.Path("testdata", "formats", "v1.baselines")
	store, records, paths := openPinnedStore(t, dir)
	again, marshalErr := json.Marshal(records[0])
	stored, snapshotErr := store.Snapshot(t.Context(), records[0])
	if err := errors.Join(marshalErr, snapshotErr); err != nil {
		t.Fatal(err)
	}
	expectSameJSON(t, paths[0], again)

	// The same corpus must still be filed in the same series.
	w, _ := loadCase(t, "licm-address-split")
	w.write("base.snapshot", string(stored))
	w.write("c.yml", "version: 1\ncorpus: [{name: loops, files: input.c}]")
	expectServesAsBase(w, "base.snapshot", "-c", "c.yml")
	w.contains(w.digate(0, "baseline", "--store", dir, "list"), records[0].Summary.Manifest.Target, "Pinned as release")
}

func TestTheFirstResultOpensWhole(t *testing.T) {
	w, path := newWorkspace(t, "c.yml", "version: 1"), testkit.Path("testdata", "formats", "v1.result.json")
	expectSameJSON(t, path, []byte(w.digate(1, "report", path, "--format", "json")))
	w.contains(w.digate(0, "explain", "--result", path), "cursor", "only head's loses it", "DW_OP_plus")
	judgedAgain := w.result(1, "report", path, "--config", "c.yml")
	w.finding(judgedAgain, finding.Finding{Level: finding.Fail, Variable: "cursor", Pass: "licm"})
}

func TestEveryMeasurementReadsWhatItWrites(t *testing.T) {
	w := newWorkspace(t, "a.c", fmt.Sprintf(program, `struct { int n; } s = {answer}; printf("%d", s.n)`), "test/widen.ll", widenTest, "test/sink.ll", sinkTest,
		"c.yml", "version: 1\ncorpus: [{files: a.c, execute: true}, {lit: test}]")
	w.digate(0, "measure", "-c", "c.yml", "--compiler", "clang-22", "-o", "base.snapshot")
	w.digate(0, "measure", "-c", "c.yml", "--compiler", "clang-22 -fno-omit-frame-pointer -mllvm -enable-misched=false", "-o", "head.snapshot")
	if result := w.result(0, "diff", "base.snapshot", "head.snapshot"); result.Changed == 0 || result.Values.Checked == 0 {
		t.Errorf("%d units changed, and %d values were checked", result.Changed, result.Values.Checked)
	}
}
