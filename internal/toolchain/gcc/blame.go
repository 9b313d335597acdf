package gcc

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/sys/cache"
)

// Blame is where head's dumps lose a watched variable that base's keep.
type Blame struct {
	// Pass is empty if the dumps do not show it, and Doubt then says why.
	Pass, Doubt string
	// OnlyInHead means that base runs the pass nowhere in its pipeline.
	OnlyInHead bool
	// CodeUntouched means that the pass changed no statement of the functions that
	// had the value, and only their bindings.
	CodeUntouched bool
	// CodeDiffers means that the sides have different code once the pass has run.
	CodeDiffers bool
}

// checkpoints run on every function, and cut the pipeline into stretches. Only
// a stretch in which something is lost is dumped pass by pass.
var checkpoints = []string{
	"tree-ssa", "tree-release_ssa", afterIPA, "tree-dce2", "tree-dce3", "tree-dce4", "tree-reassoc2", "tree-optimized",
	"rtl-vregs", "rtl-outof_cfglayout", "rtl-reload", "rtl-alignments", lastPass,
}

// afterIPA is the first pass to dump what the interprocedural passes did.
const afterIPA = "tree-fixup_cfg3"

// Trace gives a blame for each watch.
func Trace(ctx context.Context, base, head *GCC, unit corpus.Unit, watches []Watch) ([]Blame, error) {
	baseKey, baseErr := base.Fingerprint(ctx, unit)
	headKey, headErr := head.Fingerprint(ctx, unit)
	if err := errors.Join(baseErr, headErr); err != nil {
		return nil, err
	}
	return cache.Memo(head.execContext.Cache, cache.Key("gcc blame", baseKey, headKey, fmt.Sprintf("%#v", watches)), func() ([]Blame, error) {
		before, baseErr := base.observer(ctx, unit, watches)
		after, headErr := head.observer(ctx, unit, watches)
		if err := errors.Join(baseErr, headErr); err != nil {
			return nil, err
		}
		return trace(ctx, before, after)
	})
}

func trace(ctx context.Context, base, head *observer) ([]Blame, error) {
	var group errgroup.Group
	group.Go(func() error { return base.observe(ctx, checkpoints) })
	if err := errors.Join(head.observe(ctx, checkpoints), group.Wait()); err != nil {
		return nil, err
	}
	blames := make([]Blame, len(head.watchers))
	stretches := make([][]string, len(blames))
	for i := range blames {
		if !base.seen[lastPass][i].kept() || !head.seen[lastPass][i].lost() {
			blames[i].Doubt = "GCC's last dumps do not show the loss"
		} else if stretches[i] = head.stretch(i); stretches[i] == nil {
			blames[i].Doubt = "none of head's dumps gives it a value on that line"
		}
	}
	if err := head.observe(ctx, slices.Concat(stretches...)); err != nil {
		return nil, err
	}
	var wanted []string
	for i, stretch := range stretches {
		if stretch != nil {
			blames[i].Pass = head.loser(i, stretch)
			wanted = slices.Concat(wanted, []string{blames[i].Pass}, base.idleRuns(blames[i].Pass))
		}
	}
	if err := base.observe(ctx, wanted); err != nil {
		return nil, err
	}
	for i, stretch := range stretches {
		if stretch != nil {
			blames[i] = base.confirm(i, blames[i].Pass, stretch[len(stretch)-1])
			blames[i].CodeUntouched = blames[i].Pass != "" && head.leavesCode(i, blames[i].Pass, stretch)
			blames[i].CodeDiffers = !maps.Equal(base.codeAfter(i, blames[i].Pass, stretch), head.codeAfter(i, blames[i].Pass, stretch))
		}
	}
	return blames, nil
}

// stretch lists the passes from the last checkpoint that has a watch's value to
// the next that lacks it.
func (o *observer) stretch(watch int) []string {
	var names []string
	for _, p := range slices.Backward(o.passes) {
		var seen sighting
		if slices.Contains(checkpoints, p.name) {
			seen = o.seen[p.name][watch]
		}
		if seen.lost() {
			names = nil
		}
		if names = append(names, p.name); seen.kept() {
			slices.Reverse(names)
			return names
		}
	}
	return nil
}

// loser is the pass of a stretch after which the value never comes back.
func (o *observer) loser(watch int, stretch []string) string {
	var holders []string
	var loser string
	for i, name := range stretch {
		seen := o.seen[name][watch]
		if seen.kept() {
			holders, loser = seen.Kept, ""
		}
		// A pass that skipped a function which had the value has not lost it.
		holders = slices.DeleteFunc(slices.Clone(holders), func(symbol string) bool { return seen.lost() && slices.Contains(seen.Present, symbol) })
		if loser == "" && seen.lost() && (len(holders) == 0 || i == len(stretch)-1) {
			loser = name
		}
	}
	return loser
}

// codeAfter digests the code of the functions that have a watch's line, as the last
// dump of each up to a pass of the stretch has it.
func (o *observer) codeAfter(watch int, name string, stretch []string) map[string]uint64 {
	code := map[string]uint64{}
	for _, pass := range stretch[:slices.Index(stretch, name)+1] {
		if o.seen[pass] != nil {
			maps.Copy(code, o.seen[pass][watch].Code)
		}
	}
	return code
}

// leavesCode reports whether a GIMPLE pass of the stretch changes no statement. In
// RTL a value is often lost later than the register that held it.
func (o *observer) leavesCode(watch int, name string, stretch []string) bool {
	place := slices.Index(stretch, name)
	return place > 0 && strings.HasPrefix(name, "tree-") && maps.Equal(o.codeAfter(watch, stretch[place-1], stretch), o.codeAfter(watch, name, stretch))
}

// runs are the places of one pass in the pipeline, whose numbers shift when a
// change adds another.
func (o *observer) runs(name string) []pass {
	stem := func(name string) string { return strings.TrimRight(name, "0123456789") }
	return slices.DeleteFunc(slices.Clone(o.passes), func(p pass) bool { return stem(p.name) != stem(name) })
}

// idleRuns are the runs that only a dump can show to be in use.
func (o *observer) idleRuns(name string) []string {
	var names []string
	for _, p := range o.runs(name) {
		if p.on {
			return nil
		}
		names = append(names, p.name)
	}
	return names
}

// confirm keeps the blame on a pass only if base has the value after it, or
// failing a dump of that pass, at the end of its stretch.
func (o *observer) confirm(watch int, name, checkpoint string) Blame {
	if name == afterIPA {
		return Blame{Doubt: "it goes in the interprocedural passes, which dump no code"}
	}
	var seen sighting
	for _, witness := range []string{name, checkpoint} {
		if len(seen.Present) == 0 && o.seen[witness] != nil {
			seen = o.seen[witness][watch]
		}
	}
	if !seen.kept() {
		return Blame{Doubt: "head's dumps lose it in " + name + ", but base's do not have it there either"}
	}
	return Blame{Pass: name, OnlyInHead: !slices.ContainsFunc(o.runs(name), func(p pass) bool { return p.on || o.ran[p.name] })}
}
