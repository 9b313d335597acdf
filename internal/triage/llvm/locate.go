package llvm

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/llvmir/preserve"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/sys/parallel"
	"github.com/digate/digate/internal/toolchain"
	"github.com/digate/digate/internal/toolchain/llvm"
	"github.com/digate/digate/internal/triage"
	"github.com/digate/digate/snapshot"
)

// maxHosts bounds the emitted functions in which one loss is looked for.
const maxHosts = 4

// locateStage finds the stage of the compiler that a loss between two objects comes from. It
// returns the tracing that remains, which is nil if the facts are complete.
func (e *examination) locateStage(ctx context.Context) (remainingWork func(context.Context) error, err error) {
	if e.suspect.Unobservable && e.precision == llvmir.Outline {
		return nil, triage.IncompleteError("two versions of LLVM cannot be compared instruction by instruction")
	}
	base, head, err := e.getOptimizedModules()
	if err != nil {
		return nil, err
	}
	hosts := e.findHosts(head)
	var symptoms []measure.Symptom
	for _, host := range hosts {
		symptoms = append(symptoms, e.suspect.Test.Symptoms(*e.suspect.Finding, host, base)...)
	}
	if len(symptoms) == 0 {
		return nil, triage.IncompleteError("its records cannot be found in base's IR")
	}
	findMiddleEndWork := func(isLatent bool) func(context.Context) error {
		for _, symptom := range symptoms {
			if symptom.Latent() == isLatent && e.newClassifier(symptom).IsOnlyInHead(base, head) {
				return func(ctx context.Context) error { return e.traceMiddleEnd(ctx, symptom) }
			}
		}
		return nil
	}
	if work := findMiddleEndWork(false); work != nil {
		return work, nil
	}
	e.facts.Stage = finding.BackEnd
	if e.facts.Policy, err = e.findPolicy(ctx, base, head, hosts); err != nil || e.facts.Policy != "" {
		return nil, err
	}
	backEndReplay := finding.BothLose
	for _, host := range hosts {
		ir := extractFunction(head, host)
		reproduced, err := e.reproduceInBackEnds(ctx, ir, ir)
		if toolchain.Refused(err) && base.Global(host) != nil {
			// An older LLVM cannot read a newer one's IR, so base is never given head's input.
			ir, backEndReplay = extractFunction(base, host), ""
			reproduced, err = e.reproduceInBackEnds(ctx, ir, ir)
		}
		if err != nil {
			return nil, err
		}
		if reproduced != nil {
			return func(ctx context.Context) error { return e.traceBackEnd(ctx, ir, host, *reproduced) }, nil
		}
	}
	if work := findMiddleEndWork(true); work != nil {
		return work, nil
	}
	return e.compareBackEndInputs(symptoms[0], base, head, hosts, backEndReplay)
}

// compareBackEndInputs is for a loss whose records reach the back ends, which agree on one input.
func (e *examination) compareBackEndInputs(symptom measure.Symptom, base, head *llvmir.Module, hosts []string, backEndReplay finding.Replay) (func(context.Context) error, error) {
	baseHosts, headHosts := base.View(hosts...), head.View(hosts...)
	hasOtherSettings := e.precision == llvmir.Dataflow && slices.ContainsFunc(hosts, func(host string) bool {
		return !slices.Equal(base.Global(host).FunctionAttributes(), head.Global(host).FunctionAttributes())
	})
	switch {
	case hasOtherSettings || baseHosts.Code(e.precision) != headHosts.Code(e.precision):
	case e.suspect.Unobservable && e.suspect.Variable == "" && preserve.OnlyDropsLocations(baseHosts, headHosts):
		return nil, triage.IncompleteError("its instructions have only lost locations, which location-dropped judges")
	case symptom.Footprint(baseHosts, e.precision) != symptom.Footprint(headHosts, e.precision):
		return func(ctx context.Context) error { return e.traceDifferentRecords(ctx, symptom, backEndReplay) }, nil
	case e.suspect.SameCode && e.newClassifier(symptom).HasEqualCode(base, head):
		return nil, triage.IncompleteError("both back ends get the same code and records, and neither loses it from its function alone")
	}
	e.recordDifferentBackEndInput(backEndReplay)
	return nil, nil
}

