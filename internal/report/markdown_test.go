package report_test

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/command"
	"github.com/digate/digate/internal/report"
	"github.com/digate/digate/internal/testkit"
)

// saying is a failing result with text in every field that someone else controls.
func saying(text string, findings int) gate.Result {
	result := gate.Result{Verdict: gate.Regressed, Unmet: []string{text}, Evidence: gate.Evidence{
		Units: 1, Configuration: text, Base: gate.Side{Compiler: text}, Head: gate.Side{Compiler: text}, Alerts: []string{text}, Notices: []string{text},
		Better: 1, Gains: []gate.Gain{{Variable: text, Function: text}}, Reproduce: []string{"digate", text},
		Gaps: []gate.Gap{{Measurement: "m", Reason: text}}, Pinned: &gate.Reference{Commit: "abc", Label: text},
	}, Deltas: []gate.Delta{{Metric: text, Pass: text, Better: gate.Lower, Base: new(1.0), Head: new(2.0)}}}
	for i := range findings {
		result.Findings = append(result.Findings, finding.Finding{
			Rule: "rule", Level: finding.Fail, Unit: text, File: text, Function: text, Variable: fmt.Sprint(text, i), Pass: text, Message: text, Why: text,
			Exhibits: []finding.Exhibit{{Title: text, Text: text}}})
	}
	return result
}

func render(t interface{ Fatal(...any) }, result gate.Result) string {
	var page bytes.Buffer
	markdown := report.Markdown([]gate.Result{result}, report.MarkdownOptions{})
	if err := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe())).Convert([]byte(markdown), &page); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

var (
	tags     = regexp.MustCompile(`<[^>]*>`)
	codeText = regexp.MustCompile(`(?s)<code.*?</code>`)
	hostile  = rapid.Custom(func(t *rapid.T) string {
		return "x" + strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{
			"`", "```", "|", `\`, "<script>", "</details>", "</code>", "@user", "#12", "\n", "\n\n# ", "\r", "*", "__", "[a](b)", "![", "&amp;", "~~",
			"https://a.example", "www.a.example", "a@b.example", "\xff", "\x1b[31m", "\u202e", "::error::", "$x$", " ", "<!--",
		}), 1, 5).Draw(t, "pieces"), "") + "x"
	})
)

func TestTextStaysTextInMarkdown(t *testing.T) {
	structure := func(page string) string { return strings.Join(tags.FindAllString(page, -1), "") }
	want := structure(render(t, saying("plain", 2)))
	rapid.Check(t, func(t *rapid.T) {
		page := render(t, saying(hostile.Draw(t, "text"), 2))
		if structure(page) != want {
			t.Fatalf("the markup changed:\n%s", page)
		}
		if outside := codeText.ReplaceAllString(page, ""); strings.Contains(outside, "@user") || strings.Contains(outside, "#12") {
			t.Fatalf("a mention or reference is live:\n%s", outside)
		}
	})
}

func TestTextStaysTextInTheTerminal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var text strings.Builder
		result := saying(hostile.Draw(t, "text"), 2)
		if report.Text(&text, result, report.TextOptions{All: true}) != nil || report.Explanation(&text, result, 2, false) != nil {
			t.Fatal("cannot write")
		}
		acts := func(r rune) bool { return r != '\n' && unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }
		if !utf8.ValidString(text.String()) || strings.ContainsFunc(text.String(), acts) {
			t.Fatalf("%q", &text)
		}
	})
}

func TestLongReportIsCutAtWholeRows(t *testing.T) {
	results := []gate.Result{saying(strings.Repeat("long ", 100), 3000), saying("second", 3000)}
	for _, limit := range []int{65536, 20000, 6000} {
		markdown := report.Markdown(results, report.MarkdownOptions{MaxBytes: limit, DetailsURL: "https://ci.example/run"})
		if len(markdown) > limit || !strings.Contains(markdown, "https://ci.example/run") || strings.Count(markdown, "<details>") != strings.Count(markdown, "</details>") {
			t.Errorf("%d bytes for a limit of %d:\n%.500s", len(markdown), limit, markdown)
		}
		for line := range strings.Lines(markdown) {
			if strings.HasPrefix(line, "|") && !strings.HasSuffix(line, "|\n") {
				t.Errorf("a cut row: %s", line)
			}
		}
	}
}

func TestTrendEndsWithHead(t *testing.T) {
	result := gate.Result{Verdict: gate.Passed, Deltas: []gate.Delta{{Metric: "m", Headline: true, Percent: true, Base: new(70.0), Head: new(63.0), Baseline: new(69.5),
		Trend: []gate.TrendPoint{{Value: 66}, {Value: 70}}}}}
	if markdown, want := report.Markdown([]gate.Result{result}, report.MarkdownOptions{}), "| `m` | 70.00% | 63.00% | -7.00 | -6.50 | ▄█▁ |"; !strings.Contains(markdown, want) {
		t.Errorf("no %q in:\n%s", want, markdown)
	}
}

func FuzzSavedResult(f *testing.F) {
	var saved strings.Builder
	if err := report.JSON(&saved, saying("a", 1)); err != nil {
		f.Fatal(err)
	}
	testkit.FuzzText(f, func(t *testing.T, text string) {
		if result, err := report.ReadJSON(strings.NewReader(text)); err == nil {
			rejudged := gate.Decide(result.Evidence, gate.Policy{Catalog: command.Catalog()})
			if markdown := report.Markdown([]gate.Result{result, rejudged}, report.MarkdownOptions{MaxBytes: 8000}); len(markdown) > 8000 {
				t.Errorf("%d bytes", len(markdown))
			}
			for _, write := range []func(io.Writer, gate.Result) error{report.HTML, report.JUnit, sarif} {
				written(t, write, result)
			}
		}
	}, saved.String())
}
