package glob_test

import (
	"strings"
	"testing"

	"github.com/digate/digate/internal/textutil/glob"
)

func TestMatchAndMatchName(t *testing.T) {
	for _, c := range []struct {
		pattern, name  string
		asPath, asName bool
	}{
		{"*.c", "a.c", true, true},
		{"*.c", "lib/a.c", false, true},
		{"**/*.c", "a.c", true, true},
		{"f(char[4])", "f(char[4])", true, true},
		{"{a,b}.c", "c.c", false, false},
	} {
		if asPath, asName := glob.Match(c.pattern, c.name), glob.MatchName(c.pattern, c.name); asPath != c.asPath || asName != c.asName {
			t.Errorf("%q on %q: %t and %t, expected %t and %t", c.pattern, c.name, asPath, asName, c.asPath, c.asName)
		}
	}
}

func TestCheckLimitsAlternatives(t *testing.T) {
	for pattern, isValid := range map[string]bool{strings.Repeat("{a,b}", 10): true, strings.Repeat("{a,b}", 11): false, "[a": false, "": false} {
		if err := glob.Check(pattern); (err == nil) != isValid {
			t.Errorf("%q: error %v, expected valid: %t", pattern, err, isValid)
		}
	}
}