// recordDifferentBackEndInput records that the loss follows from head's back end being given other
// code, in which the records are intact.
func (e *examination) recordDifferentBackEndInput(backEndReplay finding.Replay) {
	e.facts.Replay, e.facts.Recovery = backEndReplay, finding.Recovery{Means: finding.Intact}
}

// findHosts returns the names that the optimised IR gives the suspect's first hosts. For a global
// variable, which has no host, it returns one empty name.
func (e *examination) findHosts(optimized *llvmir.Module) (hosts []string) {
	for _, host := range e.suspect.Hosts {
		if function := optimized.FindOriginalFunction(host); function != nil && len(hosts) < maxHosts {
			hosts = append(hosts, function.Name)
		}
	}
	if len(hosts) == 0 {
		return []string{""}
	}
	return hosts
}

// findPolicy returns the name of a deliberate difference between the compilers without which the
// loss disappears, or "".
func (e *examination) findPolicy(ctx context.Context, base, head *llvmir.Module, hosts []string) (string, error) {
	for _, policy := range llvm.Policies {
		if policy.UsedBy(base) == policy.UsedBy(head) {
			continue
		}
		explainsLoss := false
		for _, host := range hosts {
			if base.Global(host) == nil {
				continue
			}
			baseIR, headIR := extractFunction(base, host), extractFunction(head, host)
			withPolicy, withErr := e.reproduceInBackEnds(ctx, baseIR, headIR)
			withoutPolicy, withoutErr := e.reproduceInBackEnds(ctx, policy.Remove(baseIR), policy.Remove(headIR))
			if err := cmp.Or(withErr, withoutErr); err != nil || withoutPolicy != nil {
				return "", err
			}
			explainsLoss = explainsLoss || withPolicy != nil
		}
		if explainsLoss {
			return policy.Name, nil
		}
	}
	return "", nil
}

// reproduceInBackEnds runs each compiler's back end, and returns the suspect's finding as it shows
// between their objects, or nil.
func (e *examination) reproduceInBackEnds(ctx context.Context, baseIR, headIR string) (*finding.Finding, error) {
	measurement := e.suspect.Measurement
	findings, err := e.loweredFindings.Do(cache.Digest(measurement.Name, baseIR, headIR), func() ([]finding.Finding, error) {
		base, head, err := parallel.Both(
			func() (snapshot.Measurement, error) { return e.lowerAndMeasure(ctx, e.base, baseIR) },
			func() (snapshot.Measurement, error) { return e.lowerAndMeasure(ctx, e.head, headIR) })
		if err != nil {
			return nil, err
		}
		difference, err := measurement.Compare(base, head)
		return difference.Findings, err
	})
	for _, candidate := range findings {
		if candidate.Key() != e.suspect.Key() {
			continue
		}
		candidate.Lines = slices.DeleteFunc(slices.Clone(candidate.Lines), func(line int) bool { return !slices.Contains(e.suspect.Lines, line) })
		if len(candidate.Lines) > 0 || len(e.suspect.Lines) == 0 {
			return &candidate, nil
		}
	}
	return nil, err
}

func (e *examination) lowerAndMeasure(ctx context.Context, c *compiler, ir string) (snapshot.Measurement, error) {
	measurement := e.suspect.Measurement
	return cache.Memo(c.cache, cache.Key("lowered", measurement.Name, c.Digest, ir), func() (snapshot.Measurement, error) {
		directory, remove, err := e.comparison.Exec.Scratch.Dir()
		if err != nil {
			return snapshot.Measurement{}, err
		}
		defer remove()
		object := filepath.Join(directory, "extract.o")
		if err := c.Lower(ctx, ir, object); err != nil {
			return snapshot.Measurement{}, err
		}
		job := measure.Job{Exec: e.comparison.Exec, Unit: e.comparison.Unit, Outputs: toolchain.CompileOutputs{Object: object}}
		_, detail, err := measurement.Collect(ctx, job)
		if err != nil {
			return snapshot.Measurement{}, triage.IncompleteError("the debug info of its function alone cannot be read")
		}
		return snapshot.Measurement{Status: snapshot.Measured, Detail: detail}, nil
	})
}
