//go:build unix

package command_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/sys/git/gittest"
	"github.com/digate/digate/internal/testkit"
)

const source = "void emit(int);\nvoid scaled(int count, int gain) {\n  int product = count * gain;\n  emit(product);\n  emit(product + 1);\n}\n"

// The compiler is clang with the flags in a file, which may load a plugin that
// kills a variable.
const configuration = `version: 1
build:
  run: mkdir -p out && cp flags out/flags.rsp
  cc: env PLANT=kill:last:scaled:product clang-19 @out/flags.rsp
corpus:
  - files: ["corpus é/*.c"]
`

type desk struct {
	gittest.Repo
	t *testing.T
}

func newDesk(t *testing.T) (d desk, first string) {
	d = desk{gittest.New(t), t}
	return d, d.Commit("First", gittest.Files{".digate.yml": configuration, ".gitignore": "out\n", "flags": "-w", "corpus é/a b.c": source})
}

func regression(t *testing.T) gittest.Files {
	return gittest.Files{"flags": "-fpass-plugin=" + testkit.Plugin(t)}
}

func expect(t *testing.T, outcome testkit.Outcome, status int, texts ...string) testkit.Outcome {
	t.Helper()
	if outcome.Status != status {
		t.Fatalf("status %d, want %d\n%s%s", outcome.Status, status, outcome.Stderr, outcome.Stdout)
	}
	for _, text := range texts {
		if text, absent := strings.CutPrefix(text, "!"); strings.Contains(outcome.Stdout+outcome.Stderr, text) == absent {
			t.Errorf("%q should be absent: %v, in\n%s%s", text, absent, outcome.Stderr, outcome.Stdout)
		}
	}
	return outcome
}

func (d desk) digate(line string, status int, texts ...string) testkit.Outcome {
	d.t.Helper()
	return expect(d.t, testkit.Digate(d.t, d.Dir, strings.Fields(line)...), status, texts...)
}

func decode(t *testing.T, outcome testkit.Outcome) (result gate.Result) {
	t.Helper()
	if err := json.Unmarshal([]byte(outcome.Stdout), &result); err != nil {
		t.Fatalf("%v\n%s", err, outcome.Stdout)
	}
	return result
}

func TestBaseIsWhereTheBranchLeftMain(t *testing.T) {
	t.Parallel()
	d, first := newDesk(t)
	d.digate("check", 3, "base and head are both", "!Building")
	d.Git("branch", "topic")
	d.Commit("Main regresses by itself", regression(t))
	d.Git("checkout", "-q", "topic")
	d.Commit("Harmless", gittest.Files{"README": ""})
	if base := decode(t, d.digate("check --format json", 0)).Base.Commit; base != first {
		t.Errorf("base is %s, want %s", base, first)
	}

	regression(t).Write(t, d.Dir)
	before := d.Git("status", "--porcelain=v2", "--branch") + d.Git("for-each-ref") + d.Git("worktree", "list")
	result := decode(t, expect(t, testkit.Digate(t, filepath.Join(d.Dir, "corpus é"), "check", "--format", "json"), 1, "uncommitted"))
	if f := result.Findings[0]; f.Variable != "product" || f.Unit != "corpus é/a b.c" || result.Head.Commit != "" {
		t.Errorf("finding %+v at %q", f, result.Head.Commit)
	}
	if after := d.Git("status", "--porcelain=v2", "--branch") + d.Git("for-each-ref") + d.Git("worktree", "list"); after != before {
		t.Errorf("the repository was\n%s\nand is\n%s", before, after)
	}
	d.digate("check --base-rev main", 0)
}

func TestUsage(t *testing.T) {
	t.Parallel()
	d, _ := newDesk(t)
	gittest.Files{"bad.yml": "version: 1\nthresholds: [{metric: coverage.precent, min: 1}]\n", "same.yml": "version: 1\nbuild: {cc: clang-19}\ncorpus: [{files: '**/*.c'}]\n"}.Write(t, d.Dir)
	d.digate("check --base-rev nowhere", 2, `there is no commit "nowhere"`)
	d.digate("check -c bad.yml", 2, `bad.yml:2:23: unknown metric "coverage.precent"; did you mean "coverage.percent"?`)
	gittest.Files{"flags": "-w -w"}.Write(t, d.Dir)
	d.digate("check -c same.yml", 0, "both sides may be the same compiler")
	d.digate("check --base clang-19 --head clang-19 gone.c", 2, "gone.c")
	d.digate("check --base clang-19 --head 'clang-19", 2, "closing quote")
	d.digate("check --base clang-19 --head clang-0", 3, "clang-0")
	d.digate("measure -o .git", 3, "not a file")
	d.digate("measure -o x --shard 0/2", 2, "not a shard")
	expect(t, testkit.Digate(t, t.TempDir(), "check"), 2, "there is no", "--base and --head")
}

