package llvm

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/corpus/input"
	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/sys/proc"
	"github.com/digate/digate/internal/toolchain"
)

// Optimizer implements Source.
func (c *Clang) Optimizer(ctx context.Context, unit corpus.Unit) (*Optimizer, error) {
	driver := c.driver(unit)
	return c.optimizers.Do(cache.Digest(append([]string{unit.WorkDir(), unit.Passes, filepath.Ext(unit.Source)}, driver...)...), func() (*Optimizer, error) {
		if err := c.command.Check(unit); err != nil {
			return nil, err
		}
		plan, err := c.execContext.RunDriver(ctx, proc.Command{Dir: unit.WorkDir(), Args: slices.Concat(driver, planOnly, toolchain.SourceArgs(unit))})
		if err != nil {
			return nil, err
		}
		job := compileJob(string(plan.Stderr))
		if job == nil {
			return nil, fmt.Errorf("%s does not compile %s: %s", c.identity.Version, unit.Source, (&proc.Failure{Stderr: plan.Stderr}).Complaint())
		}
		return c.newOptimizer(ctx, unit, job)
	})
}

// planOnly prints the driver's jobs. With -c, a compiler cache would expect an object.
var planOnly = []string{"-###", "-S", "-o", "unit.s"}

// passedFlags asks the driver for its flags, in the form in which it records them.
func passedFlags(ctx context.Context, execContext toolchain.ExecContext, command []string) []string {
	const record = "-grecord-command-line"
	plan, _ := execContext.RunDriver(ctx, proc.Command{Args: slices.Concat(command, []string{record}, planOnly, []string{"-x", "c", os.DevNull})})
	job := compileJob(string(plan.Stderr))
	index := slices.Index(job, "-dwarf-debug-flags")
	if index < 0 || index+1 == len(job) {
		return nil
	}
	return slices.DeleteFunc(strings.Fields(strings.ReplaceAll(job[index+1], `\ `, "_")), func(flag string) bool { return flag == record })
}

// process has the driver link for a target whose linker can be replaced.
func (c *Clang) process(ctx context.Context, dir string) (toolchain.Process, error) {
	return c.processes.Do(dir, func() (toolchain.Process, error) {
		return c.execContext.Observe(ctx, dir, c.command.Words, func(script string) []string {
			return []string{"--target=x86_64-linux-gnu", "--ld-path=" + script, "-w", "-o", script + ".out", "-lc"}
		})
	})
}

// compileJob is the last -cc1 command in the output of -###: the host's, where
// there is a device's too.
func compileJob(plan string) []string {
	var job []string
	for _, line := range plannedJob.FindAllString(plan, -1) {
		if !strings.Contains(line, `"-cc1"`) {
			continue
		}
		job = nil
		for _, quoted := range quotedWord.FindAllStringSubmatch(line, -1) {
			job = append(job, escapedByte.ReplaceAllString(quoted[1], "$1"))
		}
	}
	return job
}

var (
	quotedWord = regexp.MustCompile(`"((?:[^"\\]|\\.)*)"`)
	// A word can hold a line break.
	plannedJob  = regexp.MustCompile(`(?m)^(?: ` + quotedWord.String() + `)+`)
	escapedByte = regexp.MustCompile(`\\(.)`)
)

// newOptimizer reads a unit's options from clang's own job, which has them
// whether they came from flags, a wrapper script or a configuration file.
func (c *Clang) newOptimizer(ctx context.Context, unit corpus.Unit, job []string) (*Optimizer, error) {
	program, err := filepath.EvalSymlinks(job[0])
	if err != nil {
		return nil, err
	}
	process, err := c.process(ctx, unit.WorkDir())
	if err != nil {
		return nil, err
	}
	major, _, _ := strings.Cut(c.version, ".")
	o := &Optimizer{execContext: c.execContext, version: c.version, bin: filepath.Dir(program), process: process, driver: c.driver(unit), level: "O0", passes: unit.Passes}
	o.Major, _ = strconv.Atoi(major)
	var settings []string
	for i := 1; i < len(job); i++ {
		word, value := job[i], job[min(i+1, len(job)-1)]
		switch plugin, isPlugin := strings.CutPrefix(word, "-fpass-plugin="); {
		case word == "-o" || word == "-main-file-name" || word == "-x" && i == len(job)-3:
			// These, and the input that ends the job, are the unit's own.
			i++
			continue
		case i == len(job)-1 || strings.HasPrefix(word, "-fcoverage-compilation-dir="):
			continue
		case isPlugin:
			o.plugins = append(o.plugins, process.Locate(plugin))
		case word == "-load":
			o.libraries = append(o.libraries, process.Locate(value))
		case word == "-mllvm":
			o.options = append(o.options, value)
		case word == "-resource-dir":
			o.resources = value
		case word == "-triple":
			o.triple = value
		case optimisationLevel.MatchString(word):
			o.level = strings.NewReplacer("Ofast", "O3", "Og", "O1").Replace(word[1:])
		}
		settings = append(settings, word)
	}
	o.GlobalISel = slices.ContainsFunc(o.options, func(option string) bool { return strings.Contains(option, "-global-isel") }) ||
		o.level == "O0" && (strings.HasPrefix(o.triple, "aarch64") || strings.HasPrefix(o.triple, "arm64"))
	o.splitsDWARF = slices.Contains(job, "-split-dwarf-file")
	o.tuning = []string{
		"-vectorize-loops=" + strconv.FormatBool(slices.Contains(job, "-vectorize-loops")),
		"-vectorize-slp=" + strconv.FormatBool(slices.Contains(job, "-vectorize-slp")),
		"-disable-loop-unrolling=" + strconv.FormatBool(slices.Contains(job, "-fno-unroll-loops")),
	}
	for i, word := range settings {
		settings[i] = strings.Replace(word, o.resources, resourcesAlias, 1)
	}
	if slices.ContainsFunc(job, coverageFile.MatchString) {
		if err := o.leaveWorkTree(); err != nil {
			return nil, err
		}
	}
	if slices.Contains(job, "-no-integrated-as") {
		assembler, _ := c.execContext.RunDriver(ctx, proc.Command{Dir: process.Dir, Args: append(c.driver(unit), "-print-prog-name=as")})
		settings = append(settings, strings.TrimSpace(string(assembler.Stdout)))
	}
	return o, o.identify(ctx, program, slices.Concat(c.command.Words, settings, toolchain.PrebuiltInputs(process.Dir, job)))
}

var coverageFile = regexp.MustCompile(`^-coverage-(notes|data)-file`)

// leaveWorkTree moves the tools to a scratch folder, since gcov's pass writes where it runs.
func (o *Optimizer) leaveWorkTree() (err error) {
	o.driver, o.options = input.AnchorFlags(o.driver, o.process.Dir), input.AnchorFlags(o.options, o.process.Dir)
	o.scratchDir, _, err = o.execContext.Scratch.Dir()
	return err
}

var optimisationLevel = regexp.MustCompile(`^-O([0-3szg]|fast)$`)
