//go:build linux

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/digate/digate/internal/toolchain/llvm/remarks"
)

// BenchmarkRemarks streams 500 MB of real remarks.
func BenchmarkRemarks(b *testing.B) {
	dir := write(b, format)
	shell(b, dir, `clang-19 -O2 -g -c -fsave-optimization-record fmt.cpp
		for _ in $(seq $((500000000 / $(stat -c %s fmt.opt.yaml)))); do cat fmt.opt.yaml; done > all.yaml`)
	file, err := os.Open(filepath.Join(dir, "all.yaml"))
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	read, started := 0, time.Now()
	if err := remarks.Read(file, func(*remarks.Remark) { read++ }); err != nil {
		b.Fatal(err)
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	fmt.Printf("%d remarks in %.1fs, with a heap of %d MiB\n", read, time.Since(started).Seconds(), memory.HeapSys>>20)
}
