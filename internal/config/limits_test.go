package config

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/testkit"
	"github.com/digate/digate/snapshot"
)

func judge(config Config) gate.Result {
	totals := snapshot.Totals{"": {"covered": 1, "scope": 2, "dropped@licm": 1}}
	return gate.Decide(gate.Evidence{
		Units: 1, Base: gate.Side{Totals: totals}, Head: gate.Side{Totals: totals},
		Findings: []finding.Finding{{Rule: "variable-lost", Function: strings.Repeat("a", 60), Variable: "x"}},
	}, Pair{Head: config, Catalog: catalog}.Policy(time.Time{}))
}

func TestWhatCouldRunForEverIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"metrics: {m: 'let a = 1..9999; count(a, count(a, # > 0) > 0)'}":        "2:14: m: an expression has only metrics",
		`metrics: {m: 'len(repeat("x", 99999))'}`:                               "2:14: m: an expression has only metrics",
		"corpus: [{files: '" + strings.Repeat("{a,a}", 40) + "'}]":              "1024 combinations",
		"thresholds:\n" + strings.Repeat("  - {metric: scope, min: 1}\n", 1001): "1003:5: there are more than 1000 thresholds",
		"build: &b {<<: [*b, *b]}":                                              "too large once its aliases are expanded",
	} {
		if _, err := Parse("c.yml", []byte("version: 1\n"+text), catalog); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %s", text, err, want)
		}
	}
}

func TestSharedOperandsAndAlternativesAreNotRetried(t *testing.T) {
	text := "version: 1\nwaivers: [{reason: r, function: '" + strings.Repeat("{a,a}", 50) + "b'}]\nmetrics:\n  m0: covered\n  n0: covered\n"
	for i := range 45 {
		text += fmt.Sprintf("  m%d: m%d + n%[2]d\n  n%[1]d: max(m%[2]d, 0) + n%[2]d\n", i+1, i)
	}
	config, err := Parse("c.yml", []byte(text), catalog)
	if err != nil {
		t.Fatal(err)
	}
	for _, delta := range judge(config).Deltas {
		if delta.Metric == "n45" && *delta.Head == 1<<45 {
			return
		}
	}
	t.Error("n45 is not 2 to the 45th")
}

func FuzzParse(f *testing.F) {
	testkit.FuzzText(f, func(t *testing.T, text string) {
		config, err := Parse("c.yml", []byte(text), catalog)
		if err == nil {
			judge(config)
		} else if faults, _ := errors.AsType[Faults](err); len(faults) == 0 || faults[0].File != "c.yml" {
			t.Errorf("the error does not name the file: %v", err)
		}
	}, complete, "version: 1\ncorpus:\n  - &a {files: a.c}\n  - {<<: *a, name: b}\n  - *a\n")
}
