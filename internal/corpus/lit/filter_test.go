package lit

import (
	"os/exec"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func applyFilter(words []string, input string) (string, error) {
	parsed, err := parseFilter(words)
	if err != nil {
		return "", err
	}
	return parsed.apply(input)
}

func TestFilter(t *testing.T) {
	cases := []struct {
		words           []string
		input, expected string
	}{
		{[]string{"sed", "s/iXLen/i32/g"}, "iXLen iXLen\niXLen", "i32 i32\ni32"},
		{[]string{"sed", "-e", "s/a/b/;s/b/$c/"}, "a a\n", "$c a\n"},
		{[]string{"sed", `s,f (...) +x,\,,`}, "f (...) +x\n", ",\n"},
		{[]string{"sed", `s/\[\[T\]\]/\{&\}/`}, "[[T]]\n", "{[[T]]}\n"},
		{[]string{"sed", `s/\(a*\)b/\1\1/`}, "aab\n", "aaaa\n"},
		{[]string{"sed", "-E", `s/(a|ab)+/x/`}, "abab\n", "x\n"},
		{[]string{"sed", `s/,[[:space:]]*!l\.x//`}, "br,  !l.x\n", "br\n"},
		{[]string{"sed", "/^;/d", "-"}, "; a\nb\n", "b\n"},
		{[]string{"sed", "/a/!s/x/y/"}, "ax\nbx\n", "ax\nby\n"},
		{[]string{"grep", "-v", "a.c"}, "abc\nd\n", "d\n"},
		{[]string{"grep", "-F", "a.c"}, "abc\na.c\n", "a.c\n"},
	}
	for _, c := range cases {
		if actual, err := applyFilter(c.words, c.input); err != nil || actual != c.expected {
			t.Errorf("%q on %q = %q, %v; expected %q", c.words, c.input, actual, err, c.expected)
		}
	}
}

func TestUnsupportedFilterIsAnError(t *testing.T) {
	for _, script := range []string{"1d", "s/a/b/w file", "s/a/b/e", `s/\(a\)\1/b/`, "s/a/b", "y/a/b/", "s//b/", "/a"} {
		if _, err := parseFilter([]string{"sed", script}); err == nil {
			t.Errorf("parseFilter accepted %q", script)
		}
	}
}

func TestFilterAgreesWithGNUSed(t *testing.T) {
	if version, _ := exec.CommandContext(t.Context(), "sed", "--version").Output(); testing.Short() || !strings.Contains(string(version), "GNU") {
		t.Skip("needs GNU sed")
	}
	ctx := t.Context()
	drawText := func(t *rapid.T, label string, minLength int, tokens ...string) string {
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom(tokens), minLength, 5).Draw(t, label), "")
	}
	rapid.Check(t, func(t *rapid.T) {
		pattern := drawText(t, "pattern", 1, "a", "b", "a*", ".", "+", "(", ")", "{", "|", "^", "$", `\.`, "[^a]", `\(ab\)`, `b\+`, `\/`)
		replacement := drawText(t, "replacement", 0, "x", "&", `\&`, "$", `\/`, `\\`, "1")
		script := "s/" + pattern + "/" + replacement + "/" + rapid.SampledFrom([]string{"", "g"}).Draw(t, "flags")
		input := drawText(t, "input", 0, "a", "ab", "b", ".", "+", "(", "^", "$", "/", "\n") + "\n"
		command := exec.CommandContext(ctx, "sed", script)
		command.Stdin = strings.NewReader(input)
		expected, err := command.Output()
		if err != nil {
			t.Fatalf("sed %q: %v", script, err)
		}
		if actual, err := applyFilter([]string{"sed", script}, input); err != nil || actual != string(expected) {
			t.Fatalf("%q on %q = %q, %v; expected %q", script, input, actual, err, expected)
		}
	})
}
