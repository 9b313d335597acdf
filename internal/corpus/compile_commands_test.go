package corpus

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/digate/digate/internal/sys/git/gittest"
	"github.com/digate/digate/internal/testkit"
)

func FuzzCompileCommands(f *testing.F) {
	root := f.TempDir()
	gittest.Files{"a.c": "", "b.cpp": ""}.Write(f, root)
	testkit.FuzzText(f, func(t *testing.T, text string) {
		if err := os.WriteFile(filepath.Join(root, "db.json"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		units, _ := List(root, "", []Group{{CompileCommands: "db.json"}})
		for i, unit := range units {
			if i > 0 && unit.Name <= units[i-1].Name || slices.Contains(unit.Flags, "-o") {
				t.Fatalf("unit %d is %+v", i, unit)
			}
		}
	}, `[
{"directory": "/w/b", "file": "../a.c", "command": "ccache cc -I x -DN='a b' -o a.o -c ../a.c"},
{"directory": ".", "file": "b.cpp", "arguments": ["c++", "-MF", "b.d", "b.cpp"]}]`)
}

func TestDatabaseWithAMissingSourceIsRefused(t *testing.T) {
	root := t.TempDir()
	gittest.Files{"a.c": "", "db.json": `[{"file": "a.c", "command": "cc -c a.c"}, {"file": "gone.c", "command": "cc -c gone.c"}]`}.Write(t, root)
	if _, err := List(root, "", []Group{{CompileCommands: "db.json"}}); err == nil || !strings.Contains(err.Error(), "gone.c") {
		t.Errorf("got %v", err)
	}
	if units, err := List(root, "", []Group{{CompileCommands: "db.json", Exclude: []string{"gone.c"}}}); len(units) != 1 {
		t.Errorf("got %v, %v", units, err)
	}
}
