//go:build linux

package bench

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/sys/parallel"
	"github.com/digate/digate/internal/testkit"
)

var firstTargetOption = regexp.MustCompile(`-(mtriple|march)[= ]\S+`)

// printTest returns what LLVM 22 prints for a test, or "" if it rejects the file.
func printTest(b *testing.B, path string) string {
	command := exec.CommandContext(b.Context(), "opt-22", "-S", "-disable-verify", path)
	if strings.HasSuffix(path, ".mir") {
		text, _ := os.ReadFile(path)
		options := strings.Fields(string(firstTargetOption.Find(text)))
		command = exec.CommandContext(b.Context(), "llc-22", append(options, "-run-pass=none", "-o", "-", path)...)
	}
	command.Env = append(os.Environ(), "LLVM_DISABLE_SYMBOLIZATION=1")
	output, err := command.Output()
	if err != nil {
		return ""
	}
	return string(output)
}

// BenchmarkParser counts the instructions that the parser does not understand in what LLVM 22 prints
// for every .ll and .mir file among its own tests.
func BenchmarkParser(b *testing.B) {
	var paths []string
	err := filepath.WalkDir(filepath.Join(testkit.LLVMSource(b), "llvm", "test"), func(path string, _ fs.DirEntry, err error) error {
		if extension := filepath.Ext(path); extension == ".ll" || extension == ".mir" {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
	var fileCount, instructionCount, opaqueCount atomic.Int64
	err = parallel.For(len(paths), func(_, index int) error {
		printed := printTest(b, paths[index])
		if printed == "" {
			return nil
		}
		module, err := llvmir.ParseEither(printed)
		if err != nil {
			return fmt.Errorf("%s: %w", paths[index], err)
		}
		fileCount.Add(1)
		for _, function := range module.AllFunctions() {
			body := function.Body()
			instructionCount.Add(int64(body.InstructionCount))
			if opaqueCount.Add(int64(body.OpaqueCount)); body.OpaqueCount > 0 {
				fmt.Printf("%s: %d opaque instructions in %s\n", paths[index], body.OpaqueCount, function.Name)
			}
		}
		return nil
	})
	if err != nil {
		b.Fatal(err)
	}
	fmt.Printf("%d of %d files printed; %d of %d instructions are opaque\n", fileCount.Load(), len(paths), opaqueCount.Load(), instructionCount.Load())
}
