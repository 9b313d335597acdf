//go:build slow

package test

import (
	"strings"
	"testing"

	"github.com/digate/digate/finding"
)

// goToolchainConfig builds only the compiler, and borrows the other tools.
const goToolchainConfig = `version: 1
build:
  run: |
    installed=$(go env GOROOT)
    mkdir -p bin pkg
    cp "$installed/bin/go" bin/
    cp -rL "$installed/pkg/tool" "$installed/pkg/include" pkg/
    chmod -R u+w bin pkg
    export GOROOT=$PWD GOTOOLCHAIN=local GOFLAGS=
    bin/go build -trimpath -buildvcs=false -pgo=off -gcflags='cmd/...=-N -l' -o bin/compile cmd/compile
    mv bin/compile "$(bin/go env GOTOOLDIR)/compile"
  cc: bin/go
corpus:
  - files: [corpus/main.go]
`

func TestSlowGoToolchainThatBreaksLocationLists(t *testing.T) {
	w := newWorkspace(t, ".digate.yml", goToolchainConfig, "corpus/main.go", goProgram, ".gitignore", "/bin\n/pkg\n")
	const git = "git -c user.name=test -c user.email=test@example.invalid "
	w.shell(`tar -C "$(go env GOROOT)" -ch --mode=u+w --exclude=testdata --exclude='*_test.go' VERSION go.env src | tar -x
		git init -q -b main; git add -A; ` + git + `commit -qm 'Import Go'; git checkout -qb change`)

	const path, sound = "src/cmd/compile/internal/dwarfgen/dwarf.go", "if len(list) != 0 {"
	source := w.read(path)
	if strings.Count(source, sound) != 1 {
		t.Fatalf("%s no longer has one %q to break", path, sound)
	}
	w.write(path, strings.Replace(source, sound, "if len(list) != 0 && n.Class != ir.PAUTO {", 1))
	w.shell(git + "commit -qam 'Give location lists only to parameters'")

	// Both compilers give the same version, which is all that Go's own cache goes by.
	result := w.result(1, "check")
	lost := w.finding(result, finding.Finding{Rule: "variable-lost", Level: finding.Fail, Function: "main.scale", Variable: "total"})
	if !lost.SameCode {
		t.Errorf("the change leaves the code as it is, but the finding is %+v", lost)
	}
	for _, f := range result.Findings {
		if f.Function == "main.scale" && f.Variable == "factor" {
			t.Errorf("a parameter keeps its location, but is reported: %+v", f)
		}
	}
	delta := w.delta(result, "coverage.percent", "")
	t.Logf("%d variables worse, %d better; coverage %.2f%% to %.2f%%", result.Balance.Worse, result.Better, *delta.Base, *delta.Head)
}
