package types

import (
	"testing"

	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/snapshot"
)

// newDetail returns a detail with the one type Pair, which a variable reaches.
func newDetail(pair Type) *Detail {
	pair.Via = &Variable{Variable: measure.Variable{Symbol: "f", Name: "pair"}}
	return &Detail{Types: map[string]*Type{"Pair": &pair}}
}

func TestTypeIsLostOnlyIfLayoutIsUnchanged(t *testing.T) {
	first, second := Part{Kind: "member", Name: "first"}, Part{Kind: "member", Name: "second", Offset: 32}
	complete := Type{Complete: true, Size: 8, Parts: []Part{first, second}}
	definition := snapshot.Measurement{Status: snapshot.Measured, Detail: snapshot.NewDetail(newDetail(complete))}
	for name, c := range map[string]struct {
		head                   Type
		message                string
		isResolvedByDefinition bool
	}{
		"unchanged":      {head: complete},
		"smaller layout": {head: Type{Complete: true, Size: 4, Parts: []Part{first}}},
		"only declared":  {Type{}, "the type Pair is only declared", true},
		"member lost":    {Type{Complete: true, Size: 8, Parts: []Part{first}}, "the type Pair has lost its member second", false},
		"size lost":      {Type{Complete: true, Parts: complete.Parts}, "the type Pair has lost its size", false},
	} {
		var message string
		var isResolved bool
		for _, f := range compare(newDetail(complete), newDetail(c.head)).Findings {
			message, isResolved = f.Message, definedIn(f, definition)
		}
		if message != c.message || isResolved != c.isResolvedByDefinition {
			t.Errorf("%s: message %q, resolved %t; expected %q, %t", name, message, isResolved, c.message, c.isResolvedByDefinition)
		}
	}
}
