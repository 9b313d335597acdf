package command

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/measure/compiles"
	"github.com/digate/digate/internal/textutil/phrase"
	"github.com/digate/digate/internal/toolchain"
)

// baseVersionSuffix ends the unit name of base's version of a file, since a name
// identifies one source throughout a run.
const baseVersionSuffix = " (as in base)"

// CompareWithBaseCorpus is Compare, followed by a comparison of base's version of each unit
// that the change edits or removes. It gives the findings that Check does.
func (r *Run) CompareWithBaseCorpus(ctx context.Context, options Options) (gate.Evidence, error) {
	evidence, err := r.Compare(ctx, options)
	if err == nil {
		err = r.compareDropped(ctx, &evidence, options)
	}
	return evidence, err
}

// compareDropped also compares the units of base's own corpus that the change edits
// or removes, so that it cannot hide a loss by changing what is compiled.
func (r *Run) compareDropped(ctx context.Context, evidence *gate.Evidence, options Options) error {
	// Editing a lit test is routine, so that raises no alert.
	if _, err := r.compareAsInBase(ctx, evidence, r.oldTests, options); err != nil {
		return err
	}
	dropped, err := r.droppedUnits(ctx)
	if err != nil || len(dropped) == 0 {
		return err
	}
	edits := "This change edits or removes " + phrase.Count(len(dropped), "file") + " of base's corpus"
	compared, err := r.compareAsInBase(ctx, evidence, dropped, options)
	if errors.Is(err, toolchain.ErrUnsupported) {
		r.Engine.Project.Alertf("%s, and base's version could not be compared: %v.", edits, err)
		return nil
	}
	if compared {
		r.Engine.Project.Alertf("%s, starting with %s; base's version was compared too.", edits, dropped[0].Name)
	}
	return err
}

// compareAsInBase adds to the evidence what only base's version of some units shows.
func (r *Run) compareAsInBase(ctx context.Context, evidence *gate.Evidence, units []corpus.Unit, options Options) (compared bool, err error) {
	if len(units) == 0 {
		return false, nil
	}
	dropped := slices.Clone(units)
	for i := range dropped {
		dropped[i].Name += baseVersionSuffix
	}
	slices.SortFunc(dropped, func(a, b corpus.Unit) int { return strings.Compare(a.Name, b.Name) })
	extra := &Run{Engine: r.Engine, Base: r.Base.Unstored(), Head: r.Head.Unstored(), Units: dropped}
	found, err := extra.Compare(ctx, options)
	if err != nil {
		return false, fmt.Errorf("comparing base's version of %s: %w", units[0].Name, err)
	}
	if found.LeftOut == len(dropped) && !slices.ContainsFunc(found.Findings, isCrash) {
		// They need files that the checkout lacks.
		return false, nil
	}
	known := map[[5]string]bool{}
	identity := func(f finding.Finding) [5]string {
		return [5]string{strings.TrimSuffix(f.Unit, baseVersionSuffix), f.Rule, f.Function, f.Variable, f.Subject}
	}
	for _, f := range evidence.Findings {
		known[identity(f)] = true
	}
	for _, f := range found.Findings {
		// A change may rightly stop accepting a file that it updates.
		aboutCompiling := f.Rule == compiles.RuleCrash || f.Rule == compiles.RuleRejected
		if !known[identity(f)] && (!aboutCompiling || isCrash(f)) {
			evidence.Findings = append(evidence.Findings, f)
		}
	}
	evidence.Gaps = append(evidence.Gaps, slices.DeleteFunc(found.Gaps, func(gap gate.Gap) bool { return !gap.HeadOnly })...)
	addNewGains(evidence, found.Gains)
	// Base's thresholds still apply to a group that head has lost.
	for group, metrics := range found.Head.Totals {
		if len(evidence.Head.Totals[group]) == 0 {
			evidence.Base.Totals[group], evidence.Head.Totals[group] = found.Base.Totals[group], metrics
		}
	}
	return true, nil
}

// addNewGains adds to evidence the gains in base's version of some units, except those of
// variables that also gain in head's version.
func addNewGains(evidence *gate.Evidence, gains []gate.Gain) {
	type variableKey struct{ unit, function, variable string }
	getKey := func(gain gate.Gain) variableKey {
		return variableKey{strings.TrimSuffix(gain.Unit, baseVersionSuffix), gain.Function, gain.Variable}
	}
	known := map[variableKey]bool{}
	for _, gain := range evidence.Gains {
		known[getKey(gain)] = true
	}
	for _, gain := range gains {
		if !known[getKey(gain)] {
			evidence.Gains = append(evidence.Gains, gain)
			evidence.Gained.Add(gain.Lines)
			evidence.Better++
		}
	}
}

func isCrash(f finding.Finding) bool {
	return f.Rule == compiles.RuleCrash && f.Failure != finding.Rejection
}

// droppedUnits are those of base's own corpus that head's has no exact copy of.
func (r *Run) droppedUnits(ctx context.Context) ([]corpus.Unit, error) {
	configs := r.Engine.Project.Configs
	if configs.Base == nil || len(configs.Changed) == 0 || r.Engine.Project.NamesCorpus() {
		return nil, nil
	}
	hasFiles := slices.ContainsFunc(r.Engine.Groups(*configs.Base), func(g corpus.Group) bool { return !g.Starter && len(g.Lit) == 0 })
	// Base's stored snapshot is found only if it is of this very corpus.
	recorded := r.Base.Stored != "" && !r.Base.Given()
	if !configs.CorpusDiffers() && (!hasFiles || recorded) {
		return nil, nil
	}
	tree, err := r.Base.Tree(ctx)
	if err != nil {
		return nil, err
	}
	own := r.Engine.BaseCorpus(tree)
	sameFiles := sameContents(own, r.Units)
	return slices.DeleteFunc(own, func(unit corpus.Unit) bool {
		twin, found := corpus.Find(r.Units, unit.Name)
		if unit.Lit != nil {
			return found || slices.Contains(configs.Changed, filepath.ToSlash(unit.Source))
		}
		twin.Group = unit.Group
		return sameFiles || found && sameContents([]corpus.Unit{unit}, []corpus.Unit{twin})
	}), nil
}

func sameContents(a, b []corpus.Unit) bool {
	first, firstErr := corpus.Digest(a)
	second, secondErr := corpus.Digest(b)
	return first == second && firstErr == nil && secondErr == nil
}
