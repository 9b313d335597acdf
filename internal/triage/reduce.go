package triage

import (
	"context"
	"slices"
	"time"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/toolchain"
)

// Reduce adds a test to the smallest example of each of the first causes among the
// suspects, which are in order of importance.
func Reduce(ctx context.Context, suspects []*Suspect, causes int, budget time.Duration) error {
	var chosen []*Suspect
	for _, s := range suspects {
		if s.Reproducer == nil {
			continue
		}
		rival := slices.IndexFunc(chosen, func(c *Suspect) bool { return c.Rule == s.Rule && c.Pass == s.Pass && c.Kind == s.Kind })
		if rival < 0 {
			chosen = append(chosen, s)
		} else if s.Reproducer.Size() < chosen[rival].Reproducer.Size() && s.Origin == chosen[rival].Origin {
			chosen[rival] = s
		}
	}
	chosen = chosen[:min(len(chosen), causes)]
	deadline := time.Now().Add(budget)
	for i, s := range chosen {
		share := time.Until(deadline) / time.Duration(len(chosen)-i)
		if share <= 0 {
			break
		}
		test, err := s.Reproducer.Reduce(ctx, *s.Finding, share)
		exhibit := finding.Exhibit{Kind: finding.ReproducerExhibit, Title: "A test that fails until this is fixed, for " + test.Path, Text: test.Text}
		if toolchain.CannotGive(err) {
			exhibit = finding.Exhibit{Kind: finding.OutputExhibit, Title: NoReproducer, Text: err.Error() + "\n"}
		} else if err != nil {
			return err
		}
		s.Exhibits = append(s.Exhibits, exhibit)
	}
	return nil
}

// NoReproducer is the title of the exhibit that says why there is none.
const NoReproducer = "No reproducer"
