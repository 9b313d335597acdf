package llvm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/sys/parallel"
	"github.com/digate/digate/internal/sys/proc"
	"github.com/digate/digate/internal/toolchain"
)

// Optimizer runs IR through one LLVM with one unit's options.
type Optimizer struct {
	// Major is the version of LLVM.
	Major int
	// Digest identifies everything that its output depends on but the input.
	Digest     string
	GlobalISel bool

	execContext toolchain.ExecContext
	version     string
	// bin holds the tools, and process is how they run: as the compiler does.
	bin         string
	process     toolchain.Process
	splitsDWARF bool
	// onlyLowers is for a lit test's run of llc: there is no middle end, and options are all of llc's.
	onlyLowers bool
	// scratchDir is where they run instead, if their options may write files.
	scratchDir string
	// driver is a clang command that accepts IR.
	driver    []string
	triple    string
	resources string
	level     string
	// passes is the user's own pipeline, which replaces the level's.
	passes string
	// options are LLVM's own flags, and tuning those that make opt's default
	// pipeline follow clang's.
	options, tuning    []string
	plugins, libraries []string
	// program digests LLVM itself, without plugins or options.
	program string
	// substitutesFor digests the front end's own LLVM, if the tools are from PATH.
	substitutesFor string

	pipeline parallel.Once[*Pipeline]
	tracks   parallel.Once[bool]
	backEnds parallel.Once[backEndPipeline]
}

// identify fills in the digests, and the level that opt knows.
func (o *Optimizer) identify(ctx context.Context, program string, settings []string) error {
	var programErr error
	o.program, programErr = o.execContext.DigestPrograms(ctx, o.process, program)
	others, othersErr := o.execContext.DigestPrograms(ctx, o.process, slices.Concat(o.plugins, o.libraries, []string{o.toolPath("opt"), o.toolPath("llc")})...)
	words, wordErr := o.execContext.DigestWords(o.process.Dir, slices.Concat(settings, o.process.Env, []string{o.toolPath("llvm-dwarfdump")}))
	o.Digest = cache.Digest(o.program, others, words, o.passes)
	if o.level == "Os" || o.level == "Oz" {
		// From some point in LLVM 23, these are O2 with an attribute on each function.
		if _, err := o.Tool(ctx, "opt", []byte(probe), "-passes=default<"+o.level+">", "-disable-output"); toolchain.Refused(err) {
			o.level = "O2"
		}
	}
	return errors.Join(programErr, othersErr, wordErr)
}

func (o *Optimizer) dir() string { return cmp.Or(o.scratchDir, o.process.Dir) }

// toolPath is where a tool of this LLVM would be: beside the real compiler,
// since one found on PATH may be of any version.
func (o *Optimizer) toolPath(name string) string { return filepath.Join(o.bin, name) }

// Has returns an unsupported error unless the tool is installed.
func (o *Optimizer) Has(name string) error {
	if _, err := exec.LookPath(o.toolPath(name)); err != nil {
		return toolchain.Unsupported(fmt.Sprintf("there is no %s beside the compiler; build or install LLVM %d's", name, o.Major))
	}
	return nil
}

// hasty is the environment of runs on IR. Debugify allocates and frees without
// pause, and these settings of glibc's save a fifth of its time. Naming the frames
// of a crash takes a second, and nothing reads them.
var hasty = []string{
	"GLIBC_TUNABLES=glibc.malloc.tcache_count=2000:glibc.malloc.top_pad=16777216:glibc.malloc.hugetlb=1:glibc.malloc.mxfast=0",
	"LLVM_DISABLE_SYMBOLIZATION=1",
}

// Tool runs one of LLVM's tools.
func (o *Optimizer) Tool(ctx context.Context, name string, stdin []byte, args ...string) (proc.Output, error) {
	return o.Run(ctx, proc.Command{Args: append([]string{name}, args...), Stdin: stdin})
}

// Run is Tool for a command that needs limits or a folder of its own.
func (o *Optimizer) Run(ctx context.Context, command proc.Command) (proc.Output, error) {
	if err := o.Has(command.Args[0]); err != nil {
		return proc.Output{}, err
	}
	command.Args = slices.Concat([]string{o.toolPath(command.Args[0])}, command.Args[1:])
	command.Env = slices.Concat(hasty, o.process.Env, command.Env)
	if command.Dir == "" {
		command.Dir = o.dir()
	}
	return o.execContext.Runner.Run(ctx, command)
}

// Environment is what the commands of this LLVM's tools need set.
func (o *Optimizer) Environment() []string { return o.process.Env }

// OptCommand is opt with the unit's plugins and options.
func (o *Optimizer) OptCommand() []string {
	return slices.Concat([]string{o.toolPath("opt")}, o.pluginOptions(), o.options)
}

