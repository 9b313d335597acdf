package coverage_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/debuginfo/objfile/objtest"
	"github.com/digate/digate/internal/measure/coverage"
)

// read measures a file, and checks that its detail survives being stored.
func read(t *testing.T, path string) *coverage.Detail {
	t.Helper()
	_, detail, err := coverage.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	stored, err := json.Marshal(detail)
	if err != nil {
		t.Fatal(err)
	}
	loaded := new(coverage.Detail)
	if err := json.Unmarshal(stored, loaded); err != nil {
		t.Fatal(err)
	}
	if err := loaded.Validate(); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(detail, loaded, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("the detail changed in JSON:\n%s", diff)
	}
	return loaded
}

func isLoss(f finding.Finding) bool {
	return f.Rule == coverage.RuleVariableLost || f.Rule == coverage.RuleGlobalLost || f.SameCode && !f.Unobservable && f.Rule != coverage.RuleEntryValueOnly
}

func TestCases(t *testing.T) {
	paths, err := filepath.Glob("../../../testdata/cases/*/case.json")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, path := range paths {
		var c struct {
			Kind, Input, Function, Variable string
			Good, Bad                       int
			Flags                           []string
		}
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if err := json.Unmarshal(text, &c); err != nil {
			t.Fatal(err)
		}
		if !slices.Contains([]string{"dwarf", "hidden", "noise"}, c.Kind) {
			continue
		}
		t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) {
			t.Parallel()
			source, err := os.ReadFile(filepath.Join(filepath.Dir(path), c.Input))
			if err != nil {
				t.Fatal(err)
			}
			dir := objtest.New(t, map[string]string{c.Input: string(source)})
			dir.Run(fmt.Sprintf("clang-%d -c %[3]s %[4]s -o base.o; clang-%[2]d -c %[3]s %[4]s -o head.o", c.Good, c.Bad, strings.Join(c.Flags, " "), c.Input))
			findings := coverage.Compare(read(t, dir.Path("base.o")), read(t, dir.Path("head.o"))).Findings
			t.Logf("%+v", findings)
			if c.Kind == "noise" {
				if slices.ContainsFunc(findings, isLoss) {
					t.Error("a harmless change has a loss")
				}
			} else if !slices.ContainsFunc(findings, func(f finding.Finding) bool {
				return isLoss(f) && f.Variable == c.Variable && strings.Contains(f.Function, c.Function) && f.File == c.Input && len(f.Hosts) > 0
			}) {
				t.Errorf("no loss of %s in %s", c.Variable, c.Function)
			}
		})
	}
}
