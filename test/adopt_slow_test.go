//go:build slow

package test

import (
	"os"
	"strings"
	"testing"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/testkit"
	"github.com/digate/digate/internal/textutil/escape"
)

func TestSlowWhatInitWritesCatchesABugInAPlugin(t *testing.T) {
	source, err := os.ReadFile(testkit.Path("examples", "plugin", "Tidy.cpp"))
	if err != nil {
		t.Fatal(err)
	}
	const cmakeLists = `cmake_minimum_required(VERSION 3.20)
project(tidy C CXX)
find_package(LLVM REQUIRED CONFIG)
set(CMAKE_CXX_STANDARD 17)
add_library(Tidy MODULE lib/Tidy.cpp)
target_include_directories(Tidy PRIVATE ${LLVM_INCLUDE_DIRS})
`
	for name, builder := range map[string][]string{"one file": nil, "cmake": {"CMakeLists.txt", cmakeLists}} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t, append(builder, "lib/Tidy.cpp", string(source))...)
			w.digate(0, "init")
			w.shell("git init -qb main; " + commitAll)
			w.write("lib/Tidy.cpp", strings.Replace(string(source), "if (!isInstructionTriviallyDead", "I.dropDbgRecords();\nif (!isInstructionTriviallyDead", 1))
			w.finding(w.result(1, "check"), finding.Finding{Rule: "variable-lost", Level: finding.Fail, Pass: "tidy"})
		})
	}
}

func TestSlowCompletionInRealShells(t *testing.T) {
	w := newWorkspace(t, "result.json", "")
	setup := "export PATH=$PWD/bin:$PATH HOME=$PWD TERM=dumb; mkdir -p bin; " + escape.Shell([]string{"ln", "-sf", testkit.Binary(t), "bin/digate"}) + "\n"
	w.contains(w.shell(setup+`fish -c 'digate completion fish | source; complete -C "digate rep"; complete -C "digate report res"'`), "report\n", "result.json\n")
	for _, shell := range []string{"bash", "zsh"} {
		// script gives the shell a terminal, and fc shows the line as it was completed.
		typed := `digate repo\tresu\t--form\tsar\t\nfc -l -1 > ` + shell + `.line\nexit\n`
		w.shell(setup + "digate completion " + shell + " > ." + shell + "rc; (sleep 5; printf '" + typed + "') | timeout 60 script -qc '" + shell + " -i' /dev/null")
		w.contains(w.read(shell+".line"), "digate report result.json --format sarif")
	}
}