func (o *Optimizer) pluginOptions() (options []string) {
	for _, library := range o.libraries {
		options = append(options, "-load="+library)
	}
	for _, plugin := range o.plugins {
		options = append(options, "-load-pass-plugin="+plugin)
	}
	return options
}

// LLCCommand is llc, set to write an object much as clang's back end would.
func (o *Optimizer) LLCCommand() []string {
	if o.onlyLowers {
		return slices.Concat([]string{o.toolPath("llc")}, o.options, []string{"-filetype=obj"})
	}
	level := strings.NewReplacer("Os", "O2", "Oz", "O2").Replace(o.level)
	return slices.Concat([]string{o.toolPath("llc")}, o.options, []string{"-" + level, "-relocation-model=pic", "-filetype=obj"})
}

// Passes is the value of opt's -passes for the unit's whole pipeline.
func (o *Optimizer) Passes() string { return cmp.Or(o.passes, "default<"+o.level+">") }

// opt runs a pipeline on IR.
func (o *Optimizer) opt(ctx context.Context, ir []byte, pipeline string, args ...string) (proc.Output, error) {
	command := o.OptCommand()[1:]
	if strings.Contains(pipeline, "<O") {
		// LLVM 14 refuses an option that is given twice.
		command = append(command, slices.DeleteFunc(slices.Clone(o.tuning), func(flag string) bool {
			name, _, _ := strings.Cut(flag, "=")
			return slices.ContainsFunc(o.options, func(option string) bool { return strings.Contains(option, name) })
		})...)
	}
	return o.Tool(ctx, "opt", ir, slices.Concat(command, []string{"-passes=" + pipeline}, args)...)
}

var targetTriple = regexp.MustCompile(`(?m)^target triple = "(.+)"`)

// HasDriver reports whether there is a clang to give IR to.
func (o *Optimizer) HasDriver() bool { return len(o.driver) > 0 }

// ClangCommand is the compiler's command for IR on standard input.
func (o *Optimizer) ClangCommand(ir []byte) []string {
	command := slices.Clone(o.driver)
	if match := targetTriple.FindSubmatch(ir[:min(len(ir), 4096)]); match != nil && string(match[1]) != o.triple {
		command = append(command, "--target="+string(match[1]))
	}
	return append(command, "-x", "ir", "-")
}

func (o *Optimizer) clang(ctx context.Context, ir []byte, args ...string) (proc.Output, error) {
	if len(o.driver) == 0 {
		return proc.Output{}, toolchain.Unsupported("this compiler cannot be given IR")
	}
	return o.execContext.RunDriver(ctx, proc.Command{Dir: o.dir(), Env: hasty, Stdin: ir, Args: append(o.ClangCommand(ir), args...)})
}

// throughClang passes LLVM's own options through the driver.
func throughClang(options ...string) []string {
	var args []string
	for _, option := range options {
		args = append(args, "-mllvm", option)
	}
	return args
}

// keepNames lets a finding name values as their author knows them, and tracing recognise them.
const keepNames = "-fno-discard-value-names"

// middleEnd runs the unit's whole pipeline and prints the result. Clang does it
// where it can, since only that is exactly what the real compilation does.
func (o *Optimizer) middleEnd(ctx context.Context, ir string, options ...string) (proc.Output, error) {
	if o.onlyLowers {
		return proc.Output{Stdout: []byte(ir)}, nil
	}
	if o.RunsOpt() {
		return o.opt(ctx, []byte(ir), o.Passes(), append(options, "-S")...)
	}
	return o.clang(ctx, []byte(ir), append(throughClang(options...), keepNames, "-S", "-emit-llvm", "-o", "-")...)
}

// Optimize returns IR as the back end would get it.
func (o *Optimizer) Optimize(ctx context.Context, ir string) (string, error) {
	output, err := o.middleEnd(ctx, ir)
	return string(output.Stdout), err
}

func (o *Optimizer) backEnd(ctx context.Context, ir []byte, args ...string) (proc.Output, error) {
	if len(o.driver) == 0 {
		return o.llc(ctx, ir, args)
	}
	return o.clang(ctx, ir, append([]string{"-Xclang", "-disable-llvm-passes"}, args...)...)
}

// Lower runs only the back end, and writes an object.
func (o *Optimizer) Lower(ctx context.Context, ir, object string) error {
	_, err := o.backEnd(ctx, []byte(ir), "-c", "-o", object)
	return err
}

// Compile optimises IR and writes an object.
func (o *Optimizer) Compile(ctx context.Context, ir, object string) error {
	if !o.RunsOpt() {
		_, err := o.clang(ctx, []byte(ir), "-c", "-o", object)
		return err
	}
	optimized, err := o.Optimize(ctx, ir)
	if err != nil {
		return err
	}
	return o.Lower(ctx, optimized, object)
}
