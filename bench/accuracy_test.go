//go:build linux

package bench

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/testkit"
)

// sourceChange is an entry of changes.yml.
type sourceChange struct {
	Name       string
	HeldOut    bool `yaml:"held-out"`
	Base, Head []testkit.Edit
	// Passes are those that hold a bug; an ordinary change has none.
	Passes []string
}

var accuracyInputs = []source{stbPNG, trueType, containers}

func sourceChanges(b testing.TB) (changes []sourceChange) {
	text, err := os.ReadFile("changes.yml")
	if err := cmp.Or(err, yaml.Unmarshal(text, &changes)); err != nil {
		b.Fatal(err)
	}
	return changes
}

// evidence is where a change's result on a kind of corpus is kept.
func (c sourceChange) evidence(kind string) string {
	return testkit.Path("bench", "evidence", kind, c.Name+".json")
}

// check runs the gate on the change with its default settings, and keeps the result.
func (c sourceChange) check(b *testing.B, kind, dir, cache string, inputs ...string) gate.Result {
	args := []string{"check", "--base", testkit.Variant(b, c.Base...), "--head", testkit.Variant(b, c.Head...), "--format", "json"}
	command := testkit.Command(b, dir, append(args, inputs...)...)
	command.Env = append(command.Env, "DIGATE_CACHE="+cache)
	b.ResetTimer()
	outcome := testkit.Finish(b, command)
	path := c.evidence(kind)
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, []byte(outcome.Stdout), 0o600)); err != nil || outcome.Status > 1 {
		b.Fatalf("status %d, %v\n%s", outcome.Status, err, outcome.Stderr)
	}
	result := decode[gate.Result](b, outcome)
	fmt.Printf("%-5s %-40s %d of %d changed  %s\n", result.Verdict, c.Name, result.Changed, result.Units, strings.Join(failingPasses(result), " "))
	return result
}

// BenchmarkSourceChanges checks each change to LLVM's source on real files, and saves the evidence
// in testdata for TestAccuracy.
func BenchmarkSourceChanges(b *testing.B) {
	dir, cache := write(b, accuracyInputs...), b.TempDir()
	var files []string
	for _, input := range accuracyInputs {
		files = append(files, input.name)
	}
	for _, change := range sourceChanges(b) {
		b.Run(change.Name, func(b *testing.B) { change.saveEvidence(b, change.check(b, "files", dir, cache, files...)) })
	}
}

// BenchmarkStarterChanges checks each change on the starter corpus, which is the default.
func BenchmarkStarterChanges(b *testing.B) {
	dir, cache := b.TempDir(), b.TempDir()
	var total score
	for _, change := range sourceChanges(b) {
		b.Run(change.Name, func(b *testing.B) { total.add(change, change.check(b, "starter", dir, cache)) })
	}
	fmt.Println(total)
}

// score counts the outcomes of some changes.
type score struct{ ordinary, failed, commented, bugs, caught, named int }

func (s *score) add(change sourceChange, result gate.Result) {
	count := func(counter *int, happened bool) {
		if happened {
			*counter++
		}
	}
	bug := len(change.Passes) > 0
	count(&s.ordinary, !bug)
	count(&s.failed, !bug && result.Verdict == gate.Regressed)
	count(&s.commented, !bug && result.Verdict != gate.Passed)
	count(&s.bugs, bug)
	count(&s.caught, bug && result.Verdict == gate.Regressed)
	count(&s.named, slices.ContainsFunc(failingPasses(result), func(pass string) bool { return slices.Contains(change.Passes, pass) }))
}

func failingPasses(result gate.Result) (passes []string) {
	for _, f := range result.Findings {
		if f.Level == finding.Fail && f.Pass != "" && !slices.Contains(passes, f.Pass) {
			passes = append(passes, f.Pass)
		}
	}
	return passes
}

func (s score) String() string {
	return fmt.Sprintf("of %d ordinary changes, %d fail and %d get a comment; of %d bugs, %d fail and %d name their pass",
		s.ordinary, s.failed, s.commented, s.bugs, s.caught, s.named)
}
