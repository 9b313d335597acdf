package replay_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/llvmir/preserve"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/measure/coverage"
	"github.com/digate/digate/internal/sys/proc"
	"github.com/digate/digate/internal/toolchain/llvm"
	"github.com/digate/digate/internal/triage/replay"
)

// fixtureRunner returns a stored module for each pass name, and rejects any other pass as opt does.
type fixtureRunner map[string]*llvmir.Module

func (r fixtureRunner) RunPass(_ context.Context, _ *llvmir.Module, pass llvm.Pass) (*llvmir.Module, error) {
	if r[pass.Name] == nil {
		return nil, &proc.Failure{Kind: proc.Exited, Status: 1}
	}
	return r[pass.Name], nil
}

// readFixture returns the module in directory/name.ll or directory/name.mir, or nil if there is none.
func readFixture(t *testing.T, directory, name string) *llvmir.Module {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(directory, name+".*"))
	if len(paths) == 0 {
		return nil
	}
	text, err := os.ReadFile(paths[0])
	if err != nil {
		t.Fatal(err)
	}
	module, err := llvmir.ParseEither(string(text))
	if err != nil {
		t.Fatal(err)
	}
	return module
}

// newLossClassifier returns the classifier for the first symptom of a lost variable that head shows.
func newLossClassifier(t *testing.T, input, head *llvmir.Module, variable string) replay.SymptomClassifier {
	t.Helper()
	for _, id := range input.AllFunctions().Variables() {
		if id.Name == variable {
			lost := finding.Finding{Symbol: id.Symbol, Variable: id.Name, Line: id.Line}
			symptoms := coverage.Measurement.Tests[coverage.RuleVariableLost].Symptoms(lost, id.Symbol, input)
			if index := slices.IndexFunc(symptoms, func(symptom measure.Symptom) bool { return symptom.ShownBy(head) }); index >= 0 {
				return replay.SymptomClassifier{Symptom: symptoms[index]}
			}
		}
	}
	t.Fatalf("head has not lost the variable %q", variable)
	return replay.SymptomClassifier{}
}

// Each directory of testdata has the input of a pass, head's output, and base's output unless base
// lacks the pass. A comment in head's output reads "expected: VARIABLE REPLAY MEANS".
func TestReplayFixtures(t *testing.T) {
	directories, _ := filepath.Glob("testdata/*")
	if len(directories) == 0 {
		t.Fatal("there are no fixtures")
	}
	for _, directory := range directories {
		t.Run(filepath.Base(directory), func(t *testing.T) {
			input, base, head := readFixture(t, directory, "before"), readFixture(t, directory, "base"), readFixture(t, directory, "head")
			_, expectation, _ := strings.Cut(head.Text(), "expected: ")
			expected := strings.Fields(expectation)[:3]
			replayer := replay.Replayer{Base: fixtureRunner{"pass": base}, Head: fixtureRunner{"pass": head}, HeadVariants: []llvm.Pass{{Name: "pass"}}}
			classifier := newLossClassifier(t, input, head, expected[0])
			actual := expected[:1:1]
			for outcome, err := range replayer.Run(t.Context(), replay.Request{Input: input, CountFaults: classifier.CountFaults}) {
				if err != nil {
					t.Fatal(err)
				}
				relation, recovery := classifier.ClassifyOutcome(outcome)
				if recovery.Means == "" {
					recovery.Means = "none"
				}
				actual = append(actual, string(relation), string(recovery.Means))
			}
			if diff := cmp.Diff(expected, actual); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestReplayChoosesAmongVariants(t *testing.T) {
	const directory = "testdata/not-salvaged"
	input, lost := readFixture(t, directory, "before"), readFixture(t, directory, "head")
	erased := readFixture(t, "testdata/erased-by-new-code", "head")
	replayer := replay.Replayer{
		NameInBase:   "pass",
		Head:         fixtureRunner{"keeps": input, "erases": erased, "loses": lost},
		HeadVariants: []llvm.Pass{{Name: "rejected"}, {Name: "keeps"}, {Name: "erases"}, {Name: "loses"}},
		Base:         fixtureRunner{"old keeps": input, "old loses": lost},
		BaseVariants: []llvm.Pass{{Name: "old keeps"}, {Name: "old loses"}},
	}
	request := replay.Request{Input: input, CountFaults: newLossClassifier(t, input, lost, "%sum").CountFaults}
	listOutcomes := func() (outcomes []string) {
		for outcome, err := range replayer.Run(t.Context(), request) {
			outcomes = append(outcomes, fmt.Sprint(outcome.Head == lost, outcome.BaseFaultCount, err))
		}
		return outcomes
	}
	if diff := cmp.Diff([]string{"false 1 <nil>", "true 1 <nil>"}, listOutcomes()); diff != "" {
		t.Errorf("each faulty variant of head must meet base's worst: %s", diff)
	}
	request.Observed = lost.AllFunctions()
	if diff := cmp.Diff([]string{"true 1 <nil>"}, listOutcomes()); diff != "" {
		t.Errorf("only the variant that reproduces the real run must be replayed: %s", diff)
	}
}

func TestCompareLocationLosses(t *testing.T) {
	newLosses := func(means ...finding.Means) (losses replay.LocationLosses) {
		for index, each := range means {
			losses = append(losses, preserve.LocationLoss{Recovery: finding.Recovery{Means: each, Instruction: fmt.Sprint(each, index)}, Existed: true})
		}
		return losses
	}
	for name, testCase := range map[string]struct {
		base, head replay.LocationLosses
		relation   finding.Replay
		expected   string
	}{
		"the same loss":                {newLosses(finding.Locate), newLosses(finding.Locate), finding.EqualCode, "both-lose  0"},
		"one more avoidable loss":      {newLosses(finding.Locate), newLosses(finding.Locate, finding.Locate), finding.OtherCode, "other-code locate 1"},
		"a new instruction":            {nil, newLosses(finding.Created), finding.OtherCode, "other-code created 0"},
		"the same code with one fewer": {nil, newLosses(finding.Created), finding.EqualCode, "equal-code created 1"},
		"a hoist in the same code":     {nil, newLosses(finding.Moved), finding.EqualCode, "other-code moved 0"},
	} {
		comparison := replay.CompareLocationLosses(testCase.base, testCase.head, testCase.relation)
		if actual := fmt.Sprintf("%s %s %d", comparison.Replay, comparison.Recovery.Means, len(comparison.Regressions)); actual != testCase.expected {
			t.Errorf("%s: got %q, expected %q", name, actual, testCase.expected)
		}
	}
}
