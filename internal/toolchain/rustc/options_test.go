package rustc

import (
	"strings"
	"testing"

	"github.com/digate/digate/internal/corpus"
)

func TestDriverAddsOnlyMissingDefaults(t *testing.T) {
	for command, expected := range map[string]string{
		"rustc":                               "rustc -Cdebuginfo=2 -Copt-level=3 --edition=2021 --crate-type=lib",
		"rustc -O1 --edition 2018":            "rustc -Copt-level=1 --edition=2018 -Cdebuginfo=2 --crate-type=lib",
		"rustc --codegen opt_level=s -g":      "rustc -Copt-level=s -Cdebuginfo=2 --edition=2021 --crate-type=lib",
		"rustc --emit asm -C incremental=dir": "rustc -Cdebuginfo=2 -Copt-level=3 --edition=2021 --crate-type=lib",
	} {
		compiler := &Rustc{command: strings.Fields(command)}
		if actual := strings.Join(compiler.driver(corpus.Unit{Dir: t.TempDir(), Source: "lib.rs"}), " "); actual != expected {
			t.Errorf("%s: %q, expected %q", command, actual, expected)
		}
	}
}

func TestFlagsThatSplitObjectAreRefused(t *testing.T) {
	for flag, isRefused := range map[string]bool{
		"-Ccodegen-units=1": false, "-Ccodegen-units=4": true, "-Csplit-debuginfo=off": false, "-Csplit-debuginfo=packed": true, "-Clinker-plugin-lto": true,
	} {
		compiler := &Rustc{command: []string{"rustc"}}
		if err := compiler.check(corpus.Unit{Dir: t.TempDir(), Source: "lib.rs", Flags: []string{flag}}); (err != nil) != isRefused {
			t.Errorf("%s: error %v, expected a refusal: %t", flag, err, isRefused)
		}
	}
}
