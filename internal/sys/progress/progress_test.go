package progress

import (
	"testing"
	"time"
)

func TestEstimateCountsPartialStepsOnce(t *testing.T) {
	meter := &Meter{total: 3}
	finished := meter.Step()
	finished.Advance(0.8)
	finished.Finish()
	meter.Step().Advance(0.5)
	if actual, expected := meter.line("comparing", time.Minute), "comparing: 1 of 3 done after 1m0s, about 1m0s left"; actual != expected {
		t.Errorf("the line is %q, expected %q", actual, expected)
	}
}
