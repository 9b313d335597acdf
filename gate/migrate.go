package gate

import "github.com/digate/digate/finding"

// Migrate gives facts to a result whose findings were saved with only an origin and a
// reason, so that it is judged as it would be with them.
func (r *Result) Migrate() {
	for i, f := range r.Findings {
		// A finding with a counterexample has an origin even if it was not traced.
		if f.Facts != nil || f.Origin == "" || f.Counterexample != nil {
			continue
		}
		facts := &finding.Facts{Account: f.Why}
		switch f.Origin {
		case finding.Introduced:
			facts.Replay = finding.EqualCode
		case finding.Exposed:
			// Such results failed a loss in the same code, whatever its origin.
			if !f.SameCode {
				facts.Replay, facts.Sampled = finding.BothLose, true
			}
		default:
			facts.Sampled = true
		}
		r.Findings[i].Facts = facts
	}
	if r.Gained == (Tally{}) {
		// Only the largest gains have their lines, and no other has more than they do.
		smallest := 1
		for _, gain := range r.Gains {
			r.Gained.Add(gain.Lines)
			smallest = gain.Lines
		}
		if rest := r.Better - len(r.Gains); rest > 0 {
			r.Gained = r.Gained.Plus(Tally{rest * smallest, rest * smallest * smallest})
		}
	}
}
