package passloss

import (
	"maps"
	"slices"

	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/llvmir/extract"
)

// Sizes are in instructions before optimisation.
const (
	// eachShardSize balances the cost of starting opt against that of
	// -debugify-each, which walks the whole module after every pass on every
	// function.
	eachShardSize = 2000
	// stagedShardSize is for the checks that take linear time but many processes.
	stagedShardSize = 4000
	// wholeSize is the largest module that is run as it is.
	wholeSize = 5000
	// functionCost stands for the work that each function adds, however small.
	functionCost = 15
)

// shard is the functions that one run measures. Each is in one shard of a plan.
type shard []*llvmir.Global

func (s shard) size() int {
	total := 0
	for _, function := range s {
		total += function.Size + functionCost
	}
	return total
}

// planner splits a module. Its plans depend on nothing but the module.
type planner struct {
	module *llvmir.Module
	guess  *extract.InlinePredictor
	whole  bool
	// clusters are never split.
	clusters []shard
}

func newPlanner(module *llvmir.Module) *planner {
	p := &planner{module: module, guess: extract.NewInlinePredictor(module)}
	if functions := shard(module.DefinedFunctions()); functions.size() <= wholeSize {
		p.whole, p.clusters = true, []shard{functions}
	} else {
		p.findClusters()
	}
	return p
}

// narrow keeps only the clusters that have a wanted function, and names all that they hold.
func (p *planner) narrow(wanted map[*llvmir.Global]bool) (names []string) {
	p.clusters = slices.DeleteFunc(p.clusters, func(s shard) bool { return !slices.ContainsFunc(s, func(f *llvmir.Global) bool { return wanted[f] }) })
	for _, function := range slices.Concat(p.clusters...) {
		names = append(names, function.Name)
	}
	return names
}

// plan packs the clusters, in order, into shards of about one size.
func (p *planner) plan(size int) []shard {
	var shards []shard
	for _, cluster := range p.clusters {
		if last := len(shards) - 1; last >= 0 && shards[last].size()+cluster.size() <= size {
			shards[last] = append(shards[last], cluster...)
		} else {
			shards = append(shards, slices.Clone(cluster))
		}
	}
	return shards
}

// soleCaller is the one function that uses a local function, which is then
// inlined there almost whatever its size.
func (p *planner) soleCaller(function *llvmir.Global) *llvmir.Global {
	if users := p.module.Users(function); function.IsLocal() && len(users) == 1 && users[0].HasBody() && !function.FunctionAttributes().Has("noinline") {
		return users[0]
	}
	return nil
}

// findClusters groups each function with those that only it calls. Callees come
// just before their first caller, so that they tend to share its shard.
func (p *planner) findClusters() {
	seen := map[*llvmir.Global]bool{}
	var gather func(function *llvmir.Global, cluster *shard)
	start := func(root *llvmir.Global) {
		var cluster shard
		gather(root, &cluster)
		p.clusters = append(p.clusters, cluster)
	}
	gather = func(function *llvmir.Global, cluster *shard) {
		seen[function] = true
		*cluster = append(*cluster, function)
		for _, use := range p.module.Uses(function) {
			switch callee := use.Global; {
			case seen[callee] || !callee.HasBody():
			case p.soleCaller(callee) == function:
				gather(callee, cluster)
			case p.guess.WillInline(use):
				start(callee)
			}
		}
	}
	// The second round takes local functions that only call one another.
	for _, rootsOnly := range []bool{true, false} {
		for _, function := range p.module.DefinedFunctions() {
			if !seen[function] && (!rootsOnly || p.soleCaller(function) == nil) {
				start(function)
			}
		}
	}
}

// roles makes every function of a shard an exact definition, as debugify demands,
// and borrows the callees that may be inlined into them. A callee with a spare
// body in source has its own callees inlined already.
func (p *planner) roles(s shard, source extract.Source, borrowed extract.Role) map[*llvmir.Global]extract.Role {
	roles := map[*llvmir.Global]extract.Role{}
	if p.whole {
		for _, g := range p.module.Globals {
			roles[g] = extract.Original
		}
	}
	for _, subject := range s {
		if roles[subject] = extract.Exported; subject.IsLocal() {
			roles[subject] = extract.Original
		}
	}
	for pending := slices.Clone(s); len(pending) > 0; pending = pending[1:] {
		for _, use := range p.module.Uses(pending[0]) {
			if callee := use.Global; roles[callee] == 0 && p.guess.WillInline(use) {
				if roles[callee] = borrowed; source.OptimizedBody(callee) == nil {
					pending = append(pending, callee)
				}
			}
		}
	}
	return roles
}

// lendable is a slice with every body that some shards borrow; empty if none do.
func (p *planner) lendable(shards []shard) string {
	lent := map[*llvmir.Global]extract.Role{}
	for _, s := range shards {
		for function, role := range p.roles(s, extract.Source{Module: p.module}, extract.Borrowed) {
			if role == extract.Borrowed {
				lent[function] = extract.Exported
			}
		}
	}
	// A lent body must not depend on which shards asked for it.
	for function := range p.roles(slices.Collect(maps.Keys(lent)), extract.Source{Module: p.module}, extract.Borrowed) {
		lent[function] = extract.Exported
	}
	if p.whole || len(lent) == 0 {
		return ""
	}
	return extract.Slice(p.module, lent)
}
