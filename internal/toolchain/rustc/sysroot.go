package rustc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/sys/proc"
	"github.com/digate/digate/internal/toolchain"
)

// sysroot is the toolchain behind a command, which may be only rustup's proxy.
type sysroot struct {
	path string
	// library holds the target's standard library.
	library string
	// digest covers the real compiler and that library.
	digest string
	// llvmDigest covers the shared library that holds LLVM or, if there is none, equals digest.
	llvmDigest string
	process    toolchain.Process
}

// sysroot asks in the unit's folder, by which rustup chooses a toolchain.
func (r *Rustc) sysroot(ctx context.Context, unit corpus.Unit) (sysroot, error) {
	if err := toolchain.CheckLanguage(r, unit, corpus.Rust); err != nil {
		return sysroot{}, err
	}
	words := r.withDebugInfo(unit.Flags)
	return r.sysroots.Do(cache.Digest(append([]string{unit.Dir}, words...)...), func() (sysroot, error) {
		if err := r.check(unit); err != nil {
			return sysroot{}, err
		}
		process, err := r.process(ctx, unit.Dir)
		if err != nil {
			return sysroot{}, err
		}
		output, err := r.execContext.Runner.Run(ctx, proc.Command{Dir: unit.Dir, Args: append(words, "--print=sysroot", "--print=target-libdir")})
		if err != nil {
			return sysroot{}, err
		}
		path, library, found := strings.Cut(strings.TrimSpace(string(output.Stdout)), "\n")
		if !found {
			return sysroot{}, fmt.Errorf("%s gave %.100q for its sysroot", r.identity.Version, output.Stdout)
		}
		root := sysroot{path: strings.TrimSpace(path), library: library, process: process}
		// With --sysroot, the compiler is not the one in there.
		programs, programsErr := r.execContext.DigestPrograms(ctx, process, r.command[0], filepath.Join(root.path, "bin", "rustc"))
		lib := filepath.Join(root.path, "lib")
		files, filesErr := r.execContext.DigestWords(unit.Dir, slices.Concat(process.Env, filesIn(lib, "librustc"), filesIn(library, ""), filesIn(filepath.Join(library, "..", "codegen-backends"), "")))
		version, versionErr := r.execContext.Runner.Run(ctx, proc.Command{Dir: unit.Dir, Args: slices.Concat(r.command, []string{"-vV"})})
		root.digest = cache.Digest(programs, files, string(version.Stdout), os.Getenv("RUSTC_BOOTSTRAP"))
		llvmDigest, llvmErr := r.execContext.DigestLibraries(ctx, process, filepath.Join(root.path, "bin", "rustc"), "libLLVM")
		root.llvmDigest = cmp.Or(llvmDigest, root.digest)
		return root, errors.Join(programsErr, filesErr, versionErr, llvmErr)
	})
}

// process has rustc link an empty library.
func (r *Rustc) process(ctx context.Context, dir string) (toolchain.Process, error) {
	return r.processes.Do(dir, func() (toolchain.Process, error) {
		return r.execContext.Observe(ctx, dir, withoutSideOutputs(r.command), func(script string) []string {
			return []string{"--crate-type=cdylib", "-Clinker=" + script, "--out-dir", filepath.Dir(script), "-"}
		})
	})
}

// ownVariable is what rustup and rustc set for themselves.
var ownVariable = regexp.MustCompile(`^(RUST|CARGO_HOME=|PATH=|VSLANG=)`)

// toolProcess is how opt and llc run in rustc's place.
func (s sysroot) toolProcess() toolchain.Process {
	return toolchain.Process{Dir: s.process.Dir, Env: slices.DeleteFunc(slices.Clone(s.process.Env), ownVariable.MatchString)}
}

// toolFolders are where the llvm-tools component and rustc's own build put opt.
func (s sysroot) toolFolders() []string {
	return []string{
		filepath.Join(s.library, "..", "bin"), filepath.Join(s.path, "..", "llvm", "bin"), filepath.Join(s.path, "..", "ci-llvm", "bin"),
	}
}

// filesIn lists the entries of a folder whose names have a prefix.
func filesIn(folder, prefix string) []string {
	entries, _ := os.ReadDir(folder)
	var paths []string
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) && !entry.IsDir() {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}
