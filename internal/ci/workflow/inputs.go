package workflow

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/digate/digate/internal/ci/actions"
	"github.com/digate/digate/internal/command"
	"github.com/digate/digate/internal/config"
	"github.com/digate/digate/internal/measure/runner"
	"github.com/digate/digate/internal/sys/proc"
	"github.com/digate/digate/snapshot"
)

// Mode is what a step does.
type Mode string

// The modes.
const (
	// Check builds, compares, judges and publishes.
	Check Mode = "check"
	// Measure writes a snapshot of one side, or of a shard of it.
	Measure Mode = "measure"
	// Publish posts results that other jobs saved.
	Publish Mode = "publish"
)

// Inputs are the action's inputs, which action.yml describes.
type Inputs struct {
	// Mode is empty to go by the event and the other inputs.
	Mode                 Mode
	Configs              []string
	Token, BaselineToken string
	// The snapshots of Base and Head, and Results, are globs.
	Base, Head   runner.Side
	BaseRevision string
	Results      []string
	Side         runner.Role
	Shard        snapshot.Shard
	Options      command.Options
	// Timeout, unless zero, bounds all building and measuring.
	Timeout time.Duration
	// Post allows the comment and the status.
	Post   bool
	Output string
	Jobs   int
}

// ReadInputs reads every input that it can, and names all that are wrong.
func ReadInputs() (Inputs, error) {
	in := Inputs{
		Mode: Mode(actions.Input("mode")), Configs: actions.ListInput("config"), Results: actions.ListInput("results"),
		Token: Token(), BaselineToken: actions.Input("baseline-token"), BaseRevision: actions.Input("base-ref"),
		Base:   runner.Side{Command: actions.Input("base"), Snapshots: actions.ListInput("base-snapshots")},
		Head:   runner.Side{Command: actions.Input("head"), Snapshots: actions.ListInput("head-snapshots")},
		Output: cmp.Or(actions.Input("output"), "digate-out"), Side: runner.Role(cmp.Or(actions.Input("side"), "head")),
	}
	if len(in.Configs) == 0 {
		in.Configs = []string{config.DefaultPath}
	}
	var faults []error
	require := func(name string, valid bool, wanted string) {
		if !valid {
			faults = append(faults, fmt.Errorf("the input %s is %q; it takes %s", name, actions.Input(name), wanted))
		}
	}
	boolean := func(name string, absent bool) bool {
		value, err := actions.BoolInput(name, absent)
		faults = append(faults, err)
		return value
	}
	in.Post, in.Options.Record, in.Options.Full = boolean("publish", true), boolean("record", true), boolean("full", false)
	require("mode", slices.Contains([]Mode{"", Check, Measure, Publish}, in.Mode), "check, measure or publish")
	require("side", in.Side == runner.Base || in.Side == runner.Head, "base or head")
	var err error
	in.Options.ReduceFor, err = time.ParseDuration(cmp.Or(actions.Input("reduce-for"), "1m"))
	require("reduce-for", err == nil && in.Options.ReduceFor >= 0, "a length of time such as 90s, or 0")
	// GitHub cancels a job after 6 hours, and then nothing can be reported.
	in.Timeout, err = time.ParseDuration(cmp.Or(actions.Input("timeout"), "5h30m"))
	require("timeout", err == nil && in.Timeout >= 0, "a length of time such as 2h, or 0")
	in.Jobs, err = strconv.Atoi(cmp.Or(actions.Input("jobs"), "0"))
	require("jobs", err == nil && proc.CheckJobs(in.Jobs) == nil, "a whole number up to 4096")
	if shard := actions.Input("shard"); shard != "" {
		require("shard", in.Shard.Parse(shard) == nil, "I/N, from 1/N to N/N")
		require("mode", in.Mode == "" || in.Mode == Measure, "measure when a shard is given")
	}
	if len(in.Configs) > 1 && len(in.Base.Snapshots)+len(in.Head.Snapshots) > 0 {
		faults = append(faults, errors.New("snapshots are of one configuration, and the input config lists several"))
	}
	return in, errors.Join(faults...)
}

// Token is the job's token, from the action's input or the usual variable.
func Token() string { return cmp.Or(actions.Input("github-token"), os.Getenv("GITHUB_TOKEN")) }

func (in Inputs) mode(event actions.Event) Mode {
	switch {
	case in.Mode != "":
		return in.Mode
	case event.Name == actions.WorkflowRun || len(in.Results) > 0:
		return Publish
	case in.Shard != snapshot.Shard{}:
		return Measure
	}
	return Check
}

// expand lists the files that globs match.
func expand(globs []string) ([]string, error) {
	var paths []string
	for _, glob := range globs {
		matches, err := doublestar.FilepathGlob(glob, doublestar.WithFilesOnly())
		if err != nil {
			return nil, fmt.Errorf("%s: %w", glob, err)
		}
		paths = append(paths, matches...)
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}
