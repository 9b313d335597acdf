package coverage_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/digate/digate/internal/debuginfo/objfile/objtest"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/measure/coverage"
	"github.com/digate/digate/internal/toolchain"
	"github.com/digate/digate/snapshot"
)

// counts measures files, and sums the metrics that start with a prefix.
func counts(t *testing.T, dir objtest.Dir, prefix string, names ...string) snapshot.Metrics {
	t.Helper()
	sum := snapshot.Metrics{}
	for _, name := range names {
		metrics, _, err := coverage.Read(dir.Path(name))
		if err != nil {
			t.Fatal(err)
		}
		sum.AddAll(metrics)
	}
	maps.DeleteFunc(sum, func(name string, _ float64) bool { return !strings.HasPrefix(name, prefix) })
	if len(sum) == 0 {
		t.Fatalf("no metric starts with %q", prefix)
	}
	return sum
}

func TestEncodingChangesNothing(t *testing.T) {
	t.Parallel()
	const (
		gcc   = "gcc -O2 -g first.c second.c "
		clang = "clang-22 -O2 -g -fuse-ld=lld first.c second.c "
		riscv = "clang-22 --target=riscv64-linux-gnu -O2 -g -c first.c "
	)
	for name, c := range map[string]struct{ plain, encoded string }{
		"DWARF 4":     {clang, clang + "-gdwarf-4 -o out"},
		"DWARF64":     {gcc, gcc + "-gdwarf64 -o out"},
		"zlib":        {gcc, gcc + "-gz=zlib -o out"},
		".zdebug":     {gcc, gcc + "-gz=zlib-gnu -o out"},
		"zstd":        {clang, clang + "-gz=zstd -o out"},
		"dwo":         {clang, clang + "-gsplit-dwarf -o out"},
		"moved dwo":   {clang, "mkdir old; cp *.[ch] old; cd old; " + clang + "-gsplit-dwarf -o out; mv out *.dwo ..; cd ..; rm -r old"},
		"GNU dwo":     {clang, clang + "-gsplit-dwarf -gdwarf-4 -o out"},
		"dwp":         {clang, clang + "-gsplit-dwarf -o out; llvm-dwp-22 -e out -o out.dwp; rm *.dwo"},
		"debug link":  {gcc, gcc + "-o out; objcopy --only-keep-debug out out.debug; strip out; objcopy --add-gnu-debuglink=out.debug out"},
		"dwz":         {gcc, gcc + "-o out; cp out twin; dwz -m common.debug out twin"},
		"dwz 5":       {gcc, gcc + "-o out; cp out twin; dwz -5 -m common.debug out twin"},
		"sections":    {"clang-19 -O2 -g -c first.c ", "clang-19 -O2 -g -c first.c -ffunction-sections -fdata-sections -o out"},
		"RISC-V ULEB": {riscv + "-gdwarf-4 ", riscv + "-o out"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := samples(t)
			dir.Run(c.plain + "-o plain; " + c.encoded)
			for _, prefix := range []string{"coverage.", "stops.", "lines.rows"} {
				if diff := cmp.Diff(counts(t, dir, prefix, "plain"), counts(t, dir, prefix, "out")); diff != "" {
					t.Error(diff)
				}
			}
			plain, encoded := read(t, dir.Path("plain")), read(t, dir.Path("out"))
			if diff := cmp.Diff(plain.Functions, encoded.Functions); diff != "" {
				t.Error(diff)
			}
			if difference := coverage.Compare(plain, encoded); len(difference.Findings)+len(difference.Gains) > 0 {
				t.Errorf("got %+v", difference)
			}
		})
	}
}

