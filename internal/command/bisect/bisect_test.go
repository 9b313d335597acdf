package bisect

import (
	"math/bits"
	"math/rand/v2"
	"testing"
)

func TestFirstBracketsTheCulpritAndBuildsFew(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		count := 1 + random.IntN(200)
		culprit, stride, brokenFrom, brokenFor := random.IntN(count), 1+random.IntN(300), random.IntN(count), random.IntN(3)*random.IntN(6)
		broken := func(i int) bool { return i >= brokenFrom && i < brokenFrom+brokenFor && i < count-1 && i%stride != 0 }
		builds := 0
		first, doubtful, err := First(count, func(i int) bool { return i%stride == 0 }, func(i int) (Outcome, error) {
			if i%stride != 0 {
				builds++
			}
			switch {
			case broken(i):
				return Untestable, nil
			case i >= culprit:
				return Bad, nil
			}
			return Good, nil
		})
		if err != nil || culprit > first || culprit < first-doubtful || doubtful > brokenFor {
			t.Fatalf("the culprit is %d of %d, but it gave %d with %d in doubt (%v)", culprit, count, first, doubtful, err)
		}
		if limit := bits.Len(uint(min(count, stride))); brokenFor == 0 && builds > limit {
			t.Fatalf("%d builds among %d commits stored every %d", builds, count, stride)
		}
	}
}
