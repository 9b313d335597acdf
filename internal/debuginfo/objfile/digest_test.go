package objfile_test

import (
	"fmt"
	"testing"

	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/debuginfo/objfile/objtest"
)

// With MOVED, everything that subject uses is somewhere else.
const program = `
#define KEEP __attribute__((noinline, used))
#ifdef MOVED
#define FILLER(n) static int filler##n[5] = {1}; \
  KEEP int padding##n(int x) { return filler##n[x]++ + outside("filler" #n, x * 9.75); }
#else
#define FILLER(n)
#endif
#ifndef CALLEE
#define CALLEE first
#endif
#ifndef TEXT
#define TEXT "some text"
#endif
#ifndef COUNTER
#define COUNTER counter
#endif
#ifndef ADDED
#define ADDED 3
#endif
int outside(const char *, double);
FILLER(1)
KEEP static int first(int x) { return outside(0, x) + 1; }
FILLER(2)
KEEP static int second(int x) { return outside(0, x) + 2; }
static volatile int counter = 1, other = 1;
KEEP void touch(void) { counter = other; other = counter; }
FILLER(3)
KEEP int subject(int x) {
  if (COUNTER == 77) return 0;
  COUNTER = 1000;
  return CALLEE(x) + outside(TEXT, x * 1.37) + ADDED;
}
`

func TestDigestFollowsMeaningAndNotPosition(t *testing.T) {
	for _, compiler := range []string{
		"clang-19 -c", "gcc -c", "clang-19 -c -ffunction-sections -fdata-sections", "clang-22 -shared -fPIC -fuse-ld=lld", "gcc -shared -fPIC",
		"clang-22 -c --target=i386-linux-gnu -fno-pic", "clang-22 -c --target=aarch64-linux-gnu -mno-global-merge",
		"clang-22 -c --target=riscv64-linux-gnu -mno-global-merge", "clang-22 -c --target=x86_64-apple-macos11",
		"clang-22 -c --target=arm64-apple-macos11 -mno-global-merge", "clang-22 -c --target=x86_64-w64-mingw32",
	} {
		t.Run(compiler, func(t *testing.T) {
			t.Parallel()
			dir := objtest.New(t, map[string]string{"a.c": program})
			digest := func(flag string) uint64 {
				dir.Run(fmt.Sprintf("%s -O2 %s a.c -o out", compiler, flag))
				digests, err := objfile.FunctionDigests(dir.Path("out"))
				if err != nil || digests["subject"] == 0 {
					t.Fatalf("got %v, %v", digests, err)
				}
				return digests["subject"]
			}
			original := digest("")
			if digest("-DMOVED -g") != original {
				t.Error("moving the function and its targets changes the digest")
			}
			for _, flag := range []string{"-DCALLEE=second", `-DTEXT='"more text"'`, "-DCOUNTER=other", "-DADDED=4"} {
				if digest(flag) == original {
					t.Errorf("%s leaves the digest alone", flag)
				}
			}
		})
	}
}

func TestNames(t *testing.T) {
	for _, c := range [][2]string{
		{objfile.StableName("helper.llvm.123"), "helper"},
		{objfile.StableName("_ZL1fv.__uniq.99.llvm.7"), "_ZL1fv"},
		{objfile.StableName("helper.__uniq.99.cold"), "helper.cold"},
		{objfile.StableName("main.llvm.parse"), "main.llvm.parse"},
		{objfile.Demangle("_ZN5store7Journal6commitEi"), "store::Journal::commit(int)"},
		{objfile.Demangle("_ZN4core3fmt5write17h0123456789abcdefE"), "core::fmt::write"},
		{objfile.Demangle("_Zbroken"), "_Zbroken"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
