// Package config reads .digate.yml.
//
// The types in this file are the schema. Decoding, the suggestions for a
// mistyped key and the JSON Schema all come from their tags: "yaml" is the key,
// with ",required" if it must be there, and "help" says what it means.
package config

import "github.com/digate/digate/internal/corpus"

// DefaultPath is where the configuration lives in a repository.
const DefaultPath = ".digate.yml"

// Config is one configuration file.
type Config struct {
	Version        int             `yaml:"version,required" help:"The format of this file: 1."`
	Name           Name            `yaml:"name" help:"Tells this configuration from others of the repository."`
	Build          Build           `yaml:"build" help:"How to get each side's compiler."`
	Corpus         []Group         `yaml:"corpus" help:"What both compilers compile. The default is the starter corpus."`
	Thresholds     []Threshold     `yaml:"thresholds" help:"Limits on metrics."`
	Rules          Mapping[Level]  `yaml:"rules" help:"The level of each rule's findings."`
	Metrics        Mapping[string] `yaml:"metrics" help:"Metrics derived from others, each by an expression."`
	Counters       Counters        `yaml:"counters" help:"How the compiler's counters are totalled."`
	Waivers        []Waiver        `yaml:"waivers" help:"Known losses that are accepted."`
	Baseline       Baseline        `yaml:"baseline" help:"Where snapshots of past commits are kept."`
	Comment        CommentMode     `yaml:"comment" help:"When a pull request gets a comment."`
	ReviewComments bool            `yaml:"review-comments" help:"Whether to comment on the guilty pass's source."`
	Limits         Limits          `yaml:"limits" help:"Bounds on one run of the compiler."`
}

// Build says how to get a compiler from a checkout.
type Build struct {
	Run     string   `yaml:"run" help:"A bash script, run in each side's checkout."`
	CC      Command  `yaml:"cc" help:"The compiler with any flags of its own, relative to that checkout."`
	Timeout Duration `yaml:"timeout" help:"How long one side's build may take."`
}

// Group is a part of the corpus.
type Group struct {
	Name            Name     `yaml:"name" help:"The name by which thresholds select this group."`
	Files           []Glob   `yaml:"files" help:"Globs of sources or IR files, from the repository's root."`
	Exclude         []Glob   `yaml:"exclude" help:"Globs of files to leave out."`
	CompileCommands string   `yaml:"compile-commands" help:"A compile_commands.json that gives files and their flags."`
	Lit             []string `yaml:"lit" help:"Lit tests, or folders of them, whose runs of opt and llc are measured."`
	When            []Glob   `yaml:"when" help:"Globs of files. If given, the group is compared only for a change that touches one."`
	Starter         bool     `yaml:"starter" help:"Use the built-in starter corpus."`
	Project         string   `yaml:"project" help:"A folder that is built whole, by run, with the compiler under test."`
	Run             string   `yaml:"run" help:"A bash script that builds a copy of the project with $CC, $CXX, $RUSTC or $GO."`
	Binaries        []string `yaml:"binaries" help:"The files that run writes and that are measured, from the project's folder."`
	Flags           Words    `yaml:"flags" help:"Flags for both compilers. The default level is -O2, and -g is implied."`
	Levels          []string `yaml:"levels" help:"Optimisation levels at each of which every file is compiled."`
	Passes          string   `yaml:"passes" help:"The opt pipeline for IR files."`
	Execute         bool     `yaml:"execute" help:"Link and run each file that has a main, to check its values and lines."`
	Profile         string   `yaml:"profile" help:"A sample profile to compile with."`
}

// Threshold limits a metric.
type Threshold struct {
	Metric  string      `yaml:"metric,required" help:"A metric, or a glob of metrics."`
	Group   string      `yaml:"group" help:"Apply to each corpus group that matches this glob."`
	Pass    string      `yaml:"pass" help:"Apply to each pass that matches this glob."`
	Min     *Amount     `yaml:"min" help:"The floor for head's value."`
	Max     *Amount     `yaml:"max" help:"The ceiling for head's value."`
	MaxDrop *Amount     `yaml:"max-drop" help:"The allowed fall."`
	MaxRise *Amount     `yaml:"max-rise" help:"The allowed rise."`
	Against []Comparand `yaml:"against" help:"What a change is measured from. The default is base and baseline."`
	Level   Level       `yaml:"level" help:"What crossing it does. The default is fail."`
}

// Counters configures the compiler's own statistics.
type Counters struct {
	Max []Glob `yaml:"max" help:"Globs of counters whose largest value is wanted too, as max.counter.NAME."`
}

// Waiver accepts the findings that match all of its globs.
type Waiver struct {
	Rule     string `yaml:"rule" help:"A rule, or a glob of rules."`
	Pass     string `yaml:"pass" help:"A glob of passes."`
	Function string `yaml:"function" help:"A glob of functions."`
	Variable string `yaml:"variable" help:"A glob of variables."`
	File     string `yaml:"file" help:"A glob of source files."`
	Reason   string `yaml:"reason,required" help:"Why the loss is accepted."`
	Expires  Date   `yaml:"expires" help:"The last day on which it applies, as YYYY-MM-DD."`
}

// Baseline says where snapshots are stored, and which.
type Baseline struct {
	Ref        string `yaml:"ref" help:"The git ref that holds them."`
	Repository string `yaml:"repository" help:"Another repository to hold that ref: OWNER/NAME or a URL."`
	Folder     string `yaml:"folder" help:"A folder in the repository to hold them, in place of git."`
	Branches   []Glob `yaml:"branches" help:"Globs of branches whose pushes are recorded, besides the default branch."`
	Pinned     Name   `yaml:"pinned" help:"The pin from which drift is measured."`
	Keep       int    `yaml:"keep" help:"How many recent commits keep a whole snapshot."`
}

// Limits bound one run of a compiler.
type Limits struct {
	Timeout Duration `yaml:"timeout" help:"Its running time."`
	Memory  Size     `yaml:"memory" help:"Its resident memory, children included."`
	Output  Size     `yaml:"output" help:"What it prints."`
}

// Default is the configuration of a file that sets nothing.
func Default() Config {
	return Config{
		Version:        1,
		Build:          Build{Timeout: 5 * hour},
		Corpus:         []Group{{Starter: true}},
		Baseline:       Baseline{Ref: "refs/digate/baselines", Pinned: "release", Keep: 30},
		Comment:        CommentAuto,
		ReviewComments: true,
	}
}

// Groups is the corpus in the form that lists it.
func (c Config) Groups() []corpus.Group {
	groups := make([]corpus.Group, len(c.Corpus))
	for i, g := range c.Corpus {
		groups[i] = corpus.Group{
			Name: string(g.Name), Files: convert[string](g.Files), Exclude: convert[string](g.Exclude),
			CompileCommands: g.CompileCommands, Starter: g.Starter, Lit: g.Lit, Project: g.Project, Run: g.Run, Binaries: g.Binaries,
			Flags: g.Flags, Passes: g.Passes, Levels: g.Levels, Profile: g.Profile, Execute: g.Execute,
		}
	}
	return groups
}

// PeakCounters are the globs of counters.max.
func (c Config) PeakCounters() []string { return convert[string](c.Counters.Max) }

func convert[To, From ~string](from []From) []To {
	var to []To
	for _, text := range from {
		to = append(to, To(text))
	}
	return to
}
