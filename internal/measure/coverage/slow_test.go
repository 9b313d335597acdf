//go:build slow

package coverage_test

import (
	"testing"

	"github.com/digate/digate/internal/debuginfo/objfile/objtest"
)

func TestSlowRealInputsMatchLLVM(t *testing.T) {
	const googleTest = "-I/usr/src/googletest/googletest -I/usr/src/googletest/googletest/include /usr/src/googletest/googletest/src/gtest-all.cc"
	for name, script := range map[string]string{
		"Duktape, clang":    "clang-19 -O2 -g -c /usr/share/duktape/duktape.c -o out",
		"Duktape, GCC":      "gcc -O2 -g -c /usr/share/duktape/duktape.c -o out",
		"GoogleTest, clang": "clang-22 -O2 -g -c -o out " + googleTest,
		"GoogleTest, GCC":   "gcc -O2 -g -c -o out " + googleTest,
		"Python":            "ln -s /usr/bin/python3-dbg out",
		"libstdc++":         "ln -s /usr/lib/*/debug/libstdc++.so.6 out",
		"libstdc++fs.a":     "ln -s /usr/lib/*/debug/libstdc++fs.a out",
		"libc":              `ln -s /usr/lib/debug/.build-id/$(readelf -n "$(gcc -print-file-name=libc.so.6)" | sed -n 's|.*Build ID: \(..\)|\1/|p').debug out`,
		"Go's compiler":     "go build -o out cmd/compile",
		"Rust's library":    `echo 'fn main() { println!("{:?}", std::env::args()); }' | rustc -O -g - -o out`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := objtest.New(t, nil)
			dir.Run(script)
			checkAgainstLLVM(t, dir, dir.Path("out"))
			if got := counts(t, dir, "stops.", "out"); got["stops.available"] == 0 || got["stops.available"] > got["stops.pairs"] {
				t.Errorf("got %v", got)
			}
		})
	}
}
