package coverage_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/debuginfo/objfile/objtest"
	"github.com/digate/digate/internal/debuginfo/stats/llvmstats"
	"github.com/digate/digate/internal/measure/coverage"
)

// samples makes a folder that holds the programs in testdata.
func samples(t testing.TB) objtest.Dir {
	t.Helper()
	dir := objtest.New(t, nil)
	if err := os.CopyFS(dir.Root, os.DirFS("testdata/samples")); err != nil {
		t.Fatal(err)
	}
	return dir
}

// build is a shell script that makes the file "out", or the one it names.
type build struct{ name, script, output string }

func matrix() (builds []build) {
	add := func(name, script string) { builds = append(builds, build{name, script, "out"}) }
	const (
		sources = " first.c second.c "
		// Both C++ units have the same templates, of which a linker keeps one.
		cxx = "$CC -c templates.cpp -o t1.o; $CC -DENTRY=again -c templates.cpp -o t2.o; $CC -c" + sources + "; "
		all = " first.o t1.o second.o t2.o "
	)
	program := func(compiler, link string) string {
		return fmt.Sprintf("CC='%s -O2 -g -fno-exceptions'; %s $CC %s %s -o out", compiler, cxx, link, all)
	}
	for _, compiler := range []string{"clang-14", "clang-16", "clang-19", "clang-22", "gcc"} {
		add(compiler+"/object", compiler+" -O2 -g -c first.c -o out")
		add(compiler+"/c++", compiler+" -O2 -g -c templates.cpp -o out")
		add(compiler+"/program", program(compiler, ""))
	}
	for compiler, flags := range map[string][]string{
		"clang-22": {"-gdwarf-2", "-gdwarf-4", "-gdwarf64", "-O0", "-gz=zstd", "-gsplit-dwarf", "-gsplit-dwarf -gdwarf-4", "-gsplit-dwarf=single",
			"-ffunction-sections -fdata-sections", "-fdebug-types-section", "-fbasic-block-sections=all", "-gline-tables-only"},
		"gcc": {"-gdwarf-2", "-gdwarf-3", "-gdwarf-4", "-gdwarf64", "-O0", "-gz=zlib", "-gsplit-dwarf -gdwarf-4",
			"-ffunction-sections -fdata-sections", "-fdebug-types-section", "-g3"},
	} {
		for _, flag := range flags {
			link := ""
			if compiler != "gcc" {
				link = "-fuse-ld=lld"
			}
			add(compiler+"/object "+flag, compiler+" -O2 -g "+flag+" -c first.c -o out")
			add(compiler+"/program "+flag, strings.Replace(program(compiler, link), "-O2 -g", "-O2 -g "+flag, 1))
		}
	}
	for _, target := range []string{
		"i386-linux-gnu", "aarch64-linux-gnu", "aarch64_be-linux-gnu", "armv7-linux-gnueabihf", "thumbv7m-none-eabi", "armebv7-none-eabi",
		"riscv32-none-elf", "riscv64-linux-gnu", "powerpc-linux-gnu", "powerpc64-linux-gnu", "powerpc64le-linux-gnu", "s390x-linux-gnu",
		"mips-linux-gnu", "mips64el-linux-gnuabi64", "loongarch64-linux-gnu", "sparcv9-linux-gnu", "amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib",
		"x86_64-apple-macos11", "arm64-apple-macos15", "i386-apple-macos10.12", "x86_64-w64-mingw32", "i686-w64-mingw32", "aarch64-w64-mingw32",
		"x86_64-pc-windows-msvc -gdwarf", "wasm32-unknown-unknown", "wasm64-unknown-unknown",
	} {
		add(target+"/c", "clang-22 -O2 -g -c first.c -o out --target="+target)
		add(target+"/c++", "clang-22 -O2 -g -c templates.cpp -o out -ffunction-sections --target="+target)
	}
	add("riscv64/clang-14", "clang-14 -O2 -g -c first.c -o out --target=riscv64-linux-gnu")
	add("riscv64/dwarf-4", "clang-19 -O2 -gdwarf-4 -c first.c -o out --target=riscv64-linux-gnu")
	for _, target := range []string{"aarch64-linux-gnu", "riscv64-linux-gnu", "powerpc64le-linux-gnu", "s390x-linux-gnu"} {
		add(target+"/program", program("clang-22 --target="+target, "-fuse-ld=lld -nostdlib -static -Wl,-e,main"))
	}
	objects := func(compiler string) string { return "CC='" + compiler + " -O2 -g -fno-exceptions'; " + cxx }
	macOS := func(arch string) string {
		return objects("clang-22 -fno-stack-protector --target="+arch+"-apple-macos11") + "ld64.lld-22 -arch " + arch + " -platform_version macos 11 11" + all + "-o app; dsymutil-22 app"
	}
	add("wasm/program", objects("clang-22 --target=wasm32")+"wasm-ld-22 --no-entry --export=dispatch --export=second"+all+"-o out")
	add("pe/program", objects("clang-22 --target=x86_64-pc-windows-msvc -gdwarf")+"lld-link-22 /debug:dwarf /entry:main /subsystem:console /nodefaultlib"+all+"/out:out")
	add("universal", "for a in x86_64 arm64; do clang-22 -O2 -g -c first.c --target=$a-apple-macos11 -o $a.o; done; llvm-lipo-22 -create x86_64.o arm64.o -output out")
	add("archive/gnu", objects("gcc")+"mv t2.o a_member_with_a_long_name.o; gcc -c second.c -o plain.o; ar rc out *.o")
	add("archive/thin", objects("clang-19")+"ar rcT out"+all)
	add("archive/bsd", objects("clang-22 --target=arm64-apple-macos11")+"llvm-ar-22 --format=darwin rc out"+all)
	add("partial link", objects("gcc")+"ld -r"+all+"-o out")
	add("gc-sections/bfd", program("gcc -ffunction-sections", "-Wl,--gc-sections"))
	add("gc-sections/lld", program("clang-19 -ffunction-sections -gdwarf-4", "-fuse-ld=lld -Wl,--gc-sections"))
	add("lto/full", program("clang-22 -flto", "-fuse-ld=lld -rdynamic"))
	add("lto/thin", program("clang-22 -flto=thin", "-fuse-ld=lld -rdynamic"))
	add("lto/gcc", program("gcc -flto", "-rdynamic"))
	add("dwp/5", program("clang-22 -gsplit-dwarf", "-fuse-ld=lld")+"; llvm-dwp-22 -e out -o out.dwp; rm *.dwo")
	add("dwp/4", program("clang-19 -gsplit-dwarf -gdwarf-4", "")+"; llvm-dwp-22 -e out -o out.dwp; rm *.dwo")
	add("split/gcc 5", program("gcc -gsplit-dwarf", ""))
	add("debug file", program("gcc", "")+"; objcopy --only-keep-debug out")
	add("dwz", program("gcc", "")+"; dwz out")
	add("dwz/multifile", program("gcc", "")+"; cp out twin; dwz -m common.debug out twin")
	add("rustc", "rustc -O -g --crate-type=lib --emit=obj program.rs -o out")
	add("go", `printf 'package main\nfunc main() { println("hello") }' > main.go; go build -o out main.go`)
	return append(builds, build{"dSYM/arm64", macOS("arm64"), "app.dSYM"}, build{"dSYM/x86_64", macOS("x86_64"), "app.dSYM"})
}

