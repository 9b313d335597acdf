// Package inlining reads optimisation remarks for what was inlined and promoted,
// how much of a sample profile was applied, and how often GlobalISel fell back.
package inlining

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/toolchain"
	"github.com/digate/digate/internal/toolchain/llvm/remarks"
	"github.com/digate/digate/snapshot"
)

// The rules.
const (
	RuleChanged     = "inlining-changed"
	RuleSamplesLost = "samples-lost"
)

const (
	metricInlined    = "inline.sites"
	metricPromoted   = "inline.promotions"
	metricSamples    = "profile.samples_applied"
	metricHotInlined = "profile.hot_sites_inlined"
	metricProfiled   = "profile.units"
	metricFunctions  = "globalisel.functions"
	metricSelected   = "globalisel.selected"

	needsProfile    = "it needs a corpus group with a sample profile"
	needsGlobalISel = "it needs a corpus compiled with -fglobal-isel"
)

// Measurement is the decisions that remarks record.
var Measurement = measure.Measurement{
	Name: "remarks",
	For:  measure.Files,
	Rules: []gate.Rule{
		{Name: RuleChanged, Title: "inlining changed", Level: finding.Note, Explains: true,
			Why: "Other inlining is no loss in itself, but may explain one."},
		{Name: RuleSamplesLost, Title: "profile samples lost", Level: finding.Warn,
			Why:    "A sample profile finds its code by source location.",
			Remedy: "Look for a location that head drops or changes in this function."},
	},
	Metrics: []gate.Metric{
		{Name: metricInlined, Help: "call sites inlined"},
		{Name: metricPromoted, Help: "indirect calls promoted", Better: gate.Higher},
		{Name: metricSamples, Help: "samples that found their line or probe", Better: gate.Higher, Headline: true, Witness: metricProfiled, Remedy: needsProfile},
		{Name: metricHotInlined, Help: "call sites inlined because the profile has them hot", Better: gate.Higher, Witness: metricProfiled, Remedy: needsProfile},
		{Name: metricProfiled, Help: "files compiled with a sample profile", Witness: metricProfiled, Remedy: needsProfile},
		{Name: "globalisel.percent", Help: "functions that GlobalISel selected without falling back", Better: gate.Higher, Headline: true,
			Of: metricSelected, Per: metricFunctions, Remedy: needsGlobalISel},
		{Name: metricSelected, Help: "functions that GlobalISel selected", Better: gate.Higher, Witness: metricFunctions, Remedy: needsGlobalISel},
		{Name: metricFunctions, Help: "functions given to GlobalISel", Witness: metricFunctions, Remedy: needsGlobalISel},
	},
	Requires: measure.CompiledUnit,
	Collect:  measure.NewCollector(take),
	Compare:  measure.NewComparator(compare),
}

// Detail is one unit's decisions.
type Detail struct {
	Decisions []Decision `json:"decisions,omitempty"`
	// Samples are those applied to each function.
	Samples map[string]int `json:"samples,omitempty"`
}

// Site is a call, or one target of an indirect call.
type Site struct {
	Caller string `json:"caller"`
	Callee string `json:"callee"`
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
	// Indirect sites are promoted rather than inlined.
	Indirect bool `json:"indirect,omitempty"`
}

// Decision is what became of a site.
type Decision struct {
	Site
	Pass string `json:"pass"`
	// Taken is false for a call that was considered and left alone.
	Taken bool `json:"taken,omitempty"`
	// Grounds are the cost and threshold, or another reason.
	Grounds string `json:"grounds,omitempty"`
}

const hotInliner = "sample-profile-inline"

// decide reads an inlining or promotion remark. A callee with no body is no decision.
func decide(remark *remarks.Remark) (Decision, bool) {
	decision := Decision{Pass: remark.Pass, Taken: remark.Kind == "Passed", Grounds: remark.Arg("Reason"), Site: Site{
		Caller: remark.Function, Callee: cmp.Or(remark.Arg("Callee"), remark.Arg("DirectCallee")), Indirect: remark.Arg("DirectCallee") != "",
		File: remark.Location.File, Line: remark.Location.Line, Column: remark.Location.Column}}
	if threshold := remark.Arg("Threshold"); threshold != "" {
		decision.Grounds = "cost " + remark.Arg("Cost") + ", threshold " + threshold
	}
	return decision, decision.Callee != "" && remark.Kind != "Analysis" && remark.Name != "NoDefinition"
}

func readRemarks(path string, visit func(*remarks.Remark)) error {
	if path == "" {
		return toolchain.Unsupported("this compiler or input gives no optimisation remarks")
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return remarks.Read(file, visit)
}

func take(_ context.Context, job measure.Job) (snapshot.Metrics, *Detail, error) {
	detail := &Detail{Samples: map[string]int{}}
	metrics := snapshot.Metrics{metricInlined: 0}
	// Remarks repeat, a different number of times in each version.
	decisions, fellBack := map[Site]Decision{}, map[string]bool{}
	functions := 0
	err := readRemarks(job.Outputs.Remarks, func(remark *remarks.Remark) {
		switch decision, decided := decide(remark); {
		case decided && !decisions[decision.Site].Taken:
			decisions[decision.Site] = decision
		case remark.Name == "AppliedSamples":
			detail.Samples[remark.Function] += remark.Int("NumSamples")
			metrics[metricSamples] += float64(remark.Int("NumSamples"))
		case strings.HasPrefix(remark.Name, "GISelFailure"):
			fellBack[remark.Function] = true
		case remark.Name == "InstructionCount":
			functions++
		}
	})
	detail.Decisions = slices.SortedFunc(maps.Values(decisions), func(a, b Decision) int { return compareSites(a.Site, b.Site) })
	for _, decision := range detail.Decisions {
		switch {
		case !decision.Taken:
		case decision.Indirect:
			metrics[metricPromoted]++
		case decision.Pass == hotInliner:
			metrics[metricHotInlined]++
			fallthrough
		default:
			metrics[metricInlined]++
		}
	}
	if len(detail.Samples) > 0 || slices.ContainsFunc(job.Compiler.CommandLine(job.Unit), usesProfile) {
		metrics[metricProfiled] = 1
	}
	if functions > 0 {
		metrics[metricFunctions], metrics[metricSelected] = float64(functions), float64(functions-len(fellBack))
	}
	return metrics, detail, err
}

func usesProfile(flag string) bool {
	return strings.HasPrefix(flag, "-fprofile-sample-use") || strings.HasPrefix(flag, "-fauto-profile")
}

func compareSites(a, b Site) int {
	direct := func(s Site) int { return slices.Index([]bool{false, true}, s.Indirect) }
	return cmp.Or(cmp.Compare(a.Caller, b.Caller), cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column,
		cmp.Compare(a.Callee, b.Callee), direct(a)-direct(b))
}
