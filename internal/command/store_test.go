//go:build unix

package command_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/digate/digate/internal/sys/git/gittest"
)

func (d desk) stored(pattern string) []string {
	paths, _ := filepath.Glob(filepath.Join(d.Dir, ".git/digate-baselines/v1/*", pattern))
	return paths
}

func TestADamagedRecordIsPassedOverAndPruned(t *testing.T) {
	t.Parallel()
	d := desk{gittest.New(t), t}
	pinned := d.Commit("Pinned", gittest.Files{"a.c": source, "cc": wrapper("clang-19"),
		".digate.yml": oneFile + "build: {cc: ./cc}\nthresholds: [{metric: coverage.percent, against: pinned, max-drop: 1}]"})
	d.digate("baseline record", 0)
	d.digate("baseline pin", 0)
	other := d.Commit("Other", nil)
	d.digate("baseline record", 0)
	truncate := func(commit string) {
		if err := os.Truncate(d.stored("metrics/*/*/*" + commit + ".json")[0], 40); err != nil {
			t.Fatal(err)
		}
	}
	truncate(other)
	gittest.Files{"cc": wrapper("clang-19 -w")}.Write(t, d.Dir)
	d.digate("check", 0, other+".json")
	d.digate("baseline history", 0, other+".json", pinned[:10])
	d.digate("baseline list", 0, "x86_64")
	d.digate("baseline prune", 0, "Deleted 2 files")
	d.digate("check", 0, "!could not be read")
	truncate(pinned)
	d.digate("check", 3, pinned+".json")
	d.digate("baseline record "+pinned, 0, "!already")
	d.digate("check", 0)
}

func TestAConfigurationPrunesOnlyItsOwnSnapshots(t *testing.T) {
	t.Parallel()
	d := desk{gittest.New(t), t}
	const settings = oneFile + "build: {cc: clang-19}\n"
	first := d.Commit("First", gittest.Files{"a.c": source, ".digate.yml": settings, "brief.yml": settings + "name: brief\nbaseline: {keep: 1}"})
	for range 3 {
		d.Commit("More", nil)
	}
	d.digate("baseline record "+first+"..", 0)
	d.digate("baseline -c brief.yml record", 0)
	d.digate("baseline -c brief.yml prune", 0, "Deleted 0 files")
	if kept := d.stored("snapshots/*/*/*"); len(kept) != 4 {
		t.Errorf("the snapshots are %q", kept)
	}
	d.digate("baseline prune --keep 0", 0, "Deleted 4 files")
}

func TestOneCommitIsRecordedForEachTarget(t *testing.T) {
	t.Parallel()
	d := desk{gittest.New(t), t}
	d.Commit("First", gittest.Files{"a.c": source, ".digate.yml": oneFile + "build: {cc: clang-19 --target=$TARGET}", "riscv": wrapper("clang-19 --target=riscv64")})
	for _, outcome := range []string{"!already", "already recorded"} {
		d.with([]string{"TARGET=x86_64-linux-gnu"}, "baseline record", 0, outcome)
		d.with([]string{"TARGET=aarch64-linux-gnu"}, "baseline record", 0, outcome)
		d.digate("baseline record --compiler ./riscv", 0, outcome)
	}
	d.digate("baseline list", 0, "x86_64", "aarch64", "riscv64")
}
