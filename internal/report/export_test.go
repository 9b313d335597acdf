package report_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"gopkg.in/yaml.v3"
	"pgregory.net/rapid"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/ci/github/githubtest"
	"github.com/digate/digate/internal/command"
	"github.com/digate/digate/internal/report"
	"github.com/digate/digate/snapshot"
)

func totals(covered, licm float64) snapshot.Totals {
	metrics := snapshot.Metrics{
		"coverage.covered_bytes": covered, "coverage.scope_bytes": 1000, "counter.regalloc.NumSpills": 9, "passes.units": 1,
		"passes.empty_locations@licm": licm, "passes.empty_locations@gvn": 20 - licm/2, "passes.empty_locations@sroa": 100,
	}
	for i, bucket := range strings.Fields("0 0_10 10_20 20_30 30_40 40_50 50_60 60_70 70_80 80_90 90_100 100") {
		metrics["coverage.bucket."+bucket] = float64((i-5)*(i-5)) + licm*float64(i%2)
	}
	return snapshot.Totals{"": metrics}
}

// regression has that many lost variables, and a history with one large fall.
func regression(findings int) gate.Evidence {
	evidence := gate.Evidence{Units: 3, Changed: 2,
		Base: gate.Side{Compiler: "clang 19", Totals: totals(700, 2)}, Head: gate.Side{Commit: "feedc0de", Compiler: "clang 22", Totals: totals(690, 8)}}
	for i, covered := range []float64{750, 750, 752, 701, 700} {
		evidence.History = append(evidence.History, gate.Reference{Commit: strings.Repeat(fmt.Sprint(i), 40), Label: fmt.Sprint("Change ", i), Totals: totals(covered, 2)})
	}
	for i := range findings {
		name := fmt.Sprintf("cursor%05d", i)
		evidence.Findings = append(evidence.Findings, finding.Finding{
			Rule: "variable-lost", Unit: "my dir/a.c", File: "my dir/a.c", Line: 3, Lines: []int{5, 6}, Function: "emit(int)", Variable: name, SameCode: true,
			Pass: []string{"licm", "gvn"}[i%2], Message: name + " is no longer available on 2 of 4 lines", Lost: 2, Had: 4,
			Exhibits: []finding.Exhibit{{Kind: finding.SourceExhibit, Title: "Lost on these lines", Text: "    5 | " + name + "++;\n"}}})
	}
	return evidence
}

func judged(evidence gate.Evidence, waivers ...gate.Waiver) gate.Result {
	return gate.Decide(evidence, gate.Policy{Catalog: command.Catalog(), Waivers: waivers})
}

var notCompared = gate.Evidence{Errors: []string{"the build of head failed"}}

type fataler interface{ Fatal(...any) }

func must(t fataler, err error) {
	if err != nil {
		t.Fatal(err)
	}
}

func written(t fataler, write func(io.Writer, gate.Result) error, result gate.Result) []byte {
	var text bytes.Buffer
	must(t, write(&text, result))
	return text.Bytes()
}

func TestCSVTables(t *testing.T) {
	result := judged(regression(1))
	for want, rows := range map[string][][]string{
		"\nfail,variable-lost,,my dir/a.c,my dir/a.c,3,emit(int),cursor00000,licm,,true,2,4,5 6,": report.FindingRows(result),
		"\ncoverage.percent,70,69,-1,,\n":                                    report.MetricRows(result),
		"\ngvn,passes.empty_locations,19,16,-3,,\n":                          report.PassRows(result),
		"\ncoverage.percent," + strings.Repeat("3", 40) + ",70.1,Change 3\n": report.TrendRows(result),
	} {
		var text strings.Builder
		if must(t, report.CSV(&text, rows)); !strings.Contains(text.String(), want) {
			t.Errorf("%q is missing from:\n%s", want, &text)
		}
	}
}

