//go:build linux

package bench

import (
	"syscall"
	"testing"
	"time"
)

// BenchmarkStarter times a new user's first check, from an empty cache.
func BenchmarkStarter(b *testing.B) {
	childrensCPU := func() time.Duration {
		var usage syscall.Rusage
		if err := syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage); err != nil {
			b.Fatal(err)
		}
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	dir := b.TempDir()
	timed(b, dir, "cache", "clear")
	before := childrensCPU()
	took, _ := timed(b, dir, "check", "--base", "clang-19", "--head", "clang-22")
	b.ReportMetric(took.Seconds(), "s")
	b.ReportMetric((childrensCPU() - before).Seconds(), "cpu-s")
}
