package passloss

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/llvmir/extract"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/toolchain"
	"github.com/digate/digate/internal/toolchain/llvm"
)

// shardRun measures the shards of one module.
type shardRun struct {
	job            measure.Job
	optimizer      *llvm.Optimizer
	pipeline       *llvm.Pipeline
	machine, drops bool
}

// observations are what LLVM said about one shard.
type observations struct {
	losses     []llvm.Loss
	totals     []llvm.Exported
	drops      []llvm.Drop
	unmeasured []Unmeasured
	// accidents is meaningful only if tracked is set.
	accidents []llvm.Site
	tracked   bool
}

// check is which passes a run of a shard measures.
type check string

const (
	// eachCheck is for function and module passes.
	eachCheck check = "each"
	// stagedCheck is for all the others.
	stagedCheck check = "staged"
)

// withSpares optimises the borrowed bodies once, where each shard would again.
func (r shardRun) withSpares(ctx context.Context, module *llvmir.Module, lendable string) (extract.Source, error) {
	if lendable == "" {
		return extract.Source{Module: module}, nil
	}
	simplified, err := cache.Memo(r.job.Exec.Cache, cache.Key("spares", r.optimizer.Digest, lendable), func() (string, error) {
		bare, err := extract.StripDebugInfoText(lendable)
		if err != nil {
			return "", err
		}
		return r.optimizer.Simplify(ctx, bare)
	})
	if err != nil {
		return extract.Source{}, err
	}
	spares, err := llvmir.Parse(simplified)
	return extract.Source{Module: module, Optimized: spares}, err
}

func (r shardRun) measure(ctx context.Context, s shard, ir string, c check) (*Table, error) {
	key := cache.Key("shard", r.optimizer.Digest, ir, string(c), strconv.FormatBool(r.machine && c == stagedCheck), strconv.FormatBool(r.drops && c == stagedCheck))
	return cache.Memo(r.job.Exec.Cache, key, func() (*Table, error) {
		var seen observations
		bare, err := extract.StripDebugInfoText(ir)
		if err != nil {
			return nil, err
		}
		if seen.tracked, err = r.optimizer.TracksIntent(ctx); seen.tracked {
			seen.accidents, err = r.optimizer.Accidents(ctx, bare)
		}
		if err == nil && c == eachCheck {
			err = r.observeEach(ctx, bare, &seen)
		} else if err == nil {
			err = r.observeStaged(ctx, ir, bare, &seen)
		}
		if err != nil {
			return nil, err
		}
		return r.tabulate(s, seen), nil
	})
}

func (r shardRun) observeEach(ctx context.Context, bare string, seen *observations) error {
	each, totals, err := r.optimizer.CheckEach(ctx, bare)
	if err != nil {
		return err
	}
	unnamed, err := r.optimizer.CheckUnnamed(ctx, bare)
	seen.losses, seen.totals = slices.Concat(each, unnamed), totals
	return err
}

func (r shardRun) observeStaged(ctx context.Context, ir, bare string, seen *observations) error {
	staged, optimized, err := r.optimizer.CheckStaged(ctx, bare, r.machine)
	if seen.losses = staged; err == nil && r.drops {
		seen.drops, err = r.optimizer.Drops(ctx, ir)
	}
	if err != nil || !r.machine {
		return err
	}
	machine, leftOut, err := r.optimizer.CheckMachine(ctx, bare, optimized)
	if toolchain.Refused(err) || errors.Is(err, toolchain.ErrUnsupported) {
		// No verdict rests on these rows, so the others stand without them.
		seen.unmeasured = []Unmeasured{{Passes: []string{"the back end"}, Reason: err.Error()}}
		return nil
	}
	seen.losses = append(seen.losses, machine...)
	seen.unmeasured = []Unmeasured{{Passes: leftOut, Reason: "what they lose counts in the next machine row"}}
	return err
}

func (r shardRun) tabulate(s shard, seen observations) *Table {
	table := &Table{Unmeasured: seen.unmeasured}
	sizes := newSizes(s)
	sites := map[Site]int{}
	for _, loss := range seen.losses {
		row := table.row(loss.Pass, cmp.Or(loss.Class, r.pipeline.Class(loss.Pass)), loss.Scope)
		row.MissingLines += loss.MissingLines
		row.MissingValues += loss.MissingValues
		if loss.Class != "" {
			sizes.charge(row, loss)
		}
		for _, empty := range loss.Empty {
			if loss.Scope != llvm.MachineScope && seen.tracked && !slices.Contains(seen.accidents, empty.Site()) {
				row.Deliberate++
				continue
			}
			if row.Empty++; loss.Scope == llvm.MachineScope {
				continue
			}
			site := Site{Pass: loss.Pass, Function: empty.Function, Opcode: empty.Site().Opcode}
			if _, known := sites[site]; !known {
				sites[site] = len(table.Sites)
				table.Sites = append(table.Sites, site)
				table.Sites[sites[site]].Example = empty.Instruction[:min(len(empty.Instruction), longestExample)]
			}
			table.Sites[sites[site]].Count++
		}
	}
	for _, total := range seen.totals {
		if row := table.row(r.pipeline.Name(total.Class), total.Class, llvm.ModuleScope); total.Instructions > 0 && row.Instructions > 0 {
			row.Values, row.Instructions = row.Values*total.Instructions/row.Instructions, total.Instructions
		}
	}
	for _, drop := range seen.drops {
		if _, measured := sizes[drop.Function]; measured || drop.Function == "" {
			table.row(drop.Pass, r.pipeline.Class(drop.Pass), llvm.FunctionScope).Dropped += drop.Count
			table.Drops = append(table.Drops, drop)
		}
	}
	return table
}

const longestExample = 160

// sizes follows the subjects' sizes through the pipeline, to give each row its
// denominators. opt reports instructions but not values, so a function is taken
// to keep the share of values that it started with.
type sizes map[string]*size

type size struct {
	start        *llvmir.Global
	instructions int
}

func newSizes(subjects []*llvmir.Global) sizes {
	all := sizes{}
	for _, subject := range subjects {
		all[subject.Name] = &size{subject, subject.Size}
	}
	return all
}

func (all sizes) charge(row *Row, loss llvm.Loss) {
	add := func(s *size) {
		row.Instructions += s.instructions
		row.Values += s.instructions * s.start.ResultCount / max(1, s.start.Size)
	}
	if s := all[loss.Function]; s != nil {
		s.instructions = cmp.Or(loss.Instructions, s.instructions)
		add(s)
	} else if loss.Scope == llvm.ModuleScope {
		for _, s := range all {
			add(s)
		}
	}
}
