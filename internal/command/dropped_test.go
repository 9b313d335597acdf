package command

import (
	"testing"

	"github.com/digate/digate/gate"
)

func TestGainsInBaseVersionAreCountedOnce(t *testing.T) {
	evidence := gate.Evidence{Better: 1, Gained: gate.Tally{Lines: 2, Squares: 4}, Gains: []gate.Gain{{Unit: "a.c", Variable: "x", Lines: 2}}}
	addNewGains(&evidence, []gate.Gain{
		{Unit: "a.c" + baseVersionSuffix, Variable: "x", Lines: 2},
		{Unit: "b.c" + baseVersionSuffix, Variable: "x", Lines: 3},
	})
	if expected := (gate.Tally{Lines: 5, Squares: 13}); evidence.Gained != expected || evidence.Better != 2 || len(evidence.Gains) != 2 {
		t.Errorf("evidence has %d better variables and %+v, expected 2 and %+v", evidence.Better, evidence.Gained, expected)
	}
}
