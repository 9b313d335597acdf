package command

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/digate/digate/baseline"
	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/build"
	"github.com/digate/digate/internal/command/bisect"
	"github.com/digate/digate/internal/command/project"
	"github.com/digate/digate/internal/config"
	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/measure/runner"
	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/sys/git"
	"github.com/digate/digate/internal/textutil/escape"
	"github.com/digate/digate/internal/toolchain"
	"github.com/digate/digate/snapshot"
)

// Target is what a bisection looks for: by default, the findings that fail.
type Target struct {
	// Focus picks findings, and Words tell one Focus from another.
	Focus func(finding.Finding) bool
	Words []string
	// Metric, if set, is followed in place of findings.
	Metric string
	// Findings, if set, are those between the ends, which are known already.
	Findings []finding.Finding
}

// Culprit is the first commit that is known to be bad.
type Culprit struct {
	Commit  string `json:"commit"`
	Subject string `json:"subject"`
	// Untestable are the commits just before it that do not build. Any may be the first bad one.
	Untestable []string `json:"untestable,omitempty"`
	// Findings are those that it brings, or Change says what it does to the metric.
	Findings []finding.Finding `json:"findings,omitempty"`
	Change   string            `json:"change,omitempty"`
	// Built counts the commits that had to be built.
	Built int `json:"built"`
}

// bisection is one search. Every commit is measured on the work tree's corpus.
type bisection struct {
	*Run
	Target
	commits []git.Commit
	// stored has the baselines of that corpus, by commit.
	stored map[string]baseline.Record
	// key stands for the inputs that all probes share: the corpus, the build, the limits and the range.
	key      string
	checkout *build.Checkout
	built    int
}

// Bisect finds the commit of a range, GOOD..BAD, at which the target went bad.
func (r *Run) Bisect(ctx context.Context, revisions string, target Target) (Culprit, error) {
	from, _, isRange := strings.Cut(revisions, "..")
	if !isRange || from == "" || strings.Contains(revisions, "...") || target.Focus != nil && target.Metric != "" {
		return Culprit{}, project.Usagef("give a range, GOOD..BAD, and either --metric or the flags that pick findings")
	}
	commits, err := r.Engine.Project.Commits(ctx, revisions)
	if err != nil {
		return Culprit{}, err
	}
	good, err := r.Engine.Project.Commits(ctx, from)
	if err != nil {
		return Culprit{}, err
	}
	b := &bisection{Run: r, Target: target, commits: append(good, commits...)}
	if b.checkout, err = build.Acquire(r.Engine.Exec.Cache.Dir, r.Engine.Project.Repo); err != nil {
		return Culprit{}, err
	}
	defer b.checkout.Release()
	b.checkout.Incremental = true
	if err := b.prepare(ctx); err != nil {
		return Culprit{}, err
	}
	if target.Metric != "" {
		return b.followMetric(ctx)
	}
	return b.followFindings(ctx)
}

func (b *bisection) prepare(ctx context.Context) (err error) {
	if b.Head == nil {
		b.Engine.Exec.Runner.Limits = b.Engine.Project.Configs.Limits()
		if b.Head, err = b.Engine.OpenHead(runner.Side{}); err == nil {
			b.Units, err = b.Head.Unbuilt().Corpus(ctx)
		}
	}
	if err != nil {
		return err
	}
	digest, digestErr := corpus.Digest(b.Units)
	tests, err := corpus.TestsDigest(b.Units)
	if err = cmp.Or(digestErr, err); err != nil {
		return err
	}
	b.key = cache.Key(append(b.Words, digest, tests, b.Head.RecipeKey(), fmt.Sprint(b.Engine.Exec.Runner.Limits), toolchain.DigestEnvironment(),
		b.commits[0].ID, b.commits[len(b.commits)-1].ID)...)
	b.stored, err = b.History.RecordsOn(ctx, b.commits, digest, tests)
	return err
}

// open is a commit's side, which has its stored snapshot if there is one. With own, it is built
// in the bisection's checkout.
func (b *bisection) open(ctx context.Context, commit git.Commit, own bool) (*runner.Side, error) {
	configs, err := b.Engine.Project.ConfigAt(ctx, commit.ID)
	if err != nil {
		return nil, err
	}
	s, err := b.Engine.OpenBase(runner.Side{}, commit, configs.BaseBuild())
	if err != nil {
		return nil, err
	}
	if own {
		// Each commit is built at the same path, where files' digests go stale.
		s.Checkout, b.Engine.Exec.Digester = b.checkout, b.Engine.Exec.Cache.NewDigester()
	}
	if record, found := b.stored[commit.ID]; found {
		b.History.Restore(ctx, record, s)
	}
	return s, nil
}

func (b *bisection) count(sides ...*runner.Side) {
	for _, s := range sides {
		if built, err := s.Built(); built || err != nil {
			b.built++
		}
	}
}

// probed is what one commit showed. It is cached, which lets a search go on after an interrupt.
type probed struct {
	Outcome  bisect.Outcome
	Reason   string
	Findings []finding.Finding
	Value    float64
}

