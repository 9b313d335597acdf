package lit

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Command is opt or llc with its options, without those that name its input or select its output.
type Command struct {
	Tool string
	// Args contain placeholders; ExpandArgs replaces them.
	Args []string
	// Files are the temporary files that Args name, and that earlier commands write.
	Files []TemporaryFile
}

// TemporaryFile is a file that a test creates. Path contains placeholders.
type TemporaryFile struct {
	Path    string
	Content Content
}

// ExpandArgs returns Args with real paths. A path that does not exist in the source tree can
// only be an output, so it is redirected to the working directory.
func (c Command) ExpandArgs(paths Paths) []string {
	args := make([]string, len(c.Args))
	for i, arg := range c.Args {
		args[i] = paths.Expand(arg)
		if prefix, path := splitPathOption(arg); isSourcePath(path) {
			if _, err := os.Stat(paths.Expand(path)); err != nil {
				args[i] = prefix + filepath.Base(paths.Expand(path))
			}
		}
	}
	return args
}

// ListTemporaryPaths returns the temporary files that Args name, relative to the working directory.
func (c Command) ListTemporaryPaths() []string {
	var paths []string
	for _, arg := range c.Args {
		if _, path := splitPathOption(arg); isTemporaryPath(path) {
			paths = append(paths, Paths{}.Expand(path))
		}
	}
	return paths
}

// Option returns the value of the last option with a name, such as "passes".
func (c Command) Option(name string) string {
	for _, arg := range slices.Backward(c.Args) {
		if value, found := strings.CutPrefix(arg, "-"+name+"="); found {
			return value
		}
	}
	return ""
}

var levelOption = regexp.MustCompile(`^--?(O[0-3sz])$`)

// Pipeline returns what an opt command runs, in the syntax of -passes, and its other options.
// The pipeline is empty for the legacy pass manager, whose passes are options.
func (c Command) Pipeline() (pipeline string, options []string) {
	for _, arg := range c.Args {
		if match := levelOption.FindStringSubmatch(arg); match != nil {
			pipeline = "default<" + match[1] + ">"
		} else if passes, found := strings.CutPrefix(arg, "-passes="); found {
			pipeline = passes
		} else {
			options = append(options, arg)
		}
	}
	return pipeline, options
}

var (
	passParameters = regexp.MustCompile(`<[^<>]*(?:<[^<>]*>[^<>]*)*>`)
	passName       = regexp.MustCompile(`[\w-]+\(?`)
	// readOnlyPass matches the passes that do not change code.
	readOnlyPass = regexp.MustCompile(`^(print|verify|require|invalidate|dot-|view-|no-op-|aa-eval|lint|debugify|check-debugify|instnamer)`)
	// nonPassOption matches the arguments of opt that are not legacy passes.
	nonPassOption = regexp.MustCompile(`=|^[^-]|^--?(mtriple|mcpu|mattr|data-layout|verify.*|disable-.*|preserve-.*)$`)
)

// Passes returns the names of the requested passes that may change code. It is empty for llc's
// default pipeline.
func (c Command) Passes() []string {
	pipeline, options := c.Pipeline()
	if c.Tool == "llc" {
		pipeline = c.Option("passes")
		for _, arg := range c.Args {
			if passes, found := strings.CutPrefix(arg, "-run-pass="); found {
				pipeline += "," + passes
			}
		}
	} else if pipeline == "" {
		pipeline = strings.Join(slices.DeleteFunc(options, nonPassOption.MatchString), ",")
	}
	var names []string
	for _, name := range passName.FindAllString(passParameters.ReplaceAllString(pipeline, ""), -1) {
		name = strings.TrimLeft(name, "-")
		isAdaptor := strings.HasSuffix(name, "(")
		if !isAdaptor && !readOnlyPass.MatchString(name) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// SolePass returns the pass that the command runs, if it runs exactly one.
func (c Command) SolePass() string {
	pipeline, _ := c.Pipeline()
	// A name with an optimisation level, such as default<O2>, is a whole pipeline.
	if passes := c.Passes(); len(passes) == 1 && !strings.Contains(pipeline, passes[0]+"<O") {
		return passes[0]
	}
	return ""
}

// Transforms reports whether the command may change code.
func (c Command) Transforms() bool {
	if c.Tool == "llc" && c.Option("run-pass")+c.Option("passes") == "" {
		return true
	}
	return slices.ContainsFunc(c.Passes(), func(name string) bool { return name != "none" })
}

// EmitsObject reports whether the command runs llc to the end of its pipeline.
func (c Command) EmitsObject() bool {
	return c.Tool == "llc" && c.Option("run-pass")+c.Option("passes")+c.Option("stop-after")+c.Option("stop-before") == ""
}

var passSelectionOption = regexp.MustCompile(`^--?(passes|run-pass|start-before|start-after|stop-before|stop-after|enable-new-pm)(=|$)`)

// WithMachinePass returns a command of llc that runs only pass. It keeps the other options, since
// some, such as -emit-call-site-info, determine whether llc accepts a MIR file.
func (c Command) WithMachinePass(pass string) Command {
	c.Args = append(slices.DeleteFunc(slices.Clone(c.Args), passSelectionOption.MatchString), "-run-pass="+pass)
	return c
}

var targetOption = regexp.MustCompile(`^--?(mtriple|march|mcpu|mattr|data-layout|target-abi|disable-verify)(=|$)`)

// TargetOptions returns the options that determine how a tool parses the command's input.
func (c Command) TargetOptions() []string {
	var options []string
	for i, arg := range c.Args {
		if !targetOption.MatchString(arg) {
			continue
		}
		options = append(options, arg)
		takesNextWord := !strings.Contains(arg, "=") && !strings.HasSuffix(arg, "disable-verify")
		if takesNextWord && i+1 < len(c.Args) {
			options = append(options, c.Args[i+1])
		}
	}
	return options
}