func llvmFormat(t testing.TB, path string) string {
	t.Helper()
	in, err := objfile.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	var text bytes.Buffer
	if err := llvmstats.Write(&text, in); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func checkAgainstLLVM(t *testing.T, dir objtest.Dir, path string) {
	t.Helper()
	// It exits with 1 on some of GCC's relocations, after printing everything.
	want, got := strings.Split(dir.Run("llvm-dwarfdump-22 --statistics "+path+" || [ $? = 1 ]"), "\n"), strings.Split(llvmFormat(t, path), "\n")
	if len(got) != len(want) {
		t.Errorf("got %d lines, want %d", len(got), len(want))
	}
	for index := range min(len(got), len(want)) {
		if got[index] != want[index] {
			t.Fatalf("line %d:\n got %s\nwant %s", index+1, got[index], want[index])
		}
	}
}

// TestMatrix checks every kind of input against llvm-dwarfdump, to the byte,
// and that the gate's own measure of it is sound.
func TestMatrix(t *testing.T) {
	t.Parallel()
	for _, b := range matrix() {
		t.Run(b.name, func(t *testing.T) {
			t.Parallel()
			dir := samples(t)
			dir.Run(b.script)
			path := filepath.Join(dir.Root, b.output)
			checkAgainstLLVM(t, dir, path)

			metrics, _, err := coverage.Read(path)
			if err != nil {
				t.Fatal(err)
			}
			wanted := []string{"coverage.functions", "lines.rows", "coverage.covered_bytes", "stops.available"}
			if strings.Contains(b.name, "line-tables-only") {
				wanted = wanted[:2]
			}
			for _, name := range wanted {
				if metrics[name] == 0 {
					t.Errorf("%s is 0", name)
				}
			}
			if metrics["coverage.covered_bytes"] > metrics["coverage.scope_bytes"] || metrics["stops.available"] > metrics["stops.pairs"] {
				t.Errorf("more is covered than there is: %v", metrics)
			}
			if difference := coverage.Compare(read(t, path), read(t, path)); len(difference.Findings)+len(difference.Gains) > 0 {
				t.Errorf("the file differs from itself: %+v", difference)
			}
		})
	}
}