// probe runs test on the commit at index. testKey identifies test and all of its other inputs.
func (b *bisection) probe(ctx context.Context, index int, testKey string, test func(*runner.Side) (probed, error)) (probed, error) {
	commit := b.commits[index]
	return cache.Memo(b.Engine.Exec.Cache, cache.Key("probe", b.key, testKey, commit.ID), func() (probed, error) {
		s, err := b.open(ctx, commit, true)
		if err != nil {
			return probed{}, err
		}
		defer b.count(s)
		p, err := test(s)
		if _, buildErr := s.Built(); buildErr != nil && ctx.Err() == nil && toolchain.Refused(buildErr) {
			return probed{Outcome: bisect.Untestable, Reason: buildErr.Error()}, nil
		}
		return p, err
	})
}

func (b *bisection) search(probe func(index int) (probed, error)) (Culprit, int, error) {
	first, doubtful, err := bisect.First(len(b.commits)-1, func(i int) bool { return b.stored[b.commits[i+1].ID].Commit != "" }, func(i int) (bisect.Outcome, error) {
		p, err := probe(i + 1)
		if err == nil {
			fmt.Fprintf(b.Engine.Log, "digate: %s is %s: %s\n", git.Short(b.commits[i+1].ID), p.Outcome, escape.Plain(cmp.Or(p.Reason, b.commits[i+1].Subject)))
		}
		return p.Outcome, err
	})
	culprit := Culprit{Commit: b.commits[first+1].ID, Subject: b.commits[first+1].Subject}
	for _, commit := range b.commits[first+1-doubtful : first+1] {
		culprit.Untestable = append(culprit.Untestable, commit.ID)
	}
	return culprit, first + 1, err
}

// followMetric takes a commit for bad once the metric has gone half of the way from good to bad.
func (b *bisection) followMetric(ctx context.Context) (Culprit, error) {
	metric, known := b.Engine.Project.Policy().Catalog.Metric(b.Metric)
	if !known && !slices.ContainsFunc(b.Engine.Project.Configs.Head.Metrics, func(e config.Entry[string]) bool { return e.Key == b.Metric }) {
		return Culprit{}, project.Usagef("there is no metric %q", b.Metric)
	}
	metricKey := cache.Digest("metric", b.Metric, fmt.Sprint(b.Engine.Project.Policy().Derived, b.Engine.Project.Configs.Trusted().PeakCounters()))
	valueAt := func(index int) (probed, error) {
		if record, found := b.stored[b.commits[index].ID]; found {
			return b.valueIn(record.Summary)
		}
		return b.probe(ctx, index, metricKey, func(s *runner.Side) (probed, error) {
			summary, err := s.Summarize(ctx, b.Units)
			if err != nil {
				return probed{}, err
			}
			return b.valueIn(summary)
		})
	}
	good, goodErr := valueAt(0)
	bad, err := valueAt(len(b.commits) - 1)
	if err = cmp.Or(goodErr, err); err != nil {
		return Culprit{}, err
	}
	if reason := cmp.Or(good.Reason, bad.Reason); reason != "" {
		return Culprit{}, fmt.Errorf("an end of the range cannot be measured: %s", reason)
	}
	format := func(value float64) string { return gate.FormatValue(value, metric.Percent()) }
	if fall := good.Value - bad.Value; fall == 0 || fall*float64(metric.Better) < 0 {
		return Culprit{}, fmt.Errorf("%s is no worse at the end of the range: it goes from %s to %s", b.Metric, format(good.Value), format(bad.Value))
	}
	last := good
	culprit, index, err := b.search(func(index int) (probed, error) {
		p, err := valueAt(index)
		switch {
		case p.Outcome == bisect.Untestable:
		case math.Abs(p.Value-good.Value) >= math.Abs(p.Value-bad.Value):
			p.Outcome = bisect.Bad
		default:
			p.Outcome, last = bisect.Good, p
		}
		return p, err
	})
	if err != nil {
		return Culprit{}, err
	}
	after, err := valueAt(index)
	culprit.Built, culprit.Change = b.built, fmt.Sprintf("%s goes from %s to %s", b.Metric, format(last.Value), format(after.Value))
	return culprit, err
}

func (b *bisection) valueIn(summary snapshot.Summary) (probed, error) {
	for _, delta := range b.Engine.Project.Policy().Values(summary.Totals) {
		if delta.Metric == b.Metric && delta.Pass == "" && delta.Head != nil {
			return probed{Value: *delta.Head}, nil
		}
	}
	return probed{}, fmt.Errorf("%s was not measured at %s", b.Metric, git.Short(summary.Manifest.Commit))
}

