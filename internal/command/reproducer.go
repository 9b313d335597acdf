package command

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/triage"
)

// Finder is Run.CompareWithBaseCorpus or Run.Audit.
type Finder func(context.Context, Options) (gate.Evidence, error)

// Reproducer is a lit test for the worst finding that focus selects.
func (find Finder) Reproducer(ctx context.Context, focus func(finding.Finding) bool, budget time.Duration) (finding.Exhibit, error) {
	evidence, err := find(ctx, Options{Focus: focus, ReduceFor: budget, Reproducers: 1})
	if err != nil {
		return finding.Exhibit{}, err
	}
	findings := gate.Decide(evidence, gate.Policy{Catalog: Catalog()}).Findings
	for _, f := range findings {
		for _, exhibit := range f.Exhibits {
			if exhibit.Kind == finding.ReproducerExhibit {
				return exhibit, nil
			}
			if exhibit.Title == triage.NoReproducer {
				return finding.Exhibit{}, errors.New("the finding could not be reduced: " + strings.TrimSpace(exhibit.Text))
			}
		}
	}
	if len(findings) == 0 {
		return finding.Exhibit{}, errors.New("there is no such finding to reduce")
	}
	return finding.Exhibit{}, errors.New(strings.TrimSpace("no finding could be reduced; the worst is " + findings[0].Rule + ": " + findings[0].Message + ". " + findings[0].Why))
}