func TestCSVHoldsNoFormula(t *testing.T) {
	var text bytes.Buffer
	must(t, report.CSV(&text, [][]string{{"=1+1", " +x", "-inf", "-1-1", "@a", "\t=a", "a,\"b\"\n=c", "-2.5"}}))
	got, err := csv.NewReader(&text).Read()
	if want := []string{"'=1+1", "' +x", "'-inf", "'-1-1", "'@a", "' =a", `a,"b" =c`, "-2.5"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

type junitCounts struct {
	Failures []string `xml:"testsuite>testcase>failure"`
	Errors   []string `xml:"testsuite>testcase>error"`
	Skipped  []string `xml:"testsuite>testcase>skipped"`
}

func TestJUnitFollowsTheVerdict(t *testing.T) {
	gap := regression(0)
	gap.Gaps = []gate.Gap{{Measurement: "passes", Status: snapshot.Unsupported, Reason: "no opt", Units: 3}}
	for name, c := range map[string]struct {
		result gate.Result
		want   [3]int
	}{
		"two causes":   {judged(regression(4)), [3]int{3, 0, 0}},
		"waived":       {judged(regression(4), gate.Waiver{Rule: "*", Reason: "known"}), [3]int{}},
		"accepted":     {gate.Decide(regression(4), gate.Policy{Catalog: command.Catalog(), Accepted: true}), [3]int{}},
		"not compared": {judged(notCompared), [3]int{0, 1, 0}},
		"a gap":        {judged(gap), [3]int{0, 0, 1}},
	} {
		var got junitCounts
		text := written(t, report.JUnit, c.result)
		must(t, xml.Unmarshal(text, &got))
		attributes := fmt.Sprintf(`failures="%d" errors="%d" skipped="%d"`, c.want[0], c.want[1], c.want[2])
		if [3]int{len(got.Failures), len(got.Errors), len(got.Skipped)} != c.want || !bytes.Contains(text, []byte(attributes)) {
			t.Errorf("%s: want %s in:\n%s", name, attributes, text)
		}
	}
}

func sarif(w io.Writer, result gate.Result) error {
	return report.SARIF(w, result, report.SARIFOptions{Version: "1", ConfigPath: ".digate.yml"})
}

func TestSARIFMeetsItsSchema(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(githubtest.Tool(t, "sarif-schema.json"))
	must(t, err)
	for want, result := range map[string]gate.Result{
		`"uri":"my%20dir/a.c"},"region":{"startLine":5}`: judged(regression(2)),
		`"justification":"known"`:                        judged(regression(2), gate.Waiver{Pass: "gvn", Reason: "known"}),
		`"uri":".digate.yml"`:                            judged(regression(0), gate.Waiver{Pass: "gvn", Reason: "unused"}),
		`"results":[]`:                                   judged(regression(0)),
		`"executionSuccessful":false`:                    judged(notCompared),
		`"uri":"./a:%7B0%7D%23"`:                         saying("a:{0}#", 1),
		`a:{{0}}#`:                                       saying("a:{0}#", 1),
	} {
		var compact bytes.Buffer
		if must(t, json.Compact(&compact, written(t, sarif, result))); !strings.Contains(compact.String(), want) {
			t.Errorf("%s is missing from %s", want, &compact)
		}
		document, err := jsonschema.UnmarshalJSON(&compact)
		must(t, err)
		must(t, schema.Validate(document))
	}
}

func lnt(w io.Writer, result gate.Result) error {
	return report.LNT(w, result, report.LNTOptions{Catalog: command.Catalog(), Order: 1234})
}

func TestLNTSuiteDeclaresAllThatIsReported(t *testing.T) {
	var definition bytes.Buffer
	must(t, report.LNTSuite(&definition, command.Catalog()))
	var suite struct {
		Metrics []struct{ Name string }
		Run     []struct{ Name string } `yaml:"run_fields"`
	}
	must(t, yaml.Unmarshal(definition.Bytes(), &suite))
	declared, column := map[string]bool{"name": true}, regexp.MustCompile(`^[a-z][a-z0-9_]{0,62}$`)
	for _, metric := range suite.Metrics {
		if declared[metric.Name] || !column.MatchString(metric.Name) {
			t.Errorf("%q cannot be a column", metric.Name)
		}
		declared[metric.Name] = true
	}
	var got struct {
		Run   map[string]string
		Tests []map[string]json.RawMessage
	}
	must(t, json.Unmarshal(written(t, lnt, judged(regression(0))), &got))
	values := map[string]string{}
	for _, test := range got.Tests {
		for field, value := range test {
			if values[string(test["name"])+field] = string(value); !declared[field] {
				t.Errorf("the suite lacks %s", field)
			}
		}
	}
	if got.Run[suite.Run[0].Name] != "1234" || values[`"corpus"coverage_percent`] != "69" ||
		values[`"pass/licm"passes_empty_locations`] != "8" || values[`"metric/counter.regalloc.NumSpills"value`] != "9" {
		t.Errorf("got %v and %v", got.Run, values)
	}
}

func TestLNTGetsNoPartialTotal(t *testing.T) {
	partial := regression(0)
	partial.Gaps = []gate.Gap{{Measurement: "passes", Status: snapshot.Skipped, Units: 1}}
	if text := string(written(t, lnt, judged(partial))); strings.Contains(text, "passes_") || !strings.Contains(text, "coverage_percent") {
		t.Error(text)
	}
	if err := lnt(io.Discard, judged(notCompared)); err == nil {
		t.Error("a report was written for a failed build")
	}
}

func TestTextStaysTextInHTMLAndXML(t *testing.T) {
	elements := regexp.MustCompile(`<[!/]?[\w-]+|="`)
	for _, write := range []func(io.Writer, gate.Result) error{report.HTML, report.JUnit} {
		structure := func(t fataler, text string) string {
			result := saying(text, 2)
			result.History = []gate.Reference{{Commit: text, Label: text}}
			result.Deltas = append(result.Deltas, gate.Delta{Metric: text, Headline: true, Head: new(2.0), Trend: []gate.TrendPoint{{Commit: text}}})
			page := written(t, write, result)
			if bytes.ContainsAny(page, "\x1b\u202e") || !bytes.Equal(page, bytes.ToValidUTF8(page, nil)) {
				t.Fatal("control characters or invalid UTF-8")
			}
			return string(bytes.Join(elements.FindAll(page, -1), nil))
		}
		want := structure(t, "plain")
		rapid.Check(t, func(t *rapid.T) {
			if got := structure(t, hostile.Draw(t, "text")+`"a="</script><b>`); got != want {
				t.Fatalf("got  %s\nwant %s", got, want)
			}
		})
	}
}

func BenchmarkHTMLOf50000Findings(b *testing.B) {
	result := judged(regression(50000))
	for b.Loop() {
		must(b, report.HTML(io.Discard, result))
	}
}