// followFindings takes a commit for bad if, compared with the good end, it has any of the bad
// end's findings.
func (b *bisection) followFindings(ctx context.Context) (Culprit, error) {
	good, err := b.open(ctx, b.commits[0], false)
	if err != nil {
		return Culprit{}, err
	}
	if b.Findings == nil {
		if b.Findings, err = b.findTargets(ctx, good); err != nil {
			return Culprit{}, err
		}
	}
	if len(b.Findings) == 0 {
		return Culprit{}, errors.New("the end of the range has no such finding, compared with its start")
	}
	type identity struct {
		unit string
		finding.Key
	}
	wanted := map[identity]finding.Finding{}
	for _, f := range b.Findings {
		wanted[identity{f.Unit, f.Key()}] = f
	}
	units := slices.DeleteFunc(slices.Clone(b.Units), func(u corpus.Unit) bool {
		return !slices.ContainsFunc(b.Findings, func(f finding.Finding) bool { return f.Unit == u.Name })
	})
	encodedTargets, err := json.Marshal(b.Findings)
	if err != nil {
		return Culprit{}, err
	}
	targetsKey := cache.Digest("targets", string(encodedTargets))
	brought := map[int][]finding.Finding{len(b.commits) - 1: b.Findings}
	culprit, index, err := b.search(func(index int) (probed, error) {
		p, err := b.probe(ctx, index, targetsKey, func(s *runner.Side) (probed, error) {
			evidence, err := (&Run{Engine: b.Engine, Base: good, Head: s, Units: b.Units, only: units}).compareStreams(ctx, b.Engine.Window(), Options{})
			p := probed{Outcome: bisect.Good}
			for _, f := range evidence.Findings {
				if target, found := wanted[identity{f.Unit, f.Key()}]; found {
					p.Outcome, p.Findings = bisect.Bad, append(p.Findings, target)
				}
			}
			if p.Outcome == bisect.Good && evidence.LeftOut > 0 {
				p = probed{Outcome: bisect.Untestable, Reason: "its compiler fails on a file that has the finding"}
			}
			return p, err
		})
		brought[index] = p.Findings
		return p, err
	})
	b.count(good)
	culprit.Built, culprit.Findings = b.built, brought[index]
	return culprit, err
}

// findTargets compares the ends. It traces, which needs both built, only if nothing else picks findings.
func (b *bisection) findTargets(ctx context.Context, good *runner.Side) ([]finding.Finding, error) {
	p, err := b.probe(ctx, len(b.commits)-1, digestFindingPolicy(b.Engine.Project.Policy()), func(bad *runner.Side) (probed, error) {
		ends := &Run{Engine: b.Engine, Base: good, Head: bad, Units: b.Units}
		evidence, err := ends.compareStreams(ctx, b.Engine.Window(), Options{})
		if err == nil && len(b.pick(evidence)) == 0 && b.Focus == nil {
			err = ends.investigate(ctx, &evidence, Options{})
		}
		return probed{Findings: b.pick(evidence)}, err
	})
	if p.Reason != "" {
		err = fmt.Errorf("the end of the range cannot be measured: %s", p.Reason)
	}
	return p.Findings, err
}

// digestFindingPolicy digests the parts of policy that set the level of a finding in a unit.
func digestFindingPolicy(policy gate.Policy) string {
	parts := []string{"policy", fmt.Sprint(policy.Rules)}
	for _, waiver := range policy.Waivers {
		if !waiver.IsExpired(policy.Today) {
			parts = append(parts, waiver.String())
		}
	}
	return cache.Digest(parts...)
}

func (b *bisection) pick(evidence gate.Evidence) []finding.Finding {
	findings := slices.DeleteFunc(gate.Decide(evidence, b.Engine.Project.Policy()).Findings, func(f finding.Finding) bool {
		rule, _ := b.Engine.Project.Policy().Catalog.Rule(f.Rule)
		return f.Unit == "" || rule.Corrects || b.Focus != nil && !b.Focus(f)
	})
	if failing := Failing(findings); len(failing) > 0 || b.Focus == nil {
		return failing
	}
	return findings
}

// Failing picks the findings in units that fail.
func Failing(findings []finding.Finding) []finding.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f finding.Finding) bool { return f.Level != finding.Fail || f.Unit == "" })
}

// NameCommit adds to a failed comparison the commit to blame.
func (r *Run) NameCommit(ctx context.Context, result *gate.Result) {
	if r.Engine.Project.Repo == nil || r.Base.Commit.ID == "" {
		return
	}
	target := Target{Findings: Failing(result.Findings)}
	if len(target.Findings) == 0 {
		target.Metric = result.Findings[0].Subject
	}
	// A shallow checkout hides the commits in between, until this fetches them.
	_, err := r.Engine.Project.Repo.MergeBase(ctx, r.Base.Commit.ID, r.Head.Commit.ID)
	var culprit Culprit
	if err == nil {
		culprit, err = r.Bisect(ctx, r.Base.Commit.ID+".."+r.Head.Commit.ID, target)
	}
	if err != nil {
		result.Notices = append(result.Notices, "The first bad commit was not found: "+err.Error()+".")
		return
	}
	result.Alerts = append(result.Alerts, culprit.Sentence())
}

// Sentence names the commit.
func (c Culprit) Sentence() string {
	text := fmt.Sprintf("The first bad commit is %s (%s)", git.Short(c.Commit), c.Subject)
	if len(c.Untestable) > 0 {
		text += fmt.Sprintf(", or one of the %d before it that cannot be tested, from %s", len(c.Untestable), git.Short(c.Untestable[0]))
	}
	return text + "."
}
