package triage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/digate/digate/internal/sys/cache"
)

// How many suspects are traced of each rule, in the same code and in changed code.
const (
	mostOutliers = 24
	sampleSize   = 8
)

// choose picks the suspects that are least like their neighbours, since a bug
// stands out from churn, and then a fair sample of the rest.
func choose(suspects []*Suspect) (outliers, sample []*Suspect) {
	strata := map[string][]*Suspect{}
	for _, s := range suspects {
		stratum := fmt.Sprint(s.Rule, s.SameCode)
		strata[stratum] = append(strata[stratum], s)
	}
	for _, name := range slices.Sorted(maps.Keys(strata)) {
		stratum := strata[name]
		draws := map[*Suspect]string{}
		for _, s := range stratum {
			draws[s] = cache.Digest(s.Unit, s.Pass, fmt.Sprint(s.Key()))
		}
		byDraw := func(a, b *Suspect) int { return cmp.Compare(draws[a], draws[b]) }
		scores := oddness(stratum)
		slices.SortFunc(stratum, func(a, b *Suspect) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), byDraw(a, b)) })
		first, rest := stratum[:min(len(stratum), mostOutliers)], stratum[min(len(stratum), mostOutliers):]
		slices.SortFunc(rest, byDraw)
		outliers, sample = append(outliers, first...), append(sample, rest[:min(len(rest), sampleSize)]...)
	}
	return outliers, sample
}

// oddness is how severe each suspect is, divided among its neighbours: those of the
// same pass and subject if a pass is known, and else those in the same function.
// A loss counts for more, too, the more it exceeds theirs.
func oddness(suspects []*Suspect) map[*Suspect]float64 {
	neighbourhood := func(s *Suspect) [2]string {
		if s.Pass != "" {
			return [2]string{s.Pass, s.Subject}
		}
		return [2]string{s.Unit, s.Symbol}
	}
	counts, sums := map[[2]string]float64{}, map[[2]string]float64{}
	for _, s := range suspects {
		counts[neighbourhood(s)]++
		sums[neighbourhood(s)] += s.Severity()
	}
	scores := map[*Suspect]float64{}
	for _, s := range suspects {
		count := counts[neighbourhood(s)]
		scores[s] = s.Severity()/count + s.Severity() - sums[neighbourhood(s)]/count
	}
	return scores
}
