package evaluated

import (
	"cmp"
	"slices"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/llvmir/dataflow"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/measure/wrong"
)

// Test traces the findings of the measurement's rules.
var Test = measure.Test{
	Kind:   measure.Evaluated,
	Faults: func(before, after *llvmir.Module) []finding.Finding { return FindFaults(before, after, nil) },
	Against: func(f finding.Finding, input *llvmir.Module) measure.Symptom {
		s := faultSymptom{Finding: f, input: input, id: llvmir.VariableID{Symbol: f.Symbol, Name: f.Variable, Line: f.Line}}
		if f.Rule == wrong.RuleLine {
			s.line = f.Lines[0]
		}
		return s
	},
}

// faultSymptom is a finding as a symptom: a state of the IR has it if evaluating that finds it.
type faultSymptom struct {
	finding.Finding
	input *llvmir.Module
	id    llvmir.VariableID
	line  int
}

func (s faultSymptom) ShownBy(m *llvmir.Module) bool {
	return slices.ContainsFunc(FindFaults(s.input, m, s.Hosts), func(f finding.Finding) bool { return f.Key() == s.Key() })
}

func (faultSymptom) Latent() bool { return false }

func (s faultSymptom) Roots(m *llvmir.Module) []*llvmir.Global {
	return []*llvmir.Global{m.FindOriginalFunction(s.Hosts[0]), m.FindOriginalFunction(s.Symbol)}
}

func (s faultSymptom) Within(m *llvmir.Module) llvmir.View { return m.ViewOfSource(s.Symbol) }

func (s faultSymptom) Footprint(v llvmir.View, precision llvmir.Precision) string {
	return dataflow.Footprint(v, precision, s.id, s.line)
}

func (faultSymptom) Recovery(_, _ *llvmir.Module) finding.Recovery { return finding.Recovery{} }

func (s faultSymptom) Excerpt(m *llvmir.Module, function string) string {
	if s.Variable == "" {
		return m.View(cmp.Or(function, s.Hosts[0])).Listing()
	}
	return m.Excerpt(s.id, function, s.Hosts[0])
}
