package input_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/digate/digate/internal/corpus/input"
)

func TestAnchorFlagsRewritesOnlyExistingPaths(t *testing.T) {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "include"), 0o700); err != nil {
		t.Fatal(err)
	}
	for flags, expected := range map[string]string{
		"-Iinclude -Imissing":              "-I$DIR/include -Imissing",
		"-Xclang -isystem -Xclang include": "-Xclang -isystem -Xclang $DIR/include",
		"-fplugin=./include":               "-fplugin=$DIR/include",
		"-DNAME=./include -std=include":    "-DNAME=./include -std=include",
	} {
		anchored := strings.Join(input.AnchorFlags(strings.Fields(flags), dir), " ")
		if actual := strings.ReplaceAll(anchored, dir, "$DIR"); actual != expected {
			t.Errorf("%s: %q, expected %q", flags, actual, expected)
		}
	}
}
