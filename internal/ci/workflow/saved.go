package workflow

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"regexp"

	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/ci/actions"
	"github.com/digate/digate/internal/report"
)

// Limits on what a fork's run can have this one read.
const (
	mostSavedBytes = report.MaxJSONBytes
	mostResults    = 256
	mostValues     = report.MaxJSONValues
)

// artifactPrefix starts the name of every artifact that holds results.
const artifactPrefix = "digate-result"

// savedResults reads the files that the step names, or else the artifacts of the
// run that has ended.
func (s *step) savedResults(ctx context.Context) ([]gate.Result, error) {
	reader := resultReader{left: mostSavedBytes}
	if len(s.Results) > 0 || s.event.Name != actions.WorkflowRun {
		paths, err := expand(s.Results)
		for _, name := range paths {
			if err == nil {
				err = reader.read(name, func() (io.ReadCloser, error) { return os.Open(name) })
			}
		}
		return reader.results, err
	}
	archives, err := s.api.Artifacts(ctx, s.event.Run.ID, artifactPrefix, mostSavedBytes)
	for _, archive := range archives {
		for _, file := range archive.File {
			if isResult, _ := path.Match("result*.json", path.Base(file.Name)); isResult && err == nil {
				err = reader.read(file.Name, file.Open)
			}
		}
	}
	return reader.results, err
}

type resultReader struct {
	results []gate.Result
	left    int64
	values  int
}

var commitID = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64}|)$`)

func (r *resultReader) read(name string, open func() (io.ReadCloser, error)) error {
	result, err := r.decode(open)
	switch {
	case err != nil:
	case len(r.results) == mostResults:
		err = fmt.Errorf("there are more than %d results", mostResults)
	case !commitID.MatchString(result.Base.Commit) || !commitID.MatchString(result.Head.Commit):
		err = errors.New("it names something that is not a commit")
	}
	if err != nil {
		return fmt.Errorf("the saved result %.100q: %w", name, err)
	}
	r.results = append(r.results, result)
	return nil
}

func (r *resultReader) decode(open func() (io.ReadCloser, error)) (gate.Result, error) {
	file, err := open()
	if err != nil {
		return gate.Result{}, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, r.left+1))
	if err != nil {
		return gate.Result{}, err
	}
	if r.left -= int64(len(text)); r.left < 0 {
		return gate.Result{}, fmt.Errorf("the results are larger than the limit of %d MiB", mostSavedBytes>>20)
	}
	if r.values += report.CountValues(text); r.values > mostValues {
		return gate.Result{}, fmt.Errorf("the results have more than %d values", mostValues)
	}
	return report.ReadJSON(bytes.NewReader(text))
}
