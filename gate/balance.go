package gate

import (
	"fmt"
	"math"

	"github.com/digate/digate/finding"
)

// Tally sums the lines that some variables gained or lost.
type Tally struct {
	Lines int `json:"lines"`
	// Squares sums the square of each variable's lines, which gives the variance.
	Squares int `json:"squares"`
}

// Add counts one variable.
func (t *Tally) Add(lines int) {
	lines = max(1, lines)
	t.Lines, t.Squares = t.Lines+lines, t.Squares+lines*lines
}

// Plus is the tally of both sets of variables.
func (t Tally) Plus(other Tally) Tally {
	return Tally{t.Lines + other.Lines, t.Squares + other.Squares}
}

// Balance is the weighing of losses against gains. Amounts are in lines at which
// a variable is available.
type Balance struct {
	// Worse counts all variables that lost coverage, and Unexamined those of them
	// that were not traced.
	Worse      int `json:"worse"`
	Unexamined int `json:"unexamined"`
	// Harmless is what was lost unavoidably, by policy, or to a weakness that base has too.
	Harmless int `json:"harmless"`
	// Unexplained is what is held against the change, and Allowed the most that the
	// gains and chance would explain.
	Unexplained int `json:"unexplained"`
	Allowed     int `json:"allowed"`
	// variance is that of gains less harmless losses.
	variance int
}

// deviations is how far beyond chance a loss must be, in standard deviations.
const deviations = 3

// stratum is a set of findings from which triage draws one random sample.
type stratum struct {
	rule     string
	sameCode bool
}

func getStratum(f finding.Finding) stratum { return stratum{f.Rule, f.SameCode} }

// stratumCounts has the size of a stratum's sample, and the lines that the sample represents.
type stratumCounts struct {
	sampled, sampledHarmless, unexaminedLines int
}

// weigh sets the unsettled losses against the gains. Each unexamined loss counts in
// the share of its stratum's random sample that was not harmless.
//
// Churn takes lines from a variable as readily as it gives them, so the gains and
// the harmless losses show how large a difference chance makes. So does a loss that was traced
// to different code and that no rule explains: that code could as well have given a gain.
func weigh(losses []loss, gained Tally) Balance {
	var balance Balance
	var harmlessLines, inDifferentCode Tally
	strata := map[stratum]stratumCounts{}
	for _, l := range losses {
		if l.rule.Basis != ByFactsAndBalance {
			continue
		}
		balance.Worse++
		lines, standing := max(1, len(l.Lines)), l.standing()
		counts := strata[getStratum(l.Finding)]
		switch {
		case l.Waived != "" || standing == harmful:
		case standing == harmless:
			harmlessLines.Add(lines)
		case l.Facts == nil:
			balance.Unexamined++
			counts.unexaminedLines += lines
		case l.facts.Recovery.Means == finding.Unexplained:
			balance.Unexplained += lines
			inDifferentCode.Add(lines)
		default:
			balance.Unexplained += lines
		}
		if l.facts.Sampled {
			counts.sampled++
		}
		if l.facts.Sampled && standing == harmless {
			counts.sampledHarmless++
		}
		strata[getStratum(l.Finding)] = counts
	}
	for _, counts := range strata {
		share := 1 - float64(counts.sampledHarmless)/float64(max(1, counts.sampled))
		balance.Unexplained += int(math.Round(share * float64(counts.unexaminedLines)))
	}
	balance.Harmless, balance.variance = harmlessLines.Lines, harmlessLines.Squares+gained.Squares
	balance.Allowed = gained.Lines + int(deviations*math.Sqrt(float64(balance.variance+gained.Squares+inDifferentCode.Squares)))
	return balance
}

// netLoss is a finding if the harmless losses are several times the gains, and the
// difference is beyond chance.
func (b Balance) netLoss(gained Tally) []finding.Finding {
	const times = 3
	if b.Harmless < times*gained.Lines || float64(b.Harmless-gained.Lines) <= deviations*math.Sqrt(float64(b.variance)) {
		return nil
	}
	return []finding.Finding{{Rule: RuleNetLoss, Lost: b.Harmless, Message: fmt.Sprintf(
		"variables lose %d lines and gain %d; no one loss is a fault, so check that the optimisation is worth it", b.Harmless, gained.Lines)}}
}
