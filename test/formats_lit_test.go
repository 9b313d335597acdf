package test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/command"
	"github.com/digate/digate/internal/measure/callsites"
	"github.com/digate/digate/internal/measure/compiles"
	"github.com/digate/digate/internal/measure/coverage"
	"github.com/digate/digate/internal/measure/executed"
	"github.com/digate/digate/internal/measure/inlining"
	"github.com/digate/digate/internal/measure/littest"
	"github.com/digate/digate/internal/measure/nodebug"
	"github.com/digate/digate/internal/measure/passloss"
	"github.com/digate/digate/internal/measure/samecode"
	"github.com/digate/digate/internal/measure/types"
	"github.com/digate/digate/internal/measure/unlocated"
	"github.com/digate/digate/internal/measure/validity"
	"github.com/digate/digate/internal/measure/wrong"
	"github.com/digate/digate/internal/report"
	"github.com/digate/digate/internal/testkit"
	"github.com/digate/digate/snapshot"
)

// The files testdata/formats/v1.lit.* are of a corpus with one executed program and one lit
// test, which runs opt and llc. Base is clang 22. Head salvages an addition with the wrong
// constant, so that the variable late has a wrong value.
func getLitFormatPath(name string) string {
	return testkit.Path("testdata", "formats", "v1.lit."+name)
}

// reencodeDetail decodes the detail of m as a T, and encodes it again.
func reencodeDetail[T any](m snapshot.Measurement) ([]byte, error) {
	detail, err := snapshot.DetailOf[T](m)
	if err != nil {
		return nil, err
	}
	return json.Marshal(detail)
}

// detailCodecs has reencodeDetail for each measurement that stores a detail, by name.
var detailCodecs = map[string]func(snapshot.Measurement) ([]byte, error){
	"callsites": reencodeDetail[callsites.Detail],
	"codegen":   reencodeDetail[samecode.Detail],
	"compiles":  reencodeDetail[compiles.Detail],
	"coverage":  reencodeDetail[coverage.Detail],
	"execution": reencodeDetail[executed.Detail],
	"lit":       reencodeDetail[littest.Outcome],
	"lit-dwarf": reencodeDetail[littest.DWARF],
	"lit-ir":    reencodeDetail[littest.Audits],
	"nodebug":   reencodeDetail[nodebug.Detail],
	"passes":    reencodeDetail[passloss.Table],
	"remarks":   reencodeDetail[inlining.Detail],
	"types":     reencodeDetail[types.Detail],
	"unlocated": reencodeDetail[unlocated.Detail],
	"values":    reencodeDetail[wrong.Detail],
	"verify":    reencodeDetail[validity.Detail],
}

func TestLitSnapshotKeepsEveryStoredField(t *testing.T) {
	reader, err := snapshot.Open(getLitFormatPath("head.digate"))
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	decoded := map[string]bool{}
	for {
		unit, err := reader.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatal(err)
		}
		for name, m := range unit.Measurements {
			if m.Detail.IsZero() {
				continue
			}
			stored, storedErr := json.Marshal(m.Detail)
			reencoded, codecErr := detailCodecs[name](m)
			var expected, actual any
			if err := errors.Join(storedErr, codecErr, json.Unmarshal(stored, &expected), json.Unmarshal(reencoded, &actual)); err != nil {
				t.Fatalf("%s: %s: %v", unit.Name, name, err)
			}
			expectWhole(t, unit.Name+": "+name, expected, actual)
			decoded[name] = true
		}
	}
	if len(decoded) != len(detailCodecs) {
		t.Errorf("decoded %v, expected %d measurements", decoded, len(detailCodecs))
	}
}

// expectWrongLate checks that the default policy fails evidence for the variable late alone.
func expectWrongLate(t *testing.T, evidence gate.Evidence) {
	t.Helper()
	result := gate.Decide(evidence, gate.Policy{Catalog: command.Catalog()})
	if result.Verdict != gate.Regressed || result.Units != 3 || len(result.Findings) != 1 {
		t.Fatalf("verdict %s on %d units, with the findings %+v", result.Verdict, result.Units, result.Findings)
	}
	if f := result.Findings[0]; f.Rule != wrong.RuleValue || f.Variable != "late" || f.Origin != finding.Introduced {
		t.Errorf("the finding is %+v, expected an introduced wrong value of late", f)
	}
	if slices.ContainsFunc(result.Gaps, func(gap gate.Gap) bool { return gap.Unit != "test/widen.ll:3" }) {
		t.Errorf("gaps are %+v, expected only the run that must fail", result.Gaps)
	}
}

func TestLitStoreServesAsBase(t *testing.T) {
	store, records, paths := openPinnedStore(t, getLitFormatPath("baselines"))
	reencoded, marshalErr := json.Marshal(records[0])
	stored, snapshotErr := store.Snapshot(t.Context(), records[0])
	basePath := filepath.Join(t.TempDir(), "base.digate")
	if err := errors.Join(marshalErr, snapshotErr, os.WriteFile(basePath, stored, 0o600)); err != nil {
		t.Fatal(err)
	}
	expectSameJSON(t, paths[0], reencoded)
	evidence, err := command.Diff(t.Context(), basePath, getLitFormatPath("head.digate"), 1)
	if err != nil {
		t.Fatal(err)
	}
	expectWrongLate(t, evidence)
}

func TestLitResultOpensWholeAndKeepsItsVerdict(t *testing.T) {
	path := getLitFormatPath("result.json")
	stored, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	result, readErr := report.ReadJSON(bytes.NewReader(stored))
	var reencoded bytes.Buffer
	if err := errors.Join(readErr, report.JSON(&reencoded, result)); err != nil {
		t.Fatal(err)
	}
	expectSameJSON(t, path, reencoded.Bytes())
	expectWrongLate(t, result.Evidence)
}
