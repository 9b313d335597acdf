package golang

import (
	"slices"
	"testing"

	"github.com/digate/digate/internal/corpus"
)

func TestGOFLAGSReplacesDefaultFlag(t *testing.T) {
	compiler := &Go{preset: settings([]string{"-ldflags=-w"}), flags: []string{"-gcflags=-N"}}
	actual := compiler.buildFlags(corpus.Unit{Flags: []string{"-tags=extra"}})
	if expected := []string{"-trimpath", "-buildvcs=false", "-gcflags=-N", "-tags=extra"}; !slices.Equal(actual, expected) {
		t.Errorf("flags are %q, expected %q", actual, expected)
	}
}
