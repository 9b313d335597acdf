package coverage_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/debuginfo/objfile/objtest"
	"github.com/digate/digate/internal/measure/coverage"
)

// damaged optimises a C file, and compiles its IR as it is and after an edit.
func damaged(t *testing.T, source string, edit func(ir string) string) (base, head *coverage.Detail) {
	t.Helper()
	dir := objtest.New(t, map[string]string{"a.c": source})
	ir := dir.Run("clang-19 -O2 -g -S -emit-llvm -Xclang -fexperimental-assignment-tracking=disabled a.c -o -")
	dir.Write("base.ll", []byte(ir))
	if edit(ir) == ir {
		t.Fatalf("the edit changed nothing in:\n%s", ir)
	}
	dir.Write("head.ll", []byte(edit(ir)))
	dir.Run("llc-19 -O2 -filetype=obj base.ll; llc-19 -O2 -filetype=obj head.ll")
	return read(t, dir.Path("base.o")), read(t, dir.Path("head.o"))
}

// replaceLast edits the last match of a pattern.
func replaceLast(pattern, replacement string) func(string) string {
	return func(ir string) string {
		re := regexp.MustCompile(pattern)
		matches := re.FindAllStringIndex(ir, -1)
		if len(matches) == 0 {
			return ir
		}
		start := matches[len(matches)-1][0]
		return ir[:start] + re.ReplaceAllString(ir[start:], replacement)
	}
}

// killLast removes the last record of a variable.
func killLast(name string) func(string) string {
	return func(ir string) string {
		number := regexp.MustCompile(`(!\d+) = !DILocalVariable\(name: "` + name + `"`).FindStringSubmatch(ir)[1]
		return replaceLast(` *#dbg_value\([^,]*, `+number+`, .*\n`, "")(ir)
	}
}

const twoCopies = `int opaque(int);
static inline int twice(int value) {
  int once = opaque(value);
  opaque(0);
  return opaque(once);
}
int small(int x) { return twice(x); }
int large(int x) { return twice(x * x) * opaque(x); }
`

func TestFindings(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		source string
		edit   func(string) string
		want   finding.Finding
		gains  int
	}{
		"one of two inlined copies": {twoCopies, killLast("once"), finding.Finding{
			Rule: "variable-lost", Function: "twice", Symbol: "twice", Variable: "once", File: "a.c", Line: 3, Lines: []int{4, 5},
			Lost: 16, Had: 16, Hosts: []string{"large"}, SameCode: true,
			Message: "once is no longer available at 16 of 16 bytes of unchanged code",
			Summary: "no longer available at 16 of 16 bytes of unchanged code",
		}, 0},
		"every copy": {twoCopies, func(ir string) string { return killLast("once")(killLast("once")(ir)) }, finding.Finding{
			Rule: "variable-lost", Function: "twice", Symbol: "twice", Variable: "once", File: "a.c", Line: 3, Lines: []int{4, 5},
			Lost: 2, Had: 2, Hosts: []string{"small", "large"}, SameCode: true, Message: "once is no longer available on 2 of 2 lines",
			Summary: "no longer available on 2 of 2 lines",
		}, 1},
		"a member of a struct": {`long opaque(long);
struct pair { char tag; long value; };
long use(long x) {
  struct pair p = {(char)x, 7};
  return opaque(p.value + p.tag) + 1;
}`, killLast("p"), finding.Finding{
			Rule: "variable-lost", Function: "use", Symbol: "use", Variable: "p", File: "a.c", Line: 4, Lines: []int{5},
			Lost: 1, Had: 1, Hosts: []string{"use"}, SameCode: true, Message: "p is only partly available on 1 of 1 line",
			Summary: "only partly available on 1 of 1 line",
		}, 1},
		"a global's location": {"int total;\n", replaceLast(`(@total = .*), !dbg !\d+`, "$1"), finding.Finding{
			Rule: "global-lost", Variable: "total", File: "a.c", Line: 1, Lost: 1, Had: 1, Message: "total is no longer available",
			Summary: "no longer available",
		}, 1},
		"a global's entry": {"int kept;\nint total;\n", replaceLast(`name: "total"`, `name: "other"`), finding.Finding{
			Rule: "global-lost", Variable: "total", File: "a.c", Line: 2, Lost: 1, Had: 1, Message: "total is no longer available",
			Summary: "no longer available",
		}, 0},
		"a line": {twoCopies, func(ir string) string { return strings.ReplaceAll(ir, "!DILocation(line: 4,", "!DILocation(line: 0,") }, finding.Finding{
			Rule: "stop-lost", Function: "twice", Symbol: "twice", File: "a.c", Line: 2, Lines: []int{4},
			Lost: 1, Had: 3, Hosts: []string{"small", "large"}, SameCode: true, Message: "a debugger no longer stops on 1 of 3 lines",
		}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			base, head := damaged(t, c.source, c.edit)
			findings := slices.DeleteFunc(coverage.Compare(base, head).Findings, func(f finding.Finding) bool { return f.Rule == coverage.RuleLinesDiffer })
			if diff := cmp.Diff([]finding.Finding{c.want}, findings); diff != "" {
				t.Error(diff)
			}
			if gains := coverage.Compare(head, base).Gains; len(gains) != c.gains {
				t.Errorf("the other way round, got the gains %v, want %d", gains, c.gains)
			}
		})
	}
}

