package config

import (
	"slices"
	"strings"
	"testing"
)

func TestIdleGroups(t *testing.T) {
	const text = `version: 1
corpus:
  - {name: middle, lit: test/Transforms, when: "lib/**"}
  - {name: arm, lit: test/ARM, when: [lib/ARM/**, ./test/ARM/**]}
`
	parse := func(text string) Config {
		config, err := Parse("c.yml", []byte(text), catalog)
		if err != nil {
			t.Fatal(err)
		}
		return config
	}
	base := parse(text)
	for _, c := range []struct {
		head, changed string
		want          []string
	}{
		{text, "docs/a.md", []string{"middle", "arm"}},
		{text, "lib/GVN.cpp", []string{"arm"}},
		{text, "test/ARM/a.ll", []string{"middle"}},
		{text, "lib/ARM/a.cpp", nil},
		{strings.Replace(text, "lib/**", "other/**", 1), "lib/GVN.cpp", nil},
		{text + "build: {cc: opt}", "docs/a.md", nil},
	} {
		if got := (Pair{Base: &base, Head: parse(c.head), Changed: []string{c.changed}}).IdleGroups(); !slices.Equal(got, c.want) {
			t.Errorf("%s leaves %q idle, want %q, with\n%s", c.changed, got, c.want, c.head)
		}
	}
	for fault, text := range map[string]string{
		`needs a "name"`:  strings.Replace(text, "name: arm, ", "", 1),
		`needs a "group"`: text + "thresholds: [{metric: coverage.percent, min: 1}]",
	} {
		if _, err := Parse("c.yml", []byte(text), catalog); err == nil || !strings.Contains(err.Error(), fault) {
			t.Errorf("got %v, want that it %s", err, fault)
		}
	}
}