func TestAConfigurationOutsideAnyRepository(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	gittest.Files{"a.c": source, "c.yml": "version: 1\ncorpus: [{files: a.c}]\nthresholds: [{metric: coverage.percent, min: 99}]\n"}.Write(t, dir)
	args := []string{"check", "--base", "clang-19", "--head", "clang-19 -w", "--config", "c.yml", "--format", "json", "--", "-O1"}
	result := decode(t, expect(t, testkit.Digate(t, dir, args...), 1, "below the floor"))
	expect(t, testkit.Digate(t, dir, result.Reproduce[1:]...), 1, "below the floor")
}

func TestBaselinesAtTheDesk(t *testing.T) {
	t.Parallel()
	d, first := newDesk(t)
	d.Git("rm", "-q", "flags")
	unbuildable := d.Commit("Does not build", nil)
	second := d.Commit("Lose a variable \x1b[31m", regression(t))
	third := d.Commit("Third", gittest.Files{"README": ""})

	d.digate("baseline list", 0, "no baselines")
	d.digate("baseline pin", 3, "record it first")
	d.digate("baseline record "+first, 0, first[:10]+" recorded")
	d.digate("baseline record "+first+"..main", 3, unbuildable[:10]+" the build of base exited", second[:10]+" recorded", third[:10]+" recorded")
	d.digate("baseline record", 0, "already recorded", "!Building")
	d.digate("baseline pin "+first, 0)
	d.digate("baseline history", 0, "coverage.percent", "79.71%", "66.67%", "Lose a variable", "!\x1b")
	d.digate("baseline history --format csv", 0, "commit,date,series,coverage.percent,", third+",", ",66.6666", "!%")
	d.digate("baseline list --format csv", 0, "series,configuration,target,", "!Baselines in")
	d.digate("baseline history -n 1 -m stops.*", 0, third[:10], "stops.percent", "!"+second[:10], "!coverage.percent")
	d.digate("baseline prune --keep 0", 0, "Deleted 2 files")
	d.digate("baseline list", 0, "x86_64", "Pinned as release: "+first[:10])

	result := decode(t, d.digate("check --format json --base-rev "+second, 0, "Building base"))
	if len(result.History) != 2 || result.History[0].Commit != first || result.Baseline.Commit != second || result.Pinned.Commit != first {
		t.Errorf("history %+v, baseline %+v, pinned %+v", result.History, result.Baseline, result.Pinned)
	}
	d.digate("baseline unpin", 0)
	d.digate("baseline prune --before 2999-01-01", 0, "Deleted 4 files")

	gittest.Files{"untracked.c": ""}.Write(t, d.Dir)
	d.digate("baseline record", 0, "Building base")

	store := t.TempDir()
	gittest.Files{"flags": "-w"}.Write(t, d.Dir)
	d.digate("baseline record --store "+store, 0, "Building base")
	if better := decode(t, d.digate("check --format json --store "+store, 0, "Base was not built")).Better; better != 1 {
		t.Errorf("%d variables are better than in the commit, want 1: uncommitted changes were recorded", better)
	}
	expect(t, testkit.Digate(t, store, "baseline", "list", "--store", "."), 0, third[:10])
}

// Every commit is built at one path, which must not pass for one compiler.
func TestABackfillMeasuresEachCommitsOwnCompiler(t *testing.T) {
	t.Parallel()
	d, first := newDesk(t)
	planted := func(plant string) string { return "#!/bin/sh\nexec " + testkit.Planted(t, plant) + ` "$@"` }
	d.Commit("Sound", gittest.Files{".digate.yml": "version: 1\nbuild: {cc: ./cc}\ncorpus: [{files: '*/*.c'}]", "cc": planted("")})
	d.Commit("Broken", gittest.Files{"cc": planted("kill:last:scaled:product")})
	d.Commit("Head", nil)
	d.digate("baseline record "+first+"..HEAD~", 0)
	d.digate("baseline history", 0, "79.71%", "66.67%")
}

func TestShardsMergeIntoTheBytesOfOneRun(t *testing.T) {
	t.Parallel()
	d, _ := newDesk(t)
	d.Commit("More", gittest.Files{"corpus é/b.c": source + "int b;", "corpus é/c.c": "int c = ;"})
	out := t.TempDir()
	d.digate("measure -o "+out+"/whole", 0, ": 3 units")
	var shards string
	for index := 1; index <= 4; index++ {
		// Each job has a checkout and a cache of its own.
		t.Run(fmt.Sprint(index), func(t *testing.T) {
			desk{gittest.Checkout(t, d.URL(), "main"), t}.digate(fmt.Sprintf("-j %d measure --shard %[1]d/4 -o %s/%[1]d", index, out), 0)
		})
		shards += fmt.Sprintf(" %s/%d", out, index)
	}
	d.digate("merge -o "+out+"/merged"+shards, 0)
	d.digate("merge -o "+out+"/merged "+out+"/1", 3, "shard 2/4 is missing")
	if difference, err := exec.Command("cmp", out+"/whole", out+"/merged").CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, difference)
	}
	d.digate("check --base-snapshot "+out+"/merged --head-snapshot "+out+"/whole", 0, "!Building")
	d.digate("check --base-rev HEAD~ --base-snapshot "+out+"/merged", 3, "the snapshot given for base is of")
}
