package llvm

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/digate/digate/internal/sys/proc"
	"github.com/digate/digate/internal/toolchain"
)

// Bare describes the LLVM of a front end that cannot be given IR, so that opt
// and llc must stand in for it.
type Bare struct {
	Major int
	// Folders may hold the front end's own opt. They come before PATH.
	Folders []string
	// LibraryDigest identifies the LLVM that the front end itself uses.
	LibraryDigest string
	Process       toolchain.Process
	// Level is such as "O2".
	Level            string
	Options, Plugins []string
}

var fullToolVersion = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`LLVM version ((\d+)[\d.]*)`) })

// Optimizer uses the first opt of the same major version. The error is
// unsupported if there is none.
func (b Bare) Optimizer(ctx context.Context, execContext toolchain.ExecContext) (*Optimizer, error) {
	major := strconv.Itoa(b.Major)
	var candidates []string
	for _, folder := range b.Folders {
		candidates = append(candidates, filepath.Join(folder, "opt"))
	}
	for _, candidate := range append(candidates, "opt-"+major, "opt") {
		path, err := exec.LookPath(candidate)
		if err == nil {
			path, err = filepath.EvalSymlinks(path)
		}
		if err != nil {
			continue
		}
		output, err := execContext.Runner.Run(ctx, proc.Command{Args: []string{path, "--version"}})
		if err != nil && toolchain.AsFailure(err) == nil {
			return nil, err
		}
		if match := fullToolVersion().FindStringSubmatch(string(output.Stdout)); match != nil && match[2] == major {
			o := &Optimizer{Major: b.Major, execContext: execContext, version: match[1], bin: filepath.Dir(path), process: b.Process, level: b.Level, options: b.Options}
			if !slices.Contains(candidates, candidate) {
				o.substitutesFor = b.LibraryDigest
			}
			for _, plugin := range b.Plugins {
				o.plugins = append(o.plugins, b.Process.Locate(plugin))
			}
			return o, o.identify(ctx, path, slices.Concat([]string{b.Level}, b.Options))
		}
	}
	return nil, toolchain.Unsupported(fmt.Sprintf("there is no opt of LLVM %s in the toolchain or on PATH", major))
}

// HidesDifference reports whether o and other run the same opt from PATH in place of two
// different builds of LLVM. A replay would then show that base does whatever head does.
func (o *Optimizer) HidesDifference(other *Optimizer) bool {
	return o.program == other.program && o.substitutesFor != other.substitutesFor
}

// RunsOpt reports whether opt, rather than clang, runs the whole pipeline.
func (o *Optimizer) RunsOpt() bool { return o.passes != "" || len(o.driver) == 0 }

// llc does what clang's back end would with the same arguments.
func (o *Optimizer) llc(ctx context.Context, ir []byte, clangArgs []string) (proc.Output, error) {
	args := o.LLCCommand()[1:]
	for _, arg := range clangArgs {
		if arg == "-S" {
			args[slices.Index(args, "-filetype=obj")] = "-filetype=asm"
		} else if arg != "-c" && arg != "-mllvm" && !strings.HasPrefix(arg, "--target=") {
			args = append(args, arg)
		}
	}
	return o.Tool(ctx, "llc", ir, args...)
}
