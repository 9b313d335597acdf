package workflow

import (
	"context"
	"regexp"
	"slices"
	"sync"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/ci/github"
	"github.com/digate/digate/internal/report"
	"github.com/digate/digate/internal/sys/secret"
	"github.com/digate/digate/internal/toolchain/llvm/passsource"
)

const (
	mostRemarks = 10
	// Each file whose name does not tell costs a request to read.
	mostFilesRead = 30
)

// review leaves one comment on the source of each guilty pass that the pull
// request changes, and clears those of earlier runs that no longer apply.
func (s *step) review(ctx context.Context, thread github.Thread, outcomes []outcome) error {
	var passes []string
	guilt := map[string][]report.Cause{}
	for _, outcome := range outcomes {
		if outcome.result.Verdict == gate.Error {
			// What could not be compared has not been resolved.
			return nil
		}
		for _, cause := range report.Causes(outcome.result) {
			if pass := cause.Example.Pass; outcome.settings.ReviewComments && cause.Level == finding.Fail && pass != "" {
				if guilt[pass] == nil {
					passes = append(passes, pass)
				}
				guilt[pass] = append(guilt[pass], cause)
			}
		}
	}
	var remarks []github.Remark
	if len(passes) > 0 {
		sources, err := s.changedSources(ctx, thread)
		if err != nil {
			return err
		}
		for _, pass := range passes[:min(len(passes), mostRemarks)] {
			if file, found := sourceOf(pass, sources); found {
				body := secret.Redact(report.Remark(guilt[pass]))
				remarks = append(remarks, github.Remark{Key: pass, Path: file.Path, Line: likeliestLine(file.Lines), Body: body})
			}
		}
	}
	return s.api.Review(ctx, thread, remarks)
}

// source is a changed file of the compiler, whose text is read on demand.
type source struct {
	github.ChangedFile
	text func() string
}

func (s *step) changedSources(ctx context.Context, thread github.Thread) ([]source, error) {
	files, err := s.api.ChangedFiles(ctx, thread.Pull)
	var sources []source
	for _, file := range files {
		if len(file.Lines) > 0 && passsource.IsSource(file.Path) {
			sources = append(sources, source{file, sync.OnceValue(func() string {
				// A file that cannot be read is taken to be no pass's.
				text, _ := s.api.File(ctx, thread.Head, file.Path)
				return string(text)
			})})
		}
	}
	return sources, err
}

// sourceOf finds the file that is named after a pass, or else one that declares
// it.
func sourceOf(pass string, sources []source) (source, bool) {
	wanted := passsource.Key(pass)
	var named []source
	for _, file := range sources {
		if passsource.FileKey(file.Path) == wanted {
			named = append(named, file)
		}
	}
	if len(named) > 0 {
		return slices.MaxFunc(named, func(a, b source) int { return len(a.Lines) - len(b.Lines) }), true
	}
	for _, file := range sources[:min(len(sources), mostFilesRead)] {
		if slices.Contains(passsource.Declared(file.text()), wanted) {
			return file, true
		}
	}
	return source{}, false
}

var (
	handlesDebugInfo = regexp.MustCompile(`(?i)dbg|debug_?(info|loc|value|record)|salvage|Kill(Location|Address)|dropLocation`)
	removesCode      = regexp.MustCompile(`(?i)erase|replaceAllUses|moveBefore|moveAfter`)
)

// likeliestLine prefers a change to how debug info is handled, then one that
// removes or moves code, and an added line to a deleted one.
func likeliestLine(lines []github.ChangedLine) github.ChangedLine {
	score := func(line github.ChangedLine) (points int) {
		for _, holds := range []bool{handlesDebugInfo.MatchString(line.Text), removesCode.MatchString(line.Text), !line.Deleted} {
			if points *= 2; holds {
				points++
			}
		}
		return points
	}
	return slices.MaxFunc(lines, func(a, b github.ChangedLine) int { return score(a) - score(b) })
}