func TestChangedAndInlined(t *testing.T) {
	t.Parallel()
	base, head := damaged(t, twoCopies+"int still(void) { return 1; }\nint gone(void) { return 2; }\n", func(ir string) string {
		return strings.NewReplacer("@gone(", "@fresh(", "ret i32 1,", "ret i32 3,").Replace(killLast("once")(ir))
	})
	// large has lost a variable, and no line.
	if code, lines, _ := coverage.Changed(base, head); !slices.Equal(code, []string{"fresh", "gone", "still"}) || lines != nil {
		t.Errorf("got code %q and lines %q", code, lines)
	}
	before, after := variants(t, "int same(int x) { return x; }\n#ifdef HEAD\n#line 40\n#endif\nint moved(int x) { return -x; }\n", "clang-19 -O2 -g -c")
	if code, lines, _ := coverage.Changed(before, after); code != nil || !slices.Equal(lines, []string{"moved"}) {
		t.Errorf("got code %q and lines %q", code, lines)
	}
	if got := head.Inlined("large"); !slices.Equal(got, []string{"twice"}) || head.Inlined("still") != nil || head.Inlined("absent") != nil {
		t.Errorf("got %q inlined into large", got)
	}
}

// variants compiles a file with -DHEAD and without.
func variants(t *testing.T, source, command string) (base, head *coverage.Detail) {
	t.Helper()
	dir := objtest.New(t, map[string]string{"a.c": source})
	dir.Run(fmt.Sprintf("%s -g a.c -o base; %[1]s -g -DHEAD a.c -o head", command))
	return read(t, dir.Path("base")), read(t, dir.Path("head"))
}

func TestFunctionLost(t *testing.T) {
	t.Parallel()
	base, head := variants(t, `int kept(int x) { return x; }
#ifdef HEAD
__attribute__((nodebug))
#endif
int hidden(int x) { return x * 3; }`, "clang-19 -O2 -c")
	want := []finding.Finding{{
		Rule: "function-lost", Function: "hidden", Symbol: "hidden", File: "a.c", Line: 5,
		Hosts: []string{"hidden"}, SameCode: true, Message: "the function no longer has debug info",
	}}
	if diff := cmp.Diff(want, coverage.Compare(base, head).Findings, cmpopts.IgnoreFields(finding.Finding{}, "Lost", "Had")); diff != "" {
		t.Error(diff)
	}
}

func TestDeletedCodeIsNoLoss(t *testing.T) {
	t.Parallel()
	base, head := variants(t, `int opaque(int);
#ifndef HEAD
int unwanted = 1;
int dead(int x) { static int calls; int y = opaque(x); return opaque(y) + calls++; }
#endif
int kept(int x) { return opaque(x) + 1; }`, "clang-19 -O2 -c")
	if findings := coverage.Compare(base, head).Findings; len(findings) > 0 {
		t.Errorf("got %+v", findings)
	}
}

// Without optimisation nothing is lost, so a finding would mean that the two
// compilers' functions or variables were not matched.
func TestVersionsAreComparable(t *testing.T) {
	t.Parallel()
	dir := samples(t)
	dir.Run("clang-14 -g -c templates.cpp -o 14.o; clang-22 -g -c templates.cpp -o 22.o")
	old, recent := read(t, dir.Path("14.o")), read(t, dir.Path("22.o"))
	difference := coverage.Compare(old, recent)
	if slices.ContainsFunc(difference.Findings, isLoss) || len(difference.Gains) > 0 {
		t.Errorf("got %+v", difference)
	}
	// With every location gone, every variable must be found to be lost.
	had := map[string]bool{}
	for _, f := range old.Functions {
		for _, v := range f.Variables {
			if v.Line != 0 {
				had[fmt.Sprint(v.Name, " ", v.Line)] = true
			}
		}
	}
	for _, b := range recent.Bodies {
		for index := range b.Copies {
			b.Copies[index].Places = nil
		}
	}
	for _, f := range coverage.Compare(old, recent).Findings {
		delete(had, fmt.Sprint(f.Variable, " ", f.Line))
	}
	if len(had) > 0 {
		t.Errorf("not matched: %v", had)
	}
}
