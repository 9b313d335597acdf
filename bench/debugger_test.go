//go:build linux

package bench

import (
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/digate/digate/internal/debuginfo/debugger/debuggertest"
)

// BenchmarkDebugger reads every variable at the first 50 visits to each statement of a program
// that formats numbers, with digate's debugger and with a script of gdb's.
func BenchmarkDebugger(b *testing.B) {
	dir := write(b, source{"format.c", `#define STB_SPRINTF_IMPLEMENTATION
#include <stb/stb_sprintf.h>
int main(void) {
  char text[200];
  for (int i = 1; i < 60; i++)
    stbsp_snprintf(text, sizeof text, "%d %5s %x %f %e %'ld %g", i * 991, "ab", i, i / 7.0, i * 1e9, i * 123456789L, 1.0 / i);
  return 0;
}
`})
	path := filepath.Join(dir, "format")
	if output, err := exec.CommandContext(b.Context(), "clang-22", "-O2", "-gdwarf-4", "-no-pie", path+".c", "-o", path).CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	start := time.Now()
	ours := debuggertest.Read(b, path, "format.c", 50)
	middle := time.Now()
	theirs := debuggertest.ReadWithGDB(b, path, "format.c", 50)
	ourRate, theirRate := float64(len(ours))/middle.Sub(start).Seconds(), float64(len(theirs))/time.Since(middle).Seconds()
	b.ReportMetric(ourRate, "stops/s")
	b.ReportMetric(theirRate, "gdb-stops/s")
	b.ReportMetric(ourRate/theirRate, "x-gdb")
}
