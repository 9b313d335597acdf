package coverage

import (
	"maps"
	"math"
	"slices"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/llvmir/dataflow"
	"github.com/digate/digate/internal/llvmir/preserve"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/snapshot"
)

var tests = map[string]measure.Test{
	RuleVariableLost:   {Kind: measure.InObject, Symptoms: variableSymptoms, FunctionLines: functionLines},
	RuleEntryValueOnly: {Kind: measure.InObject, Symptoms: variableSymptoms, FunctionLines: functionLines, Applies: inSameCode},
	RuleGlobalLost:     {Kind: measure.InObject, Symptoms: globalSymptoms},
	RuleLinesDiffer: {Kind: measure.InObject, Symptoms: func(f finding.Finding, host string, _ *llvmir.Module) []measure.Symptom {
		return []measure.Symptom{otherLines{subjectOf(f, host)}}
	}},
	// Other code has other lines, so only the same code is worth tracing.
	RuleStopLost: {Kind: measure.InObject, Symptoms: lineSymptoms, Applies: inSameCode},
}

func inSameCode(f finding.Finding) bool { return f.SameCode }

// subject is a variable, or a line of a function, in the code of one host.
type subject struct {
	id      llvmir.VariableID
	tracker *dataflow.Tracker
	host    string
	line    int
}

func subjectOf(f finding.Finding, host string) subject {
	id := llvmir.VariableID{Symbol: f.Symbol, Name: f.Variable, Line: f.Line}
	return subject{id: id, tracker: dataflow.NewTracker(id), host: host}
}

func (subject) Latent() bool { return false }

func (s subject) Roots(m *llvmir.Module) []*llvmir.Global {
	return []*llvmir.Global{m.FindOriginalFunction(s.host)}
}

func (s subject) Within(m *llvmir.Module) llvmir.View { return m.ViewOfSource(s.id.Symbol) }

func (s subject) Footprint(v llvmir.View, precision llvmir.Precision) string {
	return dataflow.Footprint(v, precision, s.id, s.line)
}

func (s subject) Recovery(before, after *llvmir.Module) finding.Recovery {
	return preserve.ClassifyVariable(before, after, s.id)
}

func (s subject) Excerpt(m *llvmir.Module, function string) string {
	return m.Excerpt(s.id, function, s.host)
}

// anyCopy tests the variable at the line: in the host once the line has been
// inlined there, and until then in the callees that have it.
func (s subject) anyCopy(m *llvmir.Module, test func(dataflow.Availability) bool) bool {
	availability := s.tracker.Follow(m)
	if available, present := availability[s.host][s.line]; present {
		return test(available)
	}
	for _, stops := range availability {
		if available, present := stops[s.line]; present && test(available) {
			return true
		}
	}
	return false
}

// unreached is a line that has code, and that records reach with fewer bits than in base.
type unreached struct {
	subject
	bits int
}

func (s unreached) ShownBy(m *llvmir.Module) bool {
	return s.anyCopy(m, func(a dataflow.Availability) bool { return a.Bits < s.bits })
}

// leftMemory is a variable that no longer lives on the stack, as it does in base.
// Its record is alive, but will die with a register.
type leftMemory struct{ subject }

func (leftMemory) Latent() bool { return true }

func (s leftMemory) ShownBy(m *llvmir.Module) bool {
	return s.anyCopy(m, func(a dataflow.Availability) bool { return a.Form != llvmir.InMemory })
}

// recordless is a variable that no record gives a value. This shows even where its
// function has no line of its own, only code inlined into it.
type recordless struct{ subject }

func (s recordless) ShownBy(m *llvmir.Module) bool { return !dataflow.HasLiveRecord(m, s.id) }

// undominated is a variable with a record that precedes the definition of its value. This shows
// even if the pass has also merged the lines that the record covered.
type undominated struct{ subject }

func (s undominated) ShownBy(m *llvmir.Module) bool { return dataflow.HasUndominatedRecord(m, s.id) }

