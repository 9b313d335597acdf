package corpus

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/digate/digate/internal/corpus/input"
	"github.com/digate/digate/internal/sys/git/gittest"
	"github.com/digate/digate/snapshot"
)

func tree(t *testing.T, files gittest.Files) string {
	t.Helper()
	root := filepath.Join(t.TempDir(), "my [é] checkout")
	files.Write(t, root)
	return root
}

func mustList(t *testing.T, root string, groups ...Group) []Unit {
	t.Helper()
	units, err := List(root, t.TempDir(), groups)
	if err != nil {
		t.Fatal(err)
	}
	return units
}

func expectUnits(t *testing.T, units []Unit, want ...string) {
	t.Helper()
	var got []string
	for _, unit := range units {
		got = append(got, fmt.Sprintf("%s: %s %v%s", unit.Name, unit.Source, unit.PortableFlags(), unit.Passes))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestCommandLineFiles(t *testing.T) {
	root := tree(t, gittest.Files{"b.c": "", "-a.c": "", "ir/x.ll": ""})
	units, err := FromFiles(root, []string{"b.c", "ir/x.ll", filepath.Join(root, "b.c"), "./-a.c"}, []string{"-ObjC"}, "licm")
	if err != nil {
		t.Fatal(err)
	}
	expectUnits(t, units, "-a.c: ./-a.c [-O2 -ObjC]", "b.c: b.c [-O2 -ObjC]", "ir/x.ll: ir/x.ll [-O2 -ObjC]licm")
	for _, file := range []string{"missing.c", "ir"} {
		if _, err := FromFiles(root, []string{file}, nil, ""); err == nil || !strings.Contains(err.Error(), file) {
			t.Errorf("%s: %v", file, err)
		}
	}
}

func TestGroups(t *testing.T) {
	root := tree(t, gittest.Files{"src/a.c": "", "src/deep/b.c": "", "src/deep/slow.c": "", "src/a.h": "", "p.prof": ""})
	units := mustList(t, root,
		Group{Name: "all", Files: []string{"./src/**/*.c", "src/a.c"}, Exclude: []string{"**/slow.c"}, Flags: []string{"-Os"}},
		Group{Name: "hot", Files: []string{"src/a.c"}, Profile: "p.prof"},
		Group{Files: []string{"src/deep/b.c"}, Flags: []string{"-O1", "-DX"}, Levels: []string{"-O0", "-O3"}},
		Group{Name: "hot", Files: []string{"src/a.c"}},
	)
	expectUnits(t, units,
		"src/a.c (all): src/a.c [-Os]", "src/a.c (hot): src/a.c [-O2 -fprofile-sample-use=p.prof]", "src/a.c (hot) #2: src/a.c [-O2]",
		"src/deep/b.c: src/deep/b.c [-Os]", "src/deep/b.c -O0: src/deep/b.c [-O0 -DX]", "src/deep/b.c -O3: src/deep/b.c [-O3 -DX]")
}

func TestAGroupThatFindsNothingIsAnError(t *testing.T) {
	root := tree(t, gittest.Files{"a.c": "", "cut.json": "[\n{\"file\": \"a.c\",\n", "object.json": "\n{}"})
	for want, group := range map[string]Group{
		"group 2: it is empty: no file matches bnech/*.c": {Files: []string{"bnech/*.c"}},
		`"x": it is empty: no file matches *.c but not *`: {Name: "x", Files: []string{"*.c"}, Exclude: []string{"*"}},
		"gone.prof: no such file":                         {Files: []string{"a.c"}, Profile: "gone.prof"},
		"cut.json:3: unexpected end":                      {CompileCommands: "cut.json"},
		"object.json:2: a compilation database has no":    {CompileCommands: "object.json"},
	} {
		if _, err := List(root, "", []Group{{Files: []string{"a.c"}}, group}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestCompileCommandsWrittenOutsideTheContainer(t *testing.T) {
	const database = "\ufeff[\r\n" + `
{"directory": "ROOT/build", "file": "ROOT/src/a b.c",
 "command": "ccache /usr/bin/cc -DV=\\\"1\\\" '-IROOT/include' -I. -isystem /opt/x -O3 -g0 -Werror -MD -MT a.o -MF a.d -o a.o -c 'ROOT/src/a b.c'"},
{"directory": "ROOT/build", "file": "../src/c.cpp", "arguments": ["c++", "-include", "../include/p.h", "-c", "../src/c.cpp"]},
{"directory": "ROOT/build", "file": "../src/start.S", "arguments": ["cc", "-c", "../src/start.S"]}]`
	root := tree(t, gittest.Files{"src/a b.c": "", "src/c.cpp": ""})
	for _, written := range []string{root, "/home/runner/work/x/x"} {
		gittest.Files{"build/compile_commands.json": strings.ReplaceAll(database, "ROOT", written)}.Write(t, root)
		expectUnits(t, mustList(t, root, Group{CompileCommands: "build/compile_commands.json", Flags: []string{"-w"}}),
			`src/a b.c: src/a b.c [-DV="1" -Iinclude -Ibuild -isystem /opt/x -O3 -w]`, "src/c.cpp: src/c.cpp [-O2 -include include/p.h -w]")
	}
	expectUnits(t, mustList(t, root, Group{CompileCommands: "build/compile_commands.json", Files: []string{"**/*.cpp"}}),
		"src/c.cpp: src/c.cpp [-O2 -include include/p.h]")
}

func TestDigestCoversWhatIsCompiledAndNotWhere(t *testing.T) {
	files := gittest.Files{
		"a.c": "#include \"near.h\"\n#include <stdio.h>\n", "near.h": " # include <far.h>\n", "inc/far.h": "#include \"../near.h\"\n",
		"p.prof": "main:1:1\n", "README": "",
	}
	group := Group{Files: []string{"*.c"}, Flags: []string{"-I", "inc"}, Profile: "p.prof"}
	digest := func(files gittest.Files, group Group) string {
		sum, err := Digest(mustList(t, tree(t, files), group))
		if err != nil {
			t.Fatal(err)
		}
		return sum
	}
	// Stored baselines are filed under this value.
	const original = "f009c25fe14476a57050380cb580be74"
	if got := digest(files, group); got != original {
		t.Fatalf("digest = %s, want %s", got, original)
	}
	for name := range files {
		edited := maps.Clone(files)
		edited[name] += "\n"
		if changed := digest(edited, group) != original; changed != (name != "README") {
			t.Errorf("editing %s changed the digest: %v", name, changed)
		}
	}
	group.Flags = append(group.Flags, "-O3")
	if digest(files, group) == original {
		t.Error("a flag left the digest alone")
	}
}

func TestShardsPartitionTheCorpusEvenly(t *testing.T) {
	files := gittest.Files{}
	for i := range 60 {
		files[fmt.Sprintf("f%02d.c", i)] = strings.Repeat(" ", i*i*i)
	}
	all := mustList(t, tree(t, files), Group{Files: []string{"*.c"}})
	rapid.Check(t, func(t *rapid.T) {
		units := rapid.SliceOfNDistinct(rapid.SampledFrom(all), 1, 30, func(u Unit) string { return u.Name }).Draw(t, "units")
		input.SortByName(units)
		count := rapid.IntRange(1, 12).Draw(t, "count")
		var union []Unit
		var loads []int
		for index := 1; index <= count; index++ {
			part, err := Shard(units, snapshot.Shard{Index: index, Count: count})
			if err != nil || !slices.IsSortedFunc(part, func(a, b Unit) int { return strings.Compare(a.Name, b.Name) }) {
				t.Fatalf("shard %d: %v, %v", index, part, err)
			}
			union, loads = append(union, part...), append(loads, 0)
			for _, unit := range part {
				loads[index-1] += startCost + len(files[unit.Name])
			}
		}
		input.SortByName(union)
		if diff := cmp.Diff(units, union); diff != "" {
			t.Fatal(diff)
		}
		if dearest := startCost + len(files[units[len(units)-1].Name]); slices.Max(loads)-slices.Min(loads) > dearest {
			t.Fatalf("loads %v differ by more than the dearest unit, %d", loads, dearest)
		}
	})
}

func TestStarterMendsADamagedCopy(t *testing.T) {
	cache := t.TempDir()
	var digests []string
	for range 2 {
		units, err := Starter(cache, nil)
		if err != nil {
			t.Fatal(err)
		}
		digest, err := Digest(units)
		if err != nil {
			t.Fatal(err)
		}
		digests = append(digests, digest)
		if err := os.Truncate(units[0].Path(), 3); err != nil {
			t.Fatal(err)
		}
	}
	if digests[0] != digests[1] {
		t.Errorf("digests %v", digests)
	}
}