// llvm-dwarfdump drops the unlocated variables of all but the first unit.
func TestProgramIsTheSumOfItsObjects(t *testing.T) {
	t.Parallel()
	dir := samples(t)
	dir.Run("clang-19 -O2 -g -c first.c second.c; clang-19 first.o second.o -o one; clang-19 second.o first.o -o other; ar rc both.a first.o second.o")
	want := counts(t, dir, "coverage.", "first.o", "second.o")
	if counts(t, dir, "coverage.", "first.o")["coverage.bucket.0"] == 0 || counts(t, dir, "coverage.", "second.o")["coverage.bucket.0"] == 0 {
		t.Fatal("both units need a variable at 0%")
	}
	for _, name := range []string{"one", "other", "both.a"} {
		if diff := cmp.Diff(want, counts(t, dir, "coverage.", name)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestDiscardedFunctionsDoNotCount(t *testing.T) {
	t.Parallel()
	for _, compiler := range []string{"gcc", "gcc -gdwarf-4", "clang-22 -fuse-ld=lld", "clang-22 -fuse-ld=lld -gdwarf-4"} {
		t.Run(compiler, func(t *testing.T) {
			t.Parallel()
			const inline = "__attribute__((noinline)) inline int shared(int x) { return x * 3; }\n"
			dir := objtest.New(t, map[string]string{
				"a.cpp": inline + "int b(int);\nint unused(int x) { return x + 1; }\nint main(int n, char **) { return b(shared(n)); }",
				"b.cpp": inline + "int b(int x) { return shared(x) + 2; }",
			})
			dir.Run(compiler + " -O1 -g -ffunction-sections -Wl,--gc-sections a.cpp b.cpp -o out")
			if got := counts(t, dir, "coverage.", "out"); got["coverage.functions"] != 3 || got["coverage.variables"] != 4 {
				t.Errorf("got %v functions and %v variables, want main, b and one shared, with 4", got["coverage.functions"], got["coverage.variables"])
			}
		})
	}
}

func TestUnreadableInput(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		script, want string
		noDebugInfo  bool
	}{
		"no -g":         {"gcc -c first.c -o out", "no DWARF debug info: compile with -g", true},
		"only data":     {"echo 'int x;' | gcc -xc -c - -o out", "no DWARF debug info", true},
		"archive":       {"gcc -c first.c; ar rc out first.o", "out(first.o): no DWARF debug info", true},
		"CodeView":      {"clang-22 --target=x86_64-pc-windows-msvc -g -gcodeview -c first.c -o out", "CodeView only", true},
		"bare dwo":      {"gcc -g -gsplit-dwarf -c first.c; mv first.dwo out", "one half of split DWARF", true},
		"no debug file": {"gcc -g first.c second.c -o out; cp out gone; strip out; objcopy --add-gnu-debuglink=gone out; rm gone", "debug file gone is missing", true},
		"no dwo":        {"gcc -g -gsplit-dwarf -c first.c -o out; rm *.dwo", "out.dwo is missing", false},
		"stale dwo":     {"gcc -g -gsplit-dwarf -c first.c -o out; gcc -g -gsplit-dwarf -c second.c; mv second.dwo out.dwo", "out.dwo is from another build", false},
		"no dwz file":   {"gcc -g first.c second.c -o out; cp out twin; dwz -m common out twin; rm common", "dwz file common is missing", false},
		"source":        {"cp first.c out", "not an ELF, Mach-O, COFF or WebAssembly file", false},
		"empty file":    {": > out", "not an ELF", false},
		"bitcode":       {"clang-19 -g -flto -c first.c -o out", "LLVM bitcode", false},
		"folder":        {"mkdir out", "not a regular file", false},
		"cut short":     {"gcc -g -c first.c; head -c 3000 first.o > out", "does not fit in the file", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := samples(t)
			dir.Run(c.script)
			_, _, err := coverage.Read(dir.Path("out"))
			if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), dir.Path("out")) {
				t.Fatalf("got %v, want the path and %q", err, c.want)
			}
			if errors.Is(err, coverage.ErrNoDebugInfo) != c.noDebugInfo {
				t.Errorf("%v matches ErrNoDebugInfo: %t", err, !c.noDebugInfo)
			}
		})
	}
}

func TestEmptyUnitMeasuresAsEmpty(t *testing.T) {
	t.Parallel()
	for _, compiler := range []string{"gcc", "clang-14", "clang-22", "clang-22 --target=arm64-apple-macos11", "clang-22 --target=x86_64-w64-mingw32", "clang-22 --target=wasm32"} {
		dir := objtest.New(t, map[string]string{"a.c": "extern int nothing;"})
		dir.Run(compiler + " -O2 -g -c a.c -o a.o")
		if got := counts(t, dir, "coverage.", "a.o"); got["coverage.variables"] != 0 || len(read(t, dir.Path("a.o")).Bodies) > 0 {
			t.Errorf("%s: got %v", compiler, got)
		}
	}
}

// The unit is large enough to be divided between processors.
func TestSameAnswerEveryTime(t *testing.T) {
	const source = "#define STB_IMAGE_IMPLEMENTATION\n#include <stb/stb_image.h>\n#include <stb/stb_truetype.h>\n"
	dir := objtest.New(t, map[string]string{"a.c": "#define STB_TRUETYPE_IMPLEMENTATION\n" + source})
	dir.Run("mkdir elsewhere; cp a.c elsewhere; gcc -O1 -g -c a.c & (cd elsewhere; gcc -O1 -g -c a.c); wait")
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var first string
	for processors, name := range map[int]string{1: "a.o", 2: "elsewhere/a.o", 7: "a.o"} {
		runtime.GOMAXPROCS(processors)
		checkAgainstLLVM(t, dir, dir.Path(name))
		text, err := json.Marshal(struct {
			Metrics [3]snapshot.Metrics
			Detail  *coverage.Detail
		}{[3]snapshot.Metrics{counts(t, dir, "coverage.", name), counts(t, dir, "stops.", name), counts(t, dir, "lines.", name)}, read(t, dir.Path(name))})
		if err != nil {
			t.Fatal(err)
		}
		if first == "" {
			first = string(text)
		} else if string(text) != first {
			t.Errorf("%s differs with %d processors", name, processors)
		}
	}
}

