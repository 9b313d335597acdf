// Package passloss measures how much debug info each LLVM pass loses.
//
// It gives opt's debugify one small shard of a module at a time, since the time
// debugify takes grows with the square of a module's size.
package passloss

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/llvmir/extract"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/measure/coverage"
	"github.com/digate/digate/internal/measure/unlocated"
	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/toolchain/llvm"
	"github.com/digate/digate/snapshot"
)

// The rules.
const (
	RuleLocationDropped = "location-dropped"
	RuleVariableDropped = "variable-dropped"
	RuleLosesMore       = "pass-loses-more"
)

// Measurement is per-pass loss.
var Measurement = measure.Measurement{
	Name: "passes",
	Rules: []gate.Rule{
		{Name: RuleLocationDropped, Title: "location dropped", Basis: gate.ByFacts, Level: finding.Fail},
		{Name: RuleVariableDropped, Title: "variable dropped", Level: finding.Note,
			Why: "If a debugger misses it, it is a lost variable too."},
		{Name: RuleLosesMore, Title: "pass loses more", Level: finding.Warn,
			Why:    "The CSV file names no function, so the loss cannot be traced.",
			Remedy: "Run digate check on the same input to find the instruction."},
	},
	Metrics: []gate.Metric{
		{Name: metricEmpty, Help: "instructions that a pass left with no location", Better: gate.Lower, ByPass: true, Headline: true},
		{Name: metricDropped, Help: "variables dropped while their scope has code", Better: gate.Lower, ByPass: true,
			Witness: metricDropUnits, Remedy: "dropped variables are counted by LLVM 21 and later"},
		{Name: metricMissingLines, Help: "debugify's missing lines, mostly deleted or merged code", ByPass: true, Witness: metricUnits},
		{Name: metricMissingValues, Help: "debugify's missing variables", ByPass: true, Witness: metricUnits},
		{Name: metricMachineEmpty, Help: "machine instructions that a pass left with no location", Better: gate.Lower, ByPass: true, Witness: metricUnits},
		{Name: metricInstructions, Help: "instructions given to passes, summed over all their runs", Witness: metricUnits},
		{Name: metricUnits, Help: "files measured whole"},
		{Name: metricDropUnits, Help: "files for which dropped variables were counted"},
	},
	Tests:     map[string]measure.Test{RuleLocationDropped: {Kind: measure.InPass, DescribeExample: describeDroppedLocations}},
	For:       func(u corpus.Unit) bool { return u.Lit == nil && !u.Linked() },
	Requires:  measure.CompiledUnit,
	Schedule:  measure.IfObjectsDiffer,
	Essential: true,
	Filters:   []measure.FunctionFilter{coverage.ChangedSourceFunctions, unlocated.Filter},
	Collect: measure.NewCollector(func(ctx context.Context, job measure.Job) (snapshot.Metrics, *Table, error) {
		table, err := Measure(ctx, job, job.Only == nil)
		if err != nil {
			return nil, nil, err
		}
		return table.Metrics(), table, nil
	}),
	Compare: measure.NewComparator(compare),
}

// Measure runs every pass on the job's unit, or on the shards that hold the
// functions it is limited to. Machine passes cost as much as all the others.
func Measure(ctx context.Context, job measure.Job, machine bool) (*Table, error) {
	optimizer, err := llvm.OptimizerOf(ctx, job.Compiler, job.Unit)
	if err != nil {
		return nil, err
	}
	// Each of these is a chain of short processes, on which every shard waits.
	var module *llvmir.Module
	var opening sync.WaitGroup
	var openErr, trackingErr error
	opening.Go(func() { module, _, openErr = llvm.Open(ctx, job.Compiler, job.Unit) })
	opening.Go(func() { _, trackingErr = optimizer.TracksIntent(ctx) })
	pipeline, err := optimizer.Pipeline(ctx)
	opening.Wait()
	if err = cmp.Or(openErr, err, trackingErr); err != nil {
		return nil, err
	}
	fingerprint, err := job.Compiler.Fingerprint(ctx, job.Unit)
	if err != nil {
		return nil, err
	}
	wholeKey := cache.Key("pass table", fingerprint)
	table := &Table{Partial: job.Only != nil, CountsDrops: job.Only == nil && optimizer.CountsDrops() && module.HasDebugInfo()}
	planner := newPlanner(module)
	if table.Partial {
		wanted := map[*llvmir.Global]bool{}
		for _, symbol := range job.Only {
			wanted[module.FindOriginalFunction(symbol)] = true
		}
		table.Functions = planner.narrow(wanted)
		if whole, found := cache.Load[*Table](job.Exec.Cache, wholeKey); found {
			// A cluster is optimised much the same in any shard.
			whole.Partial, whole.Functions = true, table.Functions
			return whole.sharedWith(whole), nil
		}
	}
	small, large := planner.plan(eachShardSize), planner.plan(stagedShardSize)
	// Handwritten IR with a pipeline of its own may suit no back end.
	run := shardRun{job: job, optimizer: optimizer, pipeline: pipeline, machine: machine && job.Unit.Passes == "", drops: table.CountsDrops}
	source, err := run.withSpares(ctx, module, planner.lendable(slices.Concat(small, large)))
	if err != nil {
		return nil, err
	}

	type task struct {
		shard
		check    check
		borrowed extract.Role
		result   *Table
		err      error
	}
	var tasks []*task
	total := 1
	for i, s := range slices.Concat(small, large) {
		tasks, total = append(tasks, &task{shard: s, check: eachCheck, borrowed: extract.Frozen}), total+s.size()
		if i >= len(small) {
			tasks[i].check, tasks[i].borrowed = stagedCheck, extract.Borrowed
		}
	}
	// A failure lets the shards that have started finish, so that the one reported
	// does not depend on timing.
	group, failing := errgroup.WithContext(ctx)
	group.SetLimit(job.Exec.Runner.Jobs() + 1)
	// The largest go first, so that none runs alone at the end.
	queue := slices.SortedStableFunc(slices.Values(tasks), func(a, b *task) int { return b.size() - a.size() })
	for _, t := range queue {
		if t.err = context.Cause(failing); t.err != nil {
			break
		}
		ir := source.Slice(planner.roles(t.shard, source, t.borrowed))
		group.Go(func() error {
			if t.result, t.err = run.measure(ctx, t.shard, ir, t.check); job.Advance != nil {
				job.Advance(float64(t.size()) / float64(total))
			}
			return t.err
		})
	}
	_ = group.Wait() // Each task has its own error.
	if failed := slices.IndexFunc(queue, func(t *task) bool { return t.err != nil }); failed >= 0 {
		return nil, queue[failed].err
	}
	for _, t := range tasks {
		table.Add(t.result)
	}
	if table.sortRows(pipeline); table.Partial {
		// The shards hold more functions than were measured in full.
		return table.sharedWith(table), nil
	}
	cache.Store(job.Exec.Cache, wholeKey, table)
	return table, nil
}
