// Package golang drives the Go toolchain through its go command. Go's objects
// have no DWARF until they are linked, so a unit is a whole program.
package golang

import (
	"context"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gofrs/flock"

	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/sys/parallel"
	"github.com/digate/digate/internal/sys/proc"
	"github.com/digate/digate/internal/textutil/escape"
	"github.com/digate/digate/internal/toolchain"
)

// Go is a go command, whose own flags are build flags.
type Go struct {
	execContext    toolchain.ExecContext
	program, flags []string
	identity       toolchain.Identity
	// preset is what GOFLAGS sets, which a flag of digate's would override.
	preset toolchain.Settings

	installations parallel.Once[installation]
	targets       parallel.Once[target]
	warming       sync.Once
}

// ownToolchain keeps the user's settings from selecting another toolchain.
var ownToolchain = []string{"GOROOT=", "GOTOOLCHAIN=local"}

// environment also keeps a C compiler from having a part in the result.
func environment() []string { return slices.Concat(ownToolchain, []string{"CGO_ENABLED=0"}) }

// Recognize returns the Go toolchain that command runs, or nil. The go command
// prints no banner for --version.
func Recognize(ctx context.Context, execContext toolchain.ExecContext, command []string, banner string) toolchain.Compiler {
	if banner != "" {
		return nil
	}
	g := &Go{execContext: execContext}
	g.program, g.flags = toolchain.SplitCommand(command)
	installed, err := g.installation(ctx)
	if err != nil {
		return nil
	}
	g.identity, g.preset = installed.identity, settings(strings.Fields(installed.flags))
	return g
}

// Identity implements toolchain.Compiler.
func (g *Go) Identity() toolchain.Identity { return g.identity }

// buildFlags keep the places of the corpus and of GOROOT out of the program.
func (g *Go) buildFlags(unit corpus.Unit) []string {
	defaults := slices.DeleteFunc([]string{"-trimpath", "-buildvcs=false", "-ldflags=-buildid= -compressdwarf=false"},
		func(flag string) bool { return g.preset[setting(flag)] != "" })
	return slices.Concat(defaults, g.flags, unit.Flags)
}

// setting names what a build flag sets. Of several -gcflags that match a package,
// only the last counts.
func setting(flag string) string {
	name, _, _ := strings.Cut(strings.TrimLeft(flag, `-'"`), "=")
	return name
}

// takesValue is a flag that may have its value in the next word.
var takesValue = regexp.MustCompile(`^--?(\w+flags|tags|pgo|buildmode|toolexec|overlay|mod|modfile)$`)

func settings(words []string) toolchain.Settings {
	var flags []string
	for i, word := range words {
		if i > 0 && takesValue.MatchString(words[i-1]) {
			flags[len(flags)-1] += "=" + word
		} else {
			flags = append(flags, word)
		}
	}
	return toolchain.ReadSettings(flags, setting)
}

func (g *Go) checkAgreement(flags []string) error {
	return toolchain.CheckAgreement(settings(g.flags), settings(flags))
}

func isTest(unit corpus.Unit) bool { return strings.HasSuffix(unit.Source, "_test.go") }

// verb is the go command that writes a unit's program.
func verb(unit corpus.Unit) []string {
	if isTest(unit) {
		return []string{"test", "-c", "-vet=off"}
	}
	return []string{"build"}
}

// CommandLine implements toolchain.Compiler.
func (g *Go) CommandLine(unit corpus.Unit) []string {
	return slices.Concat(g.program, []string{"-C", filepath.Dir(unit.Source)}, verb(unit), g.flags, unit.Flags)
}

// Tools implements toolchain.Compiler. A project may use cgo, since its result
// is never taken from the cache.
func (g *Go) Tools(ctx context.Context, _ string, flags []string) ([]toolchain.Tool, error) {
	installed, err := g.installation(ctx)
	variables := []string{"GOCACHE=" + installed.buildCache, "GOFLAGS=" + installed.flags + " " + escape.Shell(g.buildFlags(corpus.Unit{Flags: flags}))}
	return []toolchain.Tool{{Name: "go", Variable: "GO", Before: slices.Concat([]string{"env"}, ownToolchain, variables, g.program)}}, errors.Join(err, g.checkAgreement(flags))
}

// run runs the go command in the folder of a unit's source.
func (g *Go) run(ctx context.Context, unit corpus.Unit, args ...[]string) (proc.Output, error) {
	installed, err := g.installation(ctx)
	if err != nil {
		return proc.Output{}, err
	}
	dir := filepath.Dir(unit.Path())
	return g.execContext.Runner.Run(ctx, proc.Command{Dir: dir, Args: slices.Concat(g.program, slices.Concat(args...)),
		Env: append(environment(), "PWD="+dir, "GOCACHE="+installed.buildCache)})
}

// Fingerprint implements toolchain.Compiler.
func (g *Go) Fingerprint(ctx context.Context, unit corpus.Unit) (string, error) {
	target, err := g.target(ctx, unit)
	return target.digest, err
}

// Compile implements toolchain.Compiler.
func (g *Go) Compile(ctx context.Context, unit corpus.Unit, request toolchain.Request) (toolchain.CompileOutputs, error) {
	if request.NoDebug {
		return toolchain.CompileOutputs{}, toolchain.Unsupported("Go has no -g to leave out")
	}
	target, err := g.target(ctx, unit)
	if err != nil {
		return toolchain.CompileOutputs{}, err
	}
	products := toolchain.CompileOutputs{Object: filepath.Join(request.Dir, "unit")}
	installed, err := g.installation(ctx)
	if err != nil {
		return products, err
	}
	build := sync.OnceValue(func() error {
		_, err := g.run(ctx, unit, verb(unit), g.buildFlags(unit), []string{"-o", products.Object, target.pattern})
		return err
	})
	// Builds that start together on an empty cache would each compile the runtime.
	g.warming.Do(func() {
		if lock := flock.New(installed.buildCache + ".lock"); lock.Lock() == nil {
			defer lock.Close()
			_ = build()
		}
	})
	return products, build()
}
