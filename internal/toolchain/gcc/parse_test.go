package gcc

import (
	"maps"
	"strings"
	"testing"

	"github.com/digate/digate/internal/testkit"
)

// diamond gives x a value on both paths to line 9, and y on only one. z rests on
// a temporary that is gone.
const diamond = `;; Function f (f, funcdef_no=0, decl_uid=1, cgraph_uid=1, symbol_order=0)
intD.6 fD.1 (intD.6 pD.2)
{
;;   basic block 2, loop depth 0
;;    pred:       ENTRY
  [dir/a.c:2:3] # DEBUG BEGIN_STMT
  [dir/a.c:2:7] # DEBUG xD.3 => 0
  [dir/a.c:3:7] # DEBUG yD.4 => 0
  # DEBUG D#1 => NULL
  [dir/a.c:4:7] # DEBUG zD.5 => D#1 + 1
  [dir/a.c:5:3] if (p_1(D) > 0)
;;    succ:       3
;;                4
;;   basic block 3, loop depth 0
;;    pred:       2
  # DEBUG yD.4 => NULL
;;    succ:       4
;;   basic block 4, loop depth 0
;;    pred:       2
;;                3
  [dir/a.c:9:3] # DEBUG BEGIN_STMT
  [dir/a.c:9:3] return 0;
}
`

func sight(t *testing.T, dump, variable string) sighting {
	t.Helper()
	var seen sighting
	w := newWatcher(Watch{Variable: variable, File: "a.c", Line: 9, First: 1, Last: 10})
	if err := readDump(strings.NewReader(dump), func(b *body) { w.look(b, &seen) }); err != nil {
		t.Fatal(err)
	}
	return seen
}

func TestAValueMustReachAStopOnEveryPath(t *testing.T) {
	for variable, want := range map[string]bool{"p": true, "x": true, "y": false, "z": false} {
		if seen := sight(t, diamond, variable); seen.kept() != want || seen.lost() == want {
			t.Errorf("%s: %+v, want kept: %t", variable, seen, want)
		}
	}
}

func FuzzDump(f *testing.F) {
	testkit.FuzzText(f, func(t *testing.T, dump string) {
		if seen := sight(t, dump, "x"); len(seen.Kept) > len(seen.Present) {
			t.Errorf("kept where it is not present: %+v", seen)
		}
		for _, p := range readPasses(dump) {
			if strings.Contains(p.name, " ") {
				t.Errorf("%q cannot be part of a flag", p.name)
			}
		}
		for name := range readStatistics(dump) {
			if strings.ContainsAny(name, ` "@`) {
				t.Errorf("%q cannot name a metric", name)
			}
		}
	}, diamond,
		";; Function f (f, funcdef_no=0\n;; basic block 2\n(note 1 2 3 (var_location xD.3 (nil)) NOTE_INSN_VAR_LOCATION)\n(note 1 2 3 a.c:9 NOTE_INSN_BEGIN_STMT)\n")
}

func TestStatisticsAreSummedOverFunctionsAndRuns(t *testing.T) {
	got := readStatistics(`39 ccp "Constants propagated" "f" 2
107 ccp "Constants propagated" "operator"" _km" 3
44 fre "RPO num values == 4" "f" 1
262 rtl pre "two-insn combine" "g" 7
`)
	if want := map[string]int64{"enabled": 1, "ccp.constants_propagated": 5, "rtl_pre.two_insn_combine": 7}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
