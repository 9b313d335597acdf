package corpus

import (
	"os"
	"path/filepath"
	"testing"
)

func TestDigestCoversWhatGoesIntoAUnit(t *testing.T) {
	project := Group{Project: "app", Run: "make", Binaries: []string{"demo"}}
	for _, c := range []struct {
		group  Group
		edited string
		counts bool
	}{
		{Group{Files: []string{"app/lib.rs"}}, "app/outer/inner.rs", true},
		{Group{Files: []string{"app/lib.rs"}}, "app/unused.rs", false},
		{Group{Files: []string{"app/main.go"}}, "app/util/util.go", true},
		{project, "app/Makefile", true},
		{project, "app/main.o", false},
		{project, "app/demo", false},
	} {
		root := t.TempDir()
		var digests [2]string
		for i, text := range []string{"before", "after"} {
			for name, text := range map[string]string{"app/lib.rs": "mod outer;", "app/outer.rs": "pub mod inner;", "app/go.mod": "", "app/main.go": "", c.edited: text} {
				path := filepath.Join(root, name)
				if os.MkdirAll(filepath.Dir(path), 0o750) != nil || os.WriteFile(path, []byte(text), 0o600) != nil {
					t.Fatalf("cannot write %s", path)
				}
			}
			units, err := List(root, "", []Group{c.group})
			if err == nil {
				digests[i], err = Digest(units)
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		if changed := digests[0] != digests[1]; changed != c.counts {
			t.Errorf("an edit of %s changes the digest: %t", c.edited, changed)
		}
	}
}
