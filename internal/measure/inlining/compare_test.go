package inlining

import "testing"

func TestChangedDecisionsAreDescribed(t *testing.T) {
	newDetail := func(pass string, taken bool, grounds string) *Detail {
		return &Detail{Decisions: []Decision{{Site: Site{Caller: "f", Callee: "g"}, Pass: pass, Taken: taken, Grounds: grounds}}}
	}
	for name, c := range map[string]struct {
		base, head *Detail
		expected   string
	}{
		"now inlined":       {newDetail("inline", false, "cost 330"), newDetail("inline", true, "cost 40"), "g is now inlined into f (cost 40; base had cost 330)"},
		"only another cost": {newDetail("inline", true, "cost 30"), newDetail("inline", true, "cost 40"), ""},
		"call in base only": {newDetail("inline", true, ""), &Detail{}, ""},
		"hot call lost":     {newDetail(hotInliner, true, ""), &Detail{}, "the hot call from f to g is no longer inlined by the profile"},
		"samples lost":      {&Detail{Samples: map[string]int{"f": 9}}, &Detail{Samples: map[string]int{"f": 4}}, "4 samples are applied, where base applies 9"},
	} {
		var actual string
		for _, f := range compare(c.base, c.head).Findings {
			actual += f.Message
		}
		if actual != c.expected {
			t.Errorf("%s: %q, expected %q", name, actual, c.expected)
		}
	}
}
