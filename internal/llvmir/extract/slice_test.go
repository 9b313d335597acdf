package extract_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/llvmir/extract"
	"github.com/digate/digate/internal/testkit"
)

// awkwardSource has aliases, comdats, exceptions, label addresses, unnamed globals, quoted names
// and constructors of globals.
const awkwardSource = `
struct Base { Base(); virtual ~Base(); virtual int f() { return 1; } int n; };
Base::Base() : n(0) {}
Base::~Base() {}
Base global;
template <typename T> T twice(T x) { static T calls; calls++; return x + x; }
int risky(int);
int guarded(int x) { try { return twice(risky(x)); } catch (...) { return Base().f(); } }
int jump(int i) { static void *where[] = {&&a, &&b}; goto *where[i]; a: return 1; b: return 2; }
int odd(int) asm("odd name;!1");
int odd(int x) { for (int i = 0; i < x; i++) risky(i); return x; }
static int hidden(int x) { return odd(x) + 1; }
int (*pointer)(int) = hidden;
const char *text() { return "@not #a !0 reference; comdat"; }
int checked(int a, int b) { return hidden(a / b); }
`

func parseModule(t *testing.T, text string) *llvmir.Module {
	t.Helper()
	module, err := llvmir.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return module
}

func TestEverySliceIsValidIR(t *testing.T) {
	for _, version := range []int{14, 19, 22} {
		t.Run(fmt.Sprint(version), func(t *testing.T) {
			t.Parallel()
			opt := fmt.Sprint("opt-", version)
			module := parseModule(t, testkit.RunFilter(t, awkwardSource, fmt.Sprint("clang-", version), "-xc++", "-", "-O2", "-g",
				"-fsanitize=integer-divide-by-zero", "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o", "-"))
			if module.Global("odd name;!1") == nil || len(module.AllFunctions()) < 12 {
				t.Fatalf("got the functions %q", module.AllFunctions().Names())
			}
			optimized := parseModule(t, testkit.RunFilter(t, extract.StripDebugInfo(module), opt, "-S", "-passes=sroa"))
			for index, function := range module.DefinedFunctions() {
				roles := map[*llvmir.Global]extract.Role{}
				for _, use := range module.Uses(function) {
					if use.Global.HasBody() {
						roles[use.Global] = extract.Borrowed
					}
				}
				roles[function] = extract.Exported
				slice, keepsDebugInfo := extract.Slice(module, roles), index%2 == 0
				if !keepsDebugInfo {
					slice = extract.StripDebugInfo(parseModule(t, extract.Source{Module: module, Optimized: optimized}.Slice(roles)))
				}
				reprinted := parseModule(t, testkit.RunFilter(t, slice, opt, "-S"))
				diff := cmp.Diff(module.View(function.Name).Code(llvmir.Dataflow), reprinted.View(function.Name).Code(llvmir.Dataflow))
				if diff != "" || reprinted.HasDebugInfo() != keepsDebugInfo || module.Function(function.Name).Body().OpaqueCount > 0 {
					t.Errorf("%s changed or is opaque: %s", function.Name, diff)
				}
			}
		})
	}
}

func TestStripDebugInfoKeepsLinesAndOtherMetadata(t *testing.T) {
	stripped := extract.StripDebugInfo(parseModule(t, `define void @f(i32 %a) !dbg !1 {
    #dbg_value(i32 %a, !2, !DIExpression(), !3)
  br label %loop, !dbg !3, !llvm.loop !4
}
!llvm.dbg.cu = !{!0}
!1 = distinct !DISubprogram(name: "f")
!3 = !DILocation(line: 1, scope: !1)
!4 = distinct !{!3, !4, !3, !"text"}
`))
	const expected = "define void @f(i32 %a) {\n\n  br label %loop, !llvm.loop !4\n}\n\n\n\n!4 = distinct !{!4, !\"text\"}\n"
	if diff := cmp.Diff(expected, stripped); diff != "" {
		t.Error(diff)
	}
}
