//go:build unix

package command_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/digate/digate/internal/sys/git/gittest"
	"github.com/digate/digate/internal/testkit"
)

// with runs digate with more variables.
func (d desk) with(variables []string, line string, status int, texts ...string) testkit.Outcome {
	d.t.Helper()
	command := testkit.Command(d.t, d.Dir, strings.Fields(line)...)
	command.Env = append(command.Env, variables...)
	return expect(d.t, testkit.Finish(d.t, command), status, texts...)
}

func wrapper(command string) string { return "#!/bin/sh\nexec " + command + ` "$@"` + "\n" }

const (
	oneFile = "version: 1\ncorpus: [{files: a.c}]\n"
	killer  = "kill:last:scaled:product"
)

func TestHeadIsNeverComparedWithItself(t *testing.T) {
	t.Parallel()
	const itself = "head would be compared with itself"
	for name, c := range map[string]struct {
		build  string
		status int
		text   string
	}{
		"an absolute cc":              {`{cc: '"ROOT/cc"'}`, 1, "product"},
		"cc from the workspace":       {`{cc: '"$GITHUB_WORKSPACE/cc"'}`, 1, "product"},
		"run reads the workspace":     {`{run: 'cp "$GITHUB_WORKSPACE/cc" out', cc: ./out}`, 1, "product"},
		"run reads another variable":  {`{run: 'ln -sf "$SOURCE" out', cc: ./out}`, 1, "product"},
		"run has an absolute path":    {`{run: 'cp "ROOT/cc" out', cc: ./out}`, 1, "product"},
		"a workspace around the tree": {`{run: 'cp "$GITHUB_WORKSPACE/NAME/cc" out', cc: ./out}`, 1, "product"},
		"one prefix":                  {`{run: 'cp -p cc $PREFIX/cc', cc: $PREFIX/cc}`, 3, itself},
		"one prefix, filled once":     {`{run: 'cp -n cc $PREFIX/cc', cc: $PREFIX/cc}`, 3, itself},
		"one prefix and own flags":    {`{run: 'cp cc $PREFIX/cc; echo -w > out', cc: $PREFIX/cc @out}`, 3, itself},
		"a wrapper into the tree":     {`{cc: ./indirect}`, 3, itself},
		"built by an earlier step":    {`{cc: '"ROOT/untracked"'}`, 3, itself},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := desk{gittest.New(t), t}
			settings := strings.NewReplacer("ROOT", d.Dir, "NAME", filepath.Base(d.Dir)).Replace(c.build)
			d.Commit("Base", gittest.Files{".digate.yml": oneFile + "build: " + settings, "a.c": source,
				"cc": wrapper("clang-19"), "indirect": wrapper(`"$GITHUB_WORKSPACE/cc"`)})
			broken := wrapper(testkit.Planted(t, killer))
			gittest.Files{"cc": broken, "untracked": broken}.Write(t, d.Dir)
			workspace := d.Dir
			if strings.Contains(c.build, "NAME") {
				workspace = filepath.Dir(d.Dir)
			}
			d.with([]string{"GITHUB_WORKSPACE=" + workspace, "SOURCE=" + d.Dir + "/cc", "PREFIX=" + t.TempDir()}, "check", c.status, c.text)
		})
	}
}

func TestASnapshotOfAnotherInstalledCompilerDoesNotStandIn(t *testing.T) {
	t.Parallel()
	for name, build := range map[string]string{
		"in cc":        "{cc: $LLVM/bin/clang @flags}",
		"in run":       "{run: 'ln -sf $LLVM/bin/clang out', cc: ./out @flags}",
		"in a wrapper": "{cc: ./cc @flags}",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := desk{gittest.New(t), t}
			d.Commit("Base", gittest.Files{".digate.yml": oneFile + "build: " + build, ".gitignore": "out", "a.c": source, "flags": "-w", "cc": wrapper("$LLVM/bin/clang")})
			older, newer := []string{"LLVM=/usr/lib/llvm-16"}, []string{"LLVM=/usr/lib/llvm-19"}
			d.with(older, "baseline record", 0)
			d.Commit("Head", gittest.Files{"README": ""})
			d.with(older, "check --base-rev HEAD~", 0, "Base was not built")
			if result := decode(t, d.with(newer, "check --base-rev HEAD~ --format json", 0)); !strings.HasPrefix(result.Base.Compiler, "clang 19") {
				t.Errorf("base is %s", result.Base.Compiler)
			}
		})
	}
}

func TestDebugChangesCodeThoughTheObjectsAreIdentical(t *testing.T) {
	t.Parallel()
	d := desk{gittest.New(t), t}
	// Head has a fold that fires only without debug info.
	gittest.Files{
		"a.c":  source + "#ifndef FOLD\n#define FOLD 3\n#endif\nint folded(int x) { return x * FOLD; }\n",
		"head": "#!/bin/sh\ncase \" $* \" in *' -g0 '*) fold=-DFOLD=4;; esac\nexec clang-19 $fold $MORE \"$@\"\n",
	}.Write(t, d.Dir)
	d.digate("check --base clang-19 --head ./head a.c", 1, "folded", "with and without -g")
	// The objects differ, but in another function.
	d.with([]string{"MORE=-fno-optimize-sibling-calls"}, "check --base clang-19 --head ./head a.c", 1, "folded", "with and without -g")
	gittest.Files{"also": wrapper("./head -w")}.Write(t, d.Dir)
	d.digate("check --base ./head --head ./also a.c", 0)
}
