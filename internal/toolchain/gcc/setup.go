package gcc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/sys/disk"
	"github.com/digate/digate/internal/sys/proc"
	"github.com/digate/digate/internal/toolchain"
)

// setup is what the driver makes of one set of flags.
type setup struct {
	// program digests cc1 and its plugins, and digest adds the assembler and the
	// options.
	program, digest string
	// aliases pair each folder of GCC's own headers, which each side has in a
	// different place, with what stands for it.
	aliases []string
}

// setup reads the driver's own jobs, which name the real cc1 and have every
// option, whether it came from flags, a wrapper script or a specs file.
func (g *GCC) setup(ctx context.Context, unit corpus.Unit) (*setup, error) {
	if err := toolchain.CheckLanguage(g, unit, corpus.C, corpus.CXX); err != nil {
		return nil, err
	}
	extension := filepath.Ext(unit.Source)
	return g.setups.Do(cache.Digest(append([]string{unit.WorkDir(), extension}, g.driver(unit)...)...), func() (*setup, error) {
		if err := g.command.Check(unit); err != nil {
			return nil, err
		}
		process, err := g.process(ctx, unit.WorkDir())
		if err != nil {
			return nil, err
		}
		// Other units share the result, so it must not name this one.
		unit.Source = "unit" + extension
		plan, err := g.run(ctx, unit, append([]string{"-###", "-pipe", "-c", "-o", "unit.o", uncacheable}, toolchain.SourceArgs(unit)...)...)
		if err != nil {
			return nil, err
		}
		jobs, err := readJobs(string(plan.Stderr), process.Dir)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", g.identity.Version, err)
		}
		s := &setup{}
		if s.aliases, err = g.headerAliases(ctx, unit); err != nil {
			return nil, err
		}
		var programs []string
		for _, job := range jobs {
			programs = append(programs, job[0])
		}
		plugins, err := g.plugins(ctx, unit, jobs[0])
		if err != nil {
			return nil, err
		}
		var programErr error
		s.program, programErr = g.execContext.DigestPrograms(ctx, process, append(plugins, programs[0])...)
		others, othersErr := g.execContext.DigestPrograms(ctx, process, programs[1:]...)
		options, optionsErr := g.execContext.DigestWords(process.Dir, slices.Concat(append(jobs, g.driver(unit), process.Env, toolchain.PrebuiltInputs(process.Dir, jobs[0]))...))
		s.digest = cache.Digest(s.program, others, options)
		return s, errors.Join(programErr, othersErr, optionsErr)
	})
}

// uncacheable keeps a compiler cache inside a wrapper from expecting an object of -###.
const uncacheable = "-P"

var driverOptions = regexp.MustCompile(`(?m)^COLLECT_GCC_OPTIONS=(.*)`)

// passedFlags asks the driver for its flags.
func passedFlags(ctx context.Context, execContext toolchain.ExecContext, command []string) []string {
	plan, _ := execContext.RunDriver(ctx, proc.Command{Args: slices.Concat(command, []string{"-###", "-S", "-x", "c", os.DevNull})})
	match := driverOptions.FindSubmatch(plan.Stderr)
	if match == nil {
		return nil
	}
	flags, _ := shell.Split(string(match[1]))
	return flags
}

func (g *GCC) process(ctx context.Context, dir string) (toolchain.Process, error) {
	return g.processes.Do(dir, func() (toolchain.Process, error) {
		return g.execContext.Observe(ctx, dir, g.command.Words, func(script string) []string { return []string{"-wrapper", script, "-E", "-x", "c", "-"} })
	})
}

// readJobs lists the commands that -### printed, each with its program's full path.
func readJobs(plan, dir string) ([][]string, error) {
	var jobs [][]string
	for line := range strings.Lines(plan) {
		if !strings.HasPrefix(line, " ") {
			continue
		}
		job, err := shell.Fields(strings.TrimSuffix(strings.TrimSpace(line), "|"), func(string) string { return "" })
		if err != nil || len(job) == 0 {
			return nil, fmt.Errorf("cannot read its command %.100q", line)
		}
		if filepath.Base(job[0]) != job[0] {
			job[0] = disk.Resolve(dir, job[0])
		}
		if job[0], err = exec.LookPath(job[0]); err != nil {
			return nil, fmt.Errorf("a part of it is missing: %w", err)
		}
		jobs = append(jobs, job)
	}
	if len(jobs) == 0 {
		return nil, errors.New("it compiles no such file")
	}
	return jobs, nil
}

// locate finds one of GCC's own files or folders.
func (g *GCC) locate(ctx context.Context, unit corpus.Unit, name string) (string, error) {
	output, err := g.run(ctx, unit, "-print-file-name="+name)
	return strings.TrimSpace(string(output.Stdout)), err
}

func (g *GCC) plugins(ctx context.Context, unit corpus.Unit, job []string) ([]string, error) {
	var paths []string
	for _, word := range job {
		path, isPlugin := strings.CutPrefix(word, "-fplugin=")
		if isPlugin && !strings.ContainsAny(path, "./") {
			var err error
			if path, err = g.locate(ctx, unit, "plugin/"+path+".so"); err != nil {
				return nil, err
			}
		}
		if isPlugin {
			paths = append(paths, disk.Resolve(unit.WorkDir(), path))
		}
	}
	return paths, nil
}

func (g *GCC) headerAliases(ctx context.Context, unit corpus.Unit) ([]string, error) {
	own, err := g.locate(ctx, unit, "include")
	if err != nil || !filepath.IsAbs(own) {
		return nil, err
	}
	// GCC shortens the paths of system headers where it can.
	aliases := []string{own, "/gcc/include", filepath.Clean(own), "/gcc/include"}
	// An installed GCC has these in PREFIX/lib/gcc/TARGET/VERSION/include.
	library := filepath.Join(own, "../../../../../include/c++")
	if _, err := os.Stat(library); err == nil {
		aliases = append(aliases, library, "/usr/include/c++")
	}
	return aliases, nil
}

// prefixMaps keep the place of GCC out of an object. They follow the corpus's, since
// the last that matches wins, and GCC may have been built inside the corpus's folder.
func (s *setup) prefixMaps() []string {
	var flags []string
	for pair := range slices.Chunk(s.aliases, 2) {
		flags = append(flags, "-ffile-prefix-map="+pair[0]+"="+pair[1])
	}
	return flags
}
