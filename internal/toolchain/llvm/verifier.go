package llvm

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/sys/proc"
	"github.com/digate/digate/internal/toolchain"
)

var (
	versionedDwarfdump = regexp.MustCompile(`^llvm-dwarfdump-(\d+)$`)
	toolVersion        = regexp.MustCompile(`LLVM version (\d+)`)
)

// NewestDwarfdump is the newest llvm-dwarfdump beside a compiler or on PATH, so
// that compilers of two versions are held to one standard.
func NewestDwarfdump(ctx context.Context, execContext toolchain.ExecContext, compiler toolchain.Compiler, unit corpus.Unit) (path string, major int, err error) {
	if optimizer, err := OptimizerOf(ctx, compiler, unit); err == nil && optimizer.Has("llvm-dwarfdump") == nil {
		path, major = optimizer.toolPath("llvm-dwarfdump"), optimizer.Major
	}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		candidates, _ := filepath.Glob(filepath.Join(dir, "llvm-dwarfdump-*"))
		for _, candidate := range candidates {
			if match := versionedDwarfdump.FindStringSubmatch(filepath.Base(candidate)); match != nil && filepath.IsAbs(dir) {
				if version, _ := strconv.Atoi(match[1]); version > major {
					path, major = candidate, version
				}
			}
		}
	}
	if path != "" {
		return path, major, nil
	}
	output, _ := execContext.Runner.Run(ctx, proc.Command{Args: []string{"llvm-dwarfdump", "--version"}})
	if match := toolVersion.FindSubmatch(output.Stdout); match != nil {
		major, _ = strconv.Atoi(string(match[1]))
		return "llvm-dwarfdump", major, nil
	}
	return "", 0, toolchain.Unsupported("there is no llvm-dwarfdump beside the compiler or on PATH")
}