func variableSymptoms(f finding.Finding, host string, base *llvmir.Module) []measure.Symptom {
	s := subjectOf(f, host)
	if !dataflow.HasLiveRecord(base, s.id) {
		// Finding nothing wrong in head's IR would otherwise pass for evidence.
		return nil
	}
	availability, lines := s.tracker.Follow(base), f.Lines
	if len(lines) == 0 {
		// The loss is of addresses between stops.
		lines = slices.Sorted(maps.Keys(availability[host]))
	}
	var outright, latent []measure.Symptom
	for _, s.line = range lines {
		available, present := availability.AtLine(s.line)
		if available.Bits > 0 || !present {
			outright = append(outright, unreached{s, max(1, available.Bits)})
		}
		if available.Form == llvmir.InMemory {
			latent = append(latent, leftMemory{s})
		}
	}
	return slices.Concat(outright, []measure.Symptom{recordless{s}, undominated{s}}, latent)
}

// lineGone is a line that no instruction of the host has.
type lineGone struct{ subject }

func (s lineGone) ShownBy(m *llvmir.Module) bool {
	availability := s.tracker.Follow(m)
	_, present := availability.AtLine(s.line)
	if stops, inlined := availability[s.host]; inlined {
		_, present = stops[s.line]
	}
	return !present
}

func (s lineGone) Recovery(before, after *llvmir.Module) finding.Recovery {
	// With every location classified, a line goes only because its code does.
	recovery := finding.Recovery{Means: finding.Intact}
	for _, lost := range preserve.ClassifyLocations(s.Within(before), after) {
		if lost.Avoidable() && lost.Line == s.line {
			recovery = lost.Recovery
		} else if lost.Means == finding.Unexplained && !recovery.Avoidable() {
			recovery = lost.Recovery
		}
	}
	return recovery
}

func (lineGone) Excerpt(*llvmir.Module, string) string { return "" }

func lineSymptoms(f finding.Finding, host string, _ *llvmir.Module) (symptoms []measure.Symptom) {
	s := subjectOf(f, host)
	for _, s.line = range f.Lines {
		symptoms = append(symptoms, lineGone{s})
	}
	return symptoms
}

// otherLines is any difference in the lines of instructions. It shows only against base.
type otherLines struct{ subject }

func (otherLines) ShownBy(*llvmir.Module) bool { return false }

func (otherLines) Within(m *llvmir.Module) llvmir.View { return m.AllFunctions() }

func (otherLines) Footprint(v llvmir.View, precision llvmir.Precision) string {
	return v.Fingerprint(precision, llvmir.AnnotateLines)
}

func (otherLines) Recovery(_, _ *llvmir.Module) finding.Recovery {
	return finding.Recovery{Means: finding.Unexplained}
}

func (otherLines) Excerpt(*llvmir.Module, string) string { return "" }

// globalGone is a global with neither storage nor a constant value.
type globalGone struct{ subject }

func (s globalGone) ShownBy(m *llvmir.Module) bool {
	return !dataflow.FindGlobalVariable(m, s.id).HasValue()
}

func (s globalGone) Roots(m *llvmir.Module) (users []*llvmir.Global) {
	for _, storage := range dataflow.FindGlobalVariable(m, s.id).Storage {
		users = append(users, m.Users(storage)...)
	}
	return users
}

func (globalGone) Within(m *llvmir.Module) llvmir.View { return m.AllFunctions() }

func (globalGone) Recovery(_, _ *llvmir.Module) finding.Recovery {
	return finding.Recovery{Means: finding.Deleted}
}

func (s globalGone) Excerpt(m *llvmir.Module, _ string) string {
	return dataflow.FindGlobalVariable(m, s.id).Excerpt()
}

func globalSymptoms(f finding.Finding, host string, _ *llvmir.Module) []measure.Symptom {
	return []measure.Symptom{globalGone{subjectOf(f, host)}}
}

// functionLines takes a function to end before the next begins, unless that is a
// lambda inside it.
func functionLines(f finding.Finding, head snapshot.Measurement) (first, last int) {
	detail, err := snapshot.DetailOf[Detail](head)
	if err != nil || detail.find(f.Symbol) < 0 {
		return 0, 0
	}
	function := detail.Functions[detail.find(f.Symbol)]
	last = math.MaxInt
	for _, other := range detail.Functions {
		if other.File == function.File && other.Line > function.Line && other.Name != "operator()" {
			last = min(last, int(other.Line)-1)
		}
	}
	return int(function.Line), last
}
