package golang

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/sys/disk"
	"github.com/digate/digate/internal/toolchain"
)

// target is the program that a unit stands for.
type target struct {
	// pattern names it to the go command.
	pattern string
	digest  string
}

// listed is a package as go list describes it.
type listed struct {
	Dir, ImportPath, Name, DefaultGODEBUG          string
	GoFiles, SFiles, HFiles, SysoFiles, EmbedFiles []string
	TestGoFiles, XTestGoFiles                      []string
	Module                                         struct{ Version, GoVersion string }
}

func (g *Go) list(ctx context.Context, unit corpus.Unit, args ...string) ([]listed, error) {
	const fields = "-json=Dir,ImportPath,Name,DefaultGODEBUG,GoFiles,SFiles,HFiles,SysoFiles,EmbedFiles,TestGoFiles,XTestGoFiles,Module"
	output, err := g.run(ctx, unit, []string{"list", fields}, g.buildFlags(unit), args)
	var packages []listed
	for decoder := json.NewDecoder(bytes.NewReader(output.Stdout)); err == nil && decoder.More(); {
		packages = append(packages, listed{})
		err = decoder.Decode(&packages[len(packages)-1])
	}
	if err == nil && len(packages) == 0 {
		err = errors.New("go list gave no package")
	}
	return packages, err
}

// target is the file's package if it is part of one in a module, and otherwise
// the file alone.
func (g *Go) target(ctx context.Context, unit corpus.Unit) (target, error) {
	return g.targets.Do(unit.Name, func() (target, error) {
		if err := cmp.Or(toolchain.CheckLanguage(g, unit, corpus.Go), g.checkAgreement(unit.Flags)); err != nil {
			return target{}, err
		}
		file := filepath.Base(unit.Source)
		t := target{pattern: "./" + file}
		if own, err := g.list(ctx, unit, "."); err == nil && slices.Contains(slices.Concat(own[0].GoFiles, own[0].TestGoFiles, own[0].XTestGoFiles), file) {
			t.pattern = "."
		}
		packages, err := g.list(ctx, unit, "-deps", fmt.Sprintf("-test=%t", isTest(unit)), t.pattern)
		if err != nil {
			return t, err
		}
		if last := packages[len(packages)-1]; last.Name != "main" && !isTest(unit) {
			return t, fmt.Errorf("package %s is not a program; name a file of a main package, or a _test.go file", last.Name)
		}
		t.digest, err = g.digest(ctx, unit, packages)
		return t, err
	})
}

func (g *Go) digest(ctx context.Context, unit corpus.Unit, packages []listed) (string, error) {
	installed, err := g.installation(ctx)
	if err != nil {
		return "", err
	}
	if installed.usesC {
		return "", errors.New("with cgo the result depends on a C compiler too; build this program as a project")
	}
	dir := filepath.Dir(unit.Path())
	flags, err := g.execContext.DigestWords(dir, slices.Concat(g.buildFlags(unit), g.overlaid(unit), []string{"default.pgo"}))
	if err != nil {
		return "", err
	}
	parts := []string{installed.digest, flags, unit.Source}
	for _, name := range []string{"GOCOMPILEDEBUG", "GOCLOBBERDEADHASH"} {
		parts = append(parts, os.Getenv(name))
	}
	for _, p := range packages {
		parts = append(parts, p.ImportPath, p.Module.Version, p.Module.GoVersion, p.DefaultGODEBUG)
		for _, name := range slices.Concat(p.GoFiles, p.SFiles, p.HFiles, p.SysoFiles, p.EmbedFiles) {
			// The go command derives a test's main file from the others.
			if filepath.IsAbs(name) {
				continue
			}
			digest, err := g.execContext.Digester.File(filepath.Join(p.Dir, name))
			if err != nil {
				return "", err
			}
			parts = append(parts, name, digest)
		}
	}
	return cache.Digest(parts...), nil
}

// overlaid lists the files that -overlay puts in the place of others, which go list
// does not show. The go command itself reports an overlay that cannot be read.
func (g *Go) overlaid(unit corpus.Unit) []string {
	_, path, _ := strings.Cut(cmp.Or(settings(g.buildFlags(unit))["overlay"], g.preset["overlay"]), "=")
	text, _ := os.ReadFile(disk.Resolve(filepath.Dir(unit.Path()), path))
	var overlay struct{ Replace map[string]string }
	_ = json.Unmarshal(text, &overlay)
	return slices.Sorted(maps.Values(overlay.Replace))
}
