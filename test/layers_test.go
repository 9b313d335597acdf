package test

import (
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/digate/digate/internal/testkit"
)

// layers lists the packages in the order of docs/architecture.md. A package may import only
// packages on its own line or an earlier one. The longest entry that is a prefix of a path applies.
var layers = []string{
	"sys textutil finding examples debuginfo/span",
	"ci/github ci/actions",
	"debuginfo llvmir corpus/lit",
	"snapshot gate baseline",
	"debuginfo/stats corpus config build command/scaffold",
	"toolchain",
	"measure",
	"triage measure/compare command/bisect",
	"triage/audit",
	"command/project",
	"measure/runner",
	"command/history",
	"command",
	"report",
	"ci/workflow",
	"cmd",
}

func TestImportsGoOneWay(t *testing.T) {
	w := workspace{t, testkit.Path()}
	layer := func(importPath string) int {
		prefix := strings.TrimPrefix(strings.TrimPrefix(importPath, "github.com/digate/digate/"), "internal/")
		for ; prefix != "."; prefix = path.Dir(prefix) {
			if index := slices.IndexFunc(layers, func(line string) bool { return slices.Contains(strings.Fields(line), prefix) }); index >= 0 {
				return index
			}
		}
		t.Fatalf("package %s is in no layer", importPath)
		return 0
	}
	for line := range strings.Lines(w.shell(`go list -deps -f '{{.ImportPath}} {{join .Imports " "}}' ./cmd/digate`)) {
		paths := slices.DeleteFunc(strings.Fields(line), func(path string) bool { return !strings.HasPrefix(path, "github.com/digate/") })
		for _, imported := range paths {
			if layer(imported) > layer(paths[0]) {
				t.Errorf("%s imports %s", paths[0], imported)
			}
		}
	}
}
