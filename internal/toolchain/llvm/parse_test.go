package llvm

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/digate/digate/internal/testkit"
)

const debugifyLog = `Running pass: LICMPass on loop
Running pass: SimplifyCFGPass on f (12 instructions)
WARNING: Instruction with empty DebugLoc in function f --  %a = add i32 %x, 1, !tag !3
WARNING: Missing line 3
WARNING: Missing variable 2
CheckFunctionDebugify [SimplifyCFGPass]: PASS
a plugin's own remark: PASS
CheckModuleDebugify [RequireAnalysisPass<A, B>]: FAIL
`

func TestDebugifyLog(t *testing.T) {
	want := []Loss{
		{Class: "SimplifyCFGPass", Scope: FunctionScope, Function: "f", Instructions: 12, MissingLines: 1, MissingValues: 1, Empty: []EmptyLocation{{"f", "%a = add i32 %x, 1"}}},
		{Class: "RequireAnalysisPass<A, B>", Scope: ModuleScope},
	}
	if diff := cmp.Diff(want, parseDebugifyLog(debugifyLog)); diff != "" {
		t.Error(diff)
	}
}

const nested = "verify,a<x;y>,cgscc(devirt<4>(inline,function<eager-inv>(b,loop-mssa(licm<p>,(anonymous namespace)::Mine<int, long>),c))),d"

func TestFlatten(t *testing.T) {
	var got []string
	for _, pass := range flatten(nested) {
		got = append(got, pass.Name+" "+pass.Alone())
	}
	want := []string{"a a<x;y>", "inline cgscc(inline)", "b function(b)", "licm function(loop-mssa(licm<p>))", "Mine function(loop-mssa(Mine<int, long>))", "c function(c)", "d d"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestStagesRunEveryPassOnceAndInOrder(t *testing.T) {
	choices := flatten("m,function(f,loop(l),loop-mssa(licm)),cgscc(c)")
	rapid.Check(t, func(t *rapid.T) {
		passes := rapid.SliceOf(rapid.SampledFrom(choices)).Draw(t, "passes")
		stages, tail := planStages(passes, rapid.Bool().Draw(t, "large"))
		var text []string
		for _, s := range stages {
			text = append(text, sequence(s.before))
			for _, checked := range s.checked {
				if text = append(text, sequence(checked)); checked[0].unchecked() && len(checked) > 1 {
					t.Fatalf("%s shares a check", checked[0].Name)
				}
			}
		}
		var run []Pass
		for _, pass := range flatten(joinPipeline(append(text, sequence(tail))...)) {
			if pass != implicitPasses[0] && pass != implicitPasses[1] {
				run = append(run, pass)
			}
		}
		if sequence(run) != sequence(passes) {
			t.Fatalf("ran %s", sequence(run))
		}
	})
}

func TestDumpBanners(t *testing.T) {
	var got []dump
	for d := range dumps("noise\n; *** IR Dump Before InlinerPass on (f) ***\none\n# *** IR Dump After Machine code sinking (machine-sink) ***:\ntwo\n" +
		"*** IR Dump After Expand memcmp() to loads (expand-memcmp) on g ***\nthree") {
		got = append(got, d)
	}
	want := []dump{{pass: "InlinerPass", unit: "(f)", text: "one\n"}, {true, "machine-sink", "Machine code sinking", "", "two\n"},
		{true, "expand-memcmp", "Expand memcmp() to loads", "g", "three"}}
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(dump{})); diff != "" {
		t.Error(diff)
	}
}

func FuzzToolOutput(f *testing.F) {
	testkit.FuzzText(f, func(t *testing.T, text string) {
		var earlier Loss
		for _, loss := range parseDebugifyLog(text) {
			if added := loss.since(earlier); len(added.Empty) > len(loss.Empty) || added.MissingLines < 0 {
				t.Errorf("%+v since %+v", loss, earlier)
			}
			earlier = loss
		}
		for d := range dumps(text) {
			if !strings.Contains(text, d.text) {
				t.Errorf("invented %q", d.text)
			}
		}
		planStages(flatten(text), true)
		compileJob(text)
		mayMark([]byte(text), func(string) bool { return false })
		_, _ = readNoDebug(strings.NewReader(text))
		_, _ = ParseExported(strings.Split(text, ","))
	}, debugifyLog, nested, "*** IR Dump After A (a) on f ***\nx", "A<B, C>,1,2,0.5,nan", ` "clang" "-cc1" "a\"b"`,
		"{\n \"kind\": \"FunctionDecl\",\n \"mangledName\": \"f\",\n     \"kind\": \"NoDebugAttr\"\n", "int __attribute__((nodebug)) f();")
}
