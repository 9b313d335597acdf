package report

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/textutil/escape"
)

var (
	//go:embed page/report.html
	pageTemplate string
	//go:embed page/report.css
	pageStyle string
	//go:embed page/report.js
	pageScript string
)

// page is what the template shows.
type page struct {
	gate.Result
	Headline, Command, Waivers string
	Sentences, Notes           []string
	Causes                     []pageCause
	Rows                       []pageFinding
	Histogram                  []bucketRow
	Ranking, Passes, Metrics   sortableTable
	// Trends are of the headline metrics, and OtherTrends of the rest that moved.
	Trends, OtherTrends []trendChart

	Style         template.CSS
	Script        template.JS
	ContentPolicy string
}

type pageCause struct {
	Level                      finding.Level
	Heading, Standing, Example string
}

// pageFinding is data for the script, which makes elements only of those in view.
type pageFinding struct {
	// ID is the finding's address, which is the same in every run.
	ID       string            `json:"id"`
	Variable string            `json:"variable,omitempty"`
	Remedy   string            `json:"remedy,omitempty"`
	Cause    int               `json:"cause"`
	Level    finding.Level     `json:"level"`
	Title    string            `json:"title"`
	Subject  string            `json:"subject"`
	Account  string            `json:"account"`
	Rule     string            `json:"rule"`
	Pass     string            `json:"pass,omitempty"`
	Function string            `json:"function,omitempty"`
	Hosts    string            `json:"hosts,omitempty"`
	Unit     string            `json:"unit,omitempty"`
	Standing string            `json:"standing,omitempty"`
	Why      string            `json:"why,omitempty"`
	Exhibits []finding.Exhibit `json:"exhibits,omitempty"`
}

// HTML writes a result as one page that loads nothing.
func HTML(w io.Writer, result gate.Result) error {
	p := page{
		Result: result, Headline: Headline(result), Command: escape.Shell(result.Reproduce), Notes: footnotes(result),
		Histogram: histogram(result.Deltas), Passes: passTable(result), Metrics: metricTable(result.Deltas), Ranking: rankedPasses(result.Ranking),
	}
	if len(result.Errors) == 0 {
		p.Sentences = []string{scopeSentence(result), strings.TrimSpace(balanceSentence(result) + " " + gainsSentence(result, unquoted))}
		p.Sentences = slices.DeleteFunc(p.Sentences, func(sentence string) bool { return sentence == "" })
	}
	p.Trends, p.OtherTrends = trendCharts(result)
	causes := Causes(result)
	p.Waivers = waiverText(suggestedWaivers(result))
	for index, cause := range causes {
		p.Causes = append(p.Causes, pageCause{cause.Level, cause.heading(unquoted), cause.Standing, sentence(cause.Example)})
		for _, f := range cause.Findings {
			p.Rows = append(p.Rows, newPageFinding(index, cause.Title, f))
		}
	}
	return p.write(w)
}

func (p page) write(w io.Writer) error {
	view, err := template.New("page").Funcs(template.FuncMap{"plain": escape.Plain, "lines": escape.PlainLines}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	p.Style, p.Script = template.CSS(pageStyle), template.JS(pageScript)
	p.ContentPolicy = fmt.Sprintf("default-src 'none'; style-src %s; script-src %s", policyHash(pageStyle), policyHash(pageScript))
	return view.Execute(w, p)
}

func policyHash(inline string) string {
	sum := sha256.Sum256([]byte(inline))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// sentence is a finding on one line of plain text.
func sentence(f finding.Finding) string {
	text := account(f)
	if about := subject(f, unquoted); about != "" {
		text = about + ": " + text
	}
	return escape.Plain(text)
}

func newPageFinding(cause int, title string, f finding.Finding) pageFinding {
	id := sha256.Sum256(fmt.Appendf(nil, "%q %#v %q %q", f.Unit, f.Key(), f.Pass, f.Message))
	row := pageFinding{
		ID: hex.EncodeToString(id[:6]), Variable: f.Variable, Remedy: f.Remedy,
		Cause: cause, Level: f.Level, Title: title, Subject: cmp.Or(subject(f, unquoted), "the whole corpus"), Account: account(f),
		Rule: f.Rule, Pass: f.Pass, Function: f.Function, Hosts: strings.Join(f.Hosts, ", "), Unit: f.Unit,
		Standing: standing(f), Why: strings.TrimSpace(f.Why + " " + f.Context),
	}
	for _, text := range []*string{&row.Title, &row.Subject, &row.Account, &row.Rule, &row.Pass, &row.Function, &row.Hosts, &row.Unit, &row.Standing, &row.Why, &row.Remedy, &row.Variable} {
		*text = escape.Plain(*text)
	}
	for _, exhibit := range f.Exhibits {
		row.Exhibits = append(row.Exhibits, finding.Exhibit{Kind: exhibit.Kind, Title: escape.Plain(exhibit.Title), Text: escape.PlainLines(exhibit.Text)})
	}
	return row
}