func TestCompilerHeadersDoNotSayWhereItIsInstalled(t *testing.T) {
	t.Parallel()
	dir := objtest.New(t, map[string]string{"a.c": "#include <emmintrin.h>\n__m128i add(__m128i x) { return _mm_add_epi32(x, x); }"})
	dir.Run("gcc -O2 -g -c a.c -o gcc.o")
	files := read(t, dir.Path("gcc.o")).Files
	if len(files) != 3 || files[1] != "a.c" || !strings.HasPrefix(files[2], "lib/gcc/") {
		t.Errorf("got %q", files)
	}
}

// Identities are hashed, and names like these defeat a weak hash.
func TestSimilarVariablesStayApart(t *testing.T) {
	t.Parallel()
	const count = 1000
	var source strings.Builder
	source.WriteString("void f(void) {\n")
	for index := range count {
		fmt.Fprintf(&source, "{ volatile int tv%d = 0; }\n", index%10)
	}
	dir := objtest.New(t, map[string]string{"a.c": source.String() + "}"})
	dir.Run("gcc -g -c a.c")
	if got := len(read(t, dir.Path("a.o")).Functions[0].Variables); got != count {
		t.Errorf("got %d variables, want %d", got, count)
	}
}

func TestMeasurement(t *testing.T) {
	t.Parallel()
	dir := samples(t)
	dir.Run("clang-19 -O2 -g -c first.c; clang-19 -c second.c")
	take := func(name string) (snapshot.Metrics, snapshot.Detail, error) {
		return coverage.Measurement.Collect(t.Context(), measure.Job{Outputs: toolchain.CompileOutputs{Object: dir.Path(name)}})
	}
	metrics, _, err := take("first.o")
	if err != nil {
		t.Fatal(err)
	}
	for _, declared := range coverage.Measurement.Metrics {
		if _, given := metrics[declared.Name]; given == declared.Percent() || declared.Percent() && metrics[declared.Per] == 0 {
			t.Errorf("%s is declared, but cannot be had", declared.Name)
		}
	}
	if _, _, err := take("second.o"); !errors.Is(err, coverage.ErrNoDebugInfo) {
		t.Errorf("got %v", err)
	}
}

func loadStored(t testing.TB, edit *strings.Replacer) (*coverage.Detail, error) {
	t.Helper()
	text, err := os.ReadFile("testdata/version1.json")
	if err != nil {
		t.Fatal(err)
	}
	detail := new(coverage.Detail)
	if err := json.Unmarshal([]byte(edit.Replace(string(text))), detail); err != nil {
		return nil, err
	}
	return detail, detail.Validate()
}

// The file must never be regenerated: it stands for the snapshots users keep.
func TestVersion1StillOpens(t *testing.T) {
	base, err := loadStored(t, strings.NewReplacer())
	if err != nil {
		t.Fatal(err)
	}
	head, err := loadStored(t, strings.NewReplacer(`[4, 20, 0]`, `[4, 9, 0, 9, 20, 1]`, `"debug": "2"`, `"debug": "3"`))
	if err != nil {
		t.Fatal(err)
	}
	const want = "size is available only as an entry value on 1 of 2 lines"
	if findings := coverage.Compare(base, head).Findings; len(findings) != 1 || findings[0].Message != want || findings[0].Function != "grow(int)" {
		t.Errorf("got %+v, want %q", findings, want)
	}
}

func TestDamagedDetailIsRefused(t *testing.T) {
	for _, c := range []struct{ old, damaged, want string }{
		{`"version": 1`, `"version": 2`, "version 2"},
		{`"f": 0`, `"f": 1`, "function 1 is out of range"},
		{`"v": 1`, `"v": 2`, "variable 2 is out of range"},
		{`"file": 1`, `"file": 2`, "file is out of range"},
		{`[4, 20, 0]`, `[4, 21, 0]`, "spans"},
		{`[4, 20, 0]`, `[4, 20, 0, 5, 6, 0]`, "spans"},
		{`[4, 20, 0]`, `[4, 20]`, "groups of 3"},
		{`[4, 1, 2, 9, 1, 3]`, `[9, 1, 2, 4, 1, 3]`, "stops"},
	} {
		if _, err := loadStored(t, strings.NewReplacer(c.old, c.damaged)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.damaged, err, c.want)
		}
	}
}
