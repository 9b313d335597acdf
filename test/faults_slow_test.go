//go:build linux && slow

package test

import (
	"fmt"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

func TestSlowKillsAtRandomPoints(t *testing.T) {
	t.Logf("%d runs were interrupted", interrupt(t, 300, 7))
}

func TestSlowRunsShareACache(t *testing.T) { shareACache(t, 20) }

// The cache, the temporary files, the baselines and the output are on one small
// disk, which fills at a later point in each round.
func TestSlowFullDisk(t *testing.T) {
	m, commands, verify := regressedBranch(t)
	disk := t.TempDir()
	mount := func(flags uintptr, kibibytes int) {
		if err := syscall.Mount("tmpfs", disk, "tmpfs", flags, fmt.Sprintf("size=%dk", kibibytes)); err != nil {
			t.Fatalf("mounting a small disk, which needs root: %v", err)
		}
	}
	mount(0, 1<<20)
	defer func() { _ = syscall.Unmount(disk, syscall.MNT_DETACH) }()
	m.shell(fmt.Sprintf("rmdir %[1]s %[3]s; ln -s %[2]s/cache %[1]s; ln -s %[2]s/temp %[3]s; ln -s %[2]s/store .git/digate-baselines", m.cache, disk, m.temp))
	stopped, runs := 0, 0
	for size := 4; size <= 3000; size += 4 + size/8 {
		m.shell(fmt.Sprintf("rm -rf %[1]s/*; mkdir %[1]s/{cache,temp,store}", disk))
		mount(syscall.MS_REMOUNT, size)
		for i, args := range commands[:3] {
			runs++
			switch outcome := m.run(args...); {
			case outcome.Status == 3 && regexp.MustCompile("(?i)no space left|git exited.* write").MatchString(outcome.Stdout+outcome.Stderr):
				stopped++
			case outcome.Status != []int{1, 0, 0}[i] || i == 0 && !strings.Contains(outcome.Stdout, "variable sample lost in PlantedPass") || strings.Contains(outcome.Stderr, "failed on"):
				t.Errorf("%d KiB, %s: status %d\n%s%s", size, args, outcome.Status, outcome.Stdout, outcome.Stderr)
			}
		}
		mount(syscall.MS_REMOUNT, 1<<20)
		verify()
	}
	if t.Logf("%d of %d runs found the disk full", stopped, runs); stopped == 0 || stopped == runs {
		t.Error("the sizes do not span what the commands need")
	}
}
