package statsview_test

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/debuginfo/objfile/objtest"
	"github.com/digate/digate/internal/debuginfo/stats/locstats"
	"github.com/digate/digate/internal/report/statsview"
)

// Clang 16 has no location for locked, and llvm-dwarfdump agrees with the
// figures below: 35 bytes of code, id covered throughout.
const source = `_Bool try_lock(int id);
void work(int id);
_Bool run_job(int id) __asm__("run\033[2Jjob");
_Bool run_job(int id) {
  _Bool locked = try_lock(id);
  work(id);
  work(id);
  return locked;
}
`

func survey(t *testing.T, selection locstats.Selection) statsview.File {
	t.Helper()
	dir := objtest.New(t, map[string]string{"a.c": source})
	dir.Run("clang-16 -O2 -g -c a.c")
	in, err := objfile.Open(dir.Path("a.o"))
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	report, err := locstats.Survey(in, selection)
	if err != nil {
		t.Fatal(err)
	}
	return statsview.File{Path: "a.o", Selection: selection, Report: report}
}

func text(t *testing.T, f statsview.File, colored bool) string {
	t.Helper()
	var out strings.Builder
	if err := statsview.Text(&out, f, colored); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestText(t *testing.T) {
	for name, c := range map[string]struct {
		selection      locstats.Selection
		want, unwanted []string
	}{
		"all": {locstats.Selection{Top: 5}, []string{
			"a.o: 2 variables cover 50.0% of their scope bytes (",
			"  0%          1   50.0%  " + strings.Repeat("█", 40) + "\n  (0%,10%)    0    0.0%\n",
			"1 emitted, 0 inlined copies",
			`35    50.0%  run\x1b[2Jjob (a.c:4)`,
			`35     0.0%  locked in run\x1b[2Jjob (a.c:5)`,
		}, []string{"\x1b", "id in"}},
		"parameters":      {locstats.Selection{NoLocals: true, Top: 5}, []string{"1 parameters cover 100.0%"}, []string{"Worst"}},
		"locals":          {locstats.Selection{NoParams: true}, []string{"1 locals cover 0.0%"}, []string{"Worst"}},
		"no entry values": {locstats.Selection{NoEntryValues: true, Top: 5}, []string{"  100%        0 ", "id in"}, nil},
		"match":           {locstats.Selection{Top: 5, Match: regexp.MustCompile("^id$")}, []string{"0   100.0%  id in"}, []string{"locked", "Worst functions"}},
		"no match":        {locstats.Selection{Top: 5, Match: regexp.MustCompile("absent")}, []string{`No function or variable matches "absent"`}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			got := text(t, survey(t, c.selection), false)
			for _, want := range c.want {
				if !strings.Contains(got, want) {
					t.Errorf("no %q in:\n%s", want, got)
				}
			}
			for _, unwanted := range c.unwanted {
				if strings.Contains(got, unwanted) {
					t.Errorf("%q in:\n%s", unwanted, got)
				}
			}
		})
	}
}

func TestColourAddsOnlyStyles(t *testing.T) {
	f := survey(t, locstats.Selection{Top: 5})
	plain, colored := text(t, f, false), text(t, f, true)
	if colored == plain || regexp.MustCompile("\x1b\\[\\d+m").ReplaceAllString(colored, "") != plain {
		t.Errorf("got %q", colored)
	}
}

func TestJSON(t *testing.T) {
	var out bytes.Buffer
	if err := statsview.JSON(&out, []statsview.File{survey(t, locstats.Selection{Top: 1})}); err != nil {
		t.Fatal(err)
	}
	var document struct {
		Files []struct {
			Metrics        map[string]float64
			Buckets        []struct{ Variables int }
			WorstVariables []locstats.Row `json:"worst_variables"`
		}
	}
	if err := json.Unmarshal(out.Bytes(), &document); err != nil {
		t.Fatal(err)
	}
	f := document.Files[0]
	if f.Metrics["coverage.percent"] != 50 || f.Metrics["coverage.scope_bytes"] != 70 || len(f.Buckets) != 12 || f.Buckets[11].Variables != 1 {
		t.Errorf("got %s", out.Bytes())
	}
	want := []locstats.Row{{Function: "run\x1b[2Jjob", Variable: "locked", File: "a.c", Line: 5, ScopeBytes: 35}}
	if diff := cmp.Diff(want, f.WorstVariables); diff != "" {
		t.Error(diff)
	}
}
