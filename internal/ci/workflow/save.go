package workflow

import (
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/ci/actions"
	"github.com/digate/digate/internal/report"
	"github.com/digate/digate/internal/sys/disk"
	"github.com/digate/digate/internal/sys/secret"
)

// save tells the run itself: its log, annotations, summary, outputs and files.
// This needs no token, so it is all that a fork's run can do.
func (s *step) save(outcomes []outcome) error {
	// Room is left for a note on why nothing was posted.
	const summaryBytes = actions.MaxSummaryBytes - 16<<10
	var faults []error
	for _, result := range results(outcomes) {
		faults = append(faults, report.Text(s.log, result, report.TextOptions{}))
		s.annotate(result)
	}
	summary := secret.Redact(report.Markdown(results(outcomes), report.MarkdownOptions{MaxBytes: summaryBytes}))
	decisive := worst(outcomes)
	faults = append(faults, actions.AddSummary(summary),
		actions.SetOutput("verdict", string(decisive.Verdict)), actions.SetOutput("headline", s.headline(decisive)))
	if s.Output != "" && s.mode(s.event) != Publish {
		faults = append(faults, s.writeFiles(outcomes, summary), actions.SetOutput("output", s.Output))
	}
	return errors.Join(faults...)
}

func (s *step) headline(result gate.Result) string {
	headline := secret.Redact(report.Headline(result))
	if result.Configuration != "" {
		return result.Configuration + ": " + headline
	}
	return headline
}

func (s *step) writeFiles(outcomes []outcome, summary string) error {
	faults := []error{disk.WriteFile(filepath.Join(s.Output, "report.md"), []byte(summary))}
	for _, result := range results(outcomes) {
		save := func(name, extension string, render func(io.Writer, gate.Result) error) error {
			var text strings.Builder
			path := filepath.Join(s.Output, withConfiguration(name, result.Configuration)+extension)
			return errors.Join(render(&text, result), disk.WriteFile(path, []byte(secret.Redact(text.String()))))
		}
		faults = append(faults, save("result", ".json", report.JSON), save("report", ".html", report.HTML))
	}
	return errors.Join(faults...)
}

// annotate marks the first line at which each of the worst findings was lost.
func (s *step) annotate(result gate.Result) {
	for _, reason := range result.Unmet {
		s.log.Annotate(actions.Annotation{Level: actions.Error, Title: "digate could not compare", Message: reason})
	}
	levels := map[finding.Level]actions.Level{finding.Fail: actions.Error, finding.Warn: actions.Warning}
	if result.Accepted {
		levels[finding.Fail] = actions.Warning
	}
	for _, f := range result.Findings {
		annotation := actions.Annotation{Level: levels[f.Level], Title: "digate: " + f.Rule, Message: f.Message}
		if filepath.IsLocal(f.File) {
			annotation.File, annotation.Line = filepath.ToSlash(filepath.Clean(f.File)), f.Line
			if len(f.Lines) > 0 {
				annotation.Line = f.Lines[0]
			}
		}
		if annotation.Level != "" {
			s.log.Annotate(annotation)
		}
	}
}
