// Package gcc drives GCC's C and C++ compilers, and reads their dumps.
package gcc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/sys/parallel"
	"github.com/digate/digate/internal/sys/proc"
	"github.com/digate/digate/internal/toolchain"
)

// Name starts the version in a GCC's identity.
const Name = "gcc"

// GCC is a gcc or g++ command.
type GCC struct {
	execContext toolchain.ExecContext
	command     toolchain.CCommand
	identity    toolchain.Identity

	processes    parallel.Once[toolchain.Process]
	setups       parallel.Once[*setup]
	fingerprints parallel.Once[string]
}

var description = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?ms)^Target: (\S+).*^gcc version (\S+)`)
})

// Recognize returns the GCC that command runs, or nil.
func Recognize(ctx context.Context, execContext toolchain.ExecContext, command []string, banner string) toolchain.Compiler {
	if !strings.Contains(banner, "Free Software Foundation") {
		return nil
	}
	output, _ := execContext.Runner.Run(ctx, proc.Command{Args: slices.Concat(command, []string{"-v"})})
	match := description().FindStringSubmatch(string(output.Stderr))
	if match == nil {
		return nil
	}
	ask := func(words []string) []string { return passedFlags(ctx, execContext, words) }
	return &GCC{execContext: execContext, command: toolchain.NewCCommand(command, ask), identity: toolchain.Identity{Version: Name + " " + match[2], Target: match[1]}}
}

// Identity implements toolchain.Compiler.
func (g *GCC) Identity() toolchain.Identity { return g.identity }

// CommandLine implements toolchain.Compiler.
func (g *GCC) CommandLine(unit corpus.Unit) []string {
	return slices.Concat(g.command.Words, g.command.Flags(unit), []string{"-c"}, toolchain.SourceArgs(unit))
}

// Tools implements toolchain.Compiler. Each language has a driver of its own,
// named like the other: gcc-12 and g++-12, xgcc and xg++, cc and c++.
func (g *GCC) Tools(_ context.Context, dir string, flags []string) ([]toolchain.Tool, error) {
	program, own := toolchain.SplitCommand(g.command.Words)
	folder, name := filepath.Split(program[len(program)-1])
	driver := func(renames ...string) []string {
		return slices.Concat(program[:len(program)-1], []string{folder + strings.NewReplacer(renames...).Replace(name)}, own, []string{"-gno-record-gcc-switches"})
	}
	return g.command.Tools(driver("g++", "gcc", "c++", "cc"), driver("gcc", "g++", "cc", "c++"), dir, flags)
}

// driver is the command for a unit, less its input and what to produce.
func (g *GCC) driver(unit corpus.Unit) []string {
	// The object must not differ from run to run, or by the compiler's revision.
	flags := g.command.Flags(unit, "-fno-ident", "-gno-record-gcc-switches", "-frandom-seed=digate")
	return slices.Concat(g.command.Words, flags, []string{"-fdiagnostics-color=never", "-w"})
}

const buildDirMark = "/./."

// prefixMaps keep the place of the corpus out of an object.
func prefixMaps(unit corpus.Unit) []string {
	if unit.BuildDir == "" {
		return toolchain.PrefixMaps(unit)
	}
	return append(toolchain.PrefixMaps(unit), "-ffile-prefix-map="+unit.BuildDir+buildDirMark+"=.")
}

func (g *GCC) run(ctx context.Context, unit corpus.Unit, args ...string) (proc.Output, error) {
	// GCC takes the folder that it records from PWD. A build's folder is spelt so that
	// it can be mapped apart from the files in it.
	folder := unit.Dir
	if unit.BuildDir != "" {
		folder = unit.BuildDir + buildDirMark
	}
	return g.execContext.RunDriver(ctx, proc.Command{Dir: unit.WorkDir(), Env: []string{"PWD=" + folder}, Args: slices.Concat(g.driver(unit), args)})
}

// frontEnd runs GCC on a unit's source.
func (g *GCC) frontEnd(ctx context.Context, unit corpus.Unit, args ...string) (proc.Output, error) {
	setup, err := g.setup(ctx, unit)
	if err != nil {
		return proc.Output{}, err
	}
	return g.run(ctx, unit, slices.Concat(prefixMaps(unit), setup.prefixMaps(), args, toolchain.SourceArgs(unit))...)
}

// Fingerprint implements toolchain.Compiler.
func (g *GCC) Fingerprint(ctx context.Context, unit corpus.Unit) (string, error) {
	return g.fingerprints.Do(unit.Name, func() (string, error) {
		setup, err := g.setup(ctx, unit)
		if err != nil {
			return "", err
		}
		sources, err := g.execContext.DigestIncludes(unit, strings.NewReplacer(setup.aliases...), func(args ...string) (proc.Output, error) {
			return g.frontEnd(ctx, unit, args...)
		})
		return cache.Digest(setup.digest, unit.Source, sources), err
	})
}

// Compile implements toolchain.Compiler. It assembles in a step of its own, to
// take the compiler's revision out of the debug info first.
func (g *GCC) Compile(ctx context.Context, unit corpus.Unit, request toolchain.Request) (toolchain.CompileOutputs, error) {
	products := toolchain.CompileOutputs{Object: filepath.Join(request.Dir, "unit.o")}
	assembly, statistics := filepath.Join(request.Dir, "unit.s"), filepath.Join(request.Dir, "statistics")
	extra := []string{"-g0"}
	if !request.NoDebug {
		extra = []string{"-fdump-statistics=" + statistics}
	}
	if _, err := g.frontEnd(ctx, unit, append(extra, "-S", "-o", assembly)...); err != nil {
		return products, err
	}
	if err := removeRevision(assembly, filepath.Base(products.Object)); err != nil {
		return products, err
	}
	// Split DWARF keeps both halves in one file, which is what is stored and compared.
	assemble := append(prefixMaps(unit), "-gno-split-dwarf", "-c", "-o", products.Object, "-x", "assembler", assembly)
	if request.NoDebug {
		_, err := g.run(ctx, unit, append(assemble, "-g0")...)
		return products, err
	}
	products.Counters = filepath.Join(request.Dir, "counters.json")
	_, err := g.run(ctx, unit, assemble...)
	return products, errors.Join(err, writeCounters(statistics, products.Counters))
}

// Link implements toolchain.Linker.
func (g *GCC) Link(ctx context.Context, unit corpus.Unit, request toolchain.LinkRequest) (toolchain.Program, error) {
	var libraries []string
	if unit.Language() == corpus.CXX {
		libraries = []string{"-lstdc++"}
	}
	return g.command.Link(ctx, g.execContext, unit, request, func(args ...string) (proc.Output, error) { return g.frontEnd(ctx, unit, args...) }, libraries...)
}

var producer = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\.LASF\d+:\n\t\.string\t"GNU [\w+-]+) \d+\.\d.*\n`)
})

// removeRevision leaves only the language in DW_AT_producer. It moves that to
// the start of the string table, which GCC orders by hash. It also takes the scratch
// folder out of the names of other files; split DWARF names the object itself.
func removeRevision(assembly, object string) error {
	text, err := os.ReadFile(assembly)
	if err != nil {
		return fmt.Errorf("GCC wrote no assembly: %w", err)
	}
	stem := strings.TrimSuffix(assembly, ".s")
	text = []byte(strings.NewReplacer(stem+".dwo", object, stem+".gcda", "unit.gcda").Replace(string(text)))
	table := bytes.Index(text, []byte("\n.LASF")) + 1
	entries := text[table:]
	if at := producer().FindSubmatchIndex(entries); table > 0 && at != nil {
		text = slices.Concat(text[:table], entries[at[2]:at[3]], []byte("\"\n"), entries[:at[0]], entries[at[1]:])
	}
	return os.WriteFile(assembly, text, 0o600)
}
