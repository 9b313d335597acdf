//go:build unix

package command_test

import (
	"strings"
	"testing"

	"github.com/digate/digate/internal/sys/git/gittest"
	"github.com/digate/digate/internal/testkit"
)

func TestAChangeCannotDropWhatBaseMeasures(t *testing.T) {
	t.Parallel()
	const settings = "version: 1\nbuild: {cc: ./cc}\ncorpus: [{name: hot, files: 'hot/*.c'}, {name: cold, files: 'cold/*.c'}]\n"
	// Only the threshold, of the two, fails a change under these settings.
	const limited = settings + "rules: {variable-lost: off}\nthresholds: [{metric: coverage.percent, group: 'h*', max-drop: 1}]\n"
	for name, c := range map[string]struct {
		settings string
		change   gittest.Files
		text     string
	}{
		"a broken header":        {settings, gittest.Files{"hot/a.h": "#error broken"}, "base's version was compared too"},
		"an emptied header":      {settings, gittest.Files{"hot/a.h": ""}, "base's version was compared too"},
		"a file left out":        {settings, gittest.Files{".digate.yml": strings.Replace(settings, "hot/*.c", "hot/b.c", 1)}, "product"},
		"other flags":            {settings, gittest.Files{".digate.yml": strings.Replace(settings, "hot,", "hot, flags: -Dscaled=other,", 1)}, "product"},
		"a lower time limit":     {settings, gittest.Files{".digate.yml": settings + "limits: {timeout: 1ms}"}, "product"},
		"a renamed group":        {limited, gittest.Files{".digate.yml": strings.NewReplacer("name: hot", "name: fast", "h*", "f*").Replace(limited)}, "in group hot"},
		"a file in other groups": {limited, gittest.Files{".digate.yml": strings.NewReplacer("'hot/*.c'", "hot/b.c", "'cold/*.c'", "[cold/c.c, hot/a.c]").Replace(limited)}, "in group hot"},
	} {
		t.Run(name, func(t *testing.T) {
			d := desk{gittest.New(t), t}
			d.Commit("Base", gittest.Files{".digate.yml": c.settings, "cc": wrapper("clang-19"),
				"hot/a.c": `#include "a.h"`, "hot/a.h": source, "hot/b.c": "int b(int x) { return x; }", "cold/c.c": "int c(int x) { return x; }"})
			c.change["cc"] = wrapper(testkit.Planted(t, killer))
			c.change.Write(t, d.Dir)
			d.digate("check", 1, c.text)
		})
	}
}

func TestEditingTheCorpusIsNoRegression(t *testing.T) {
	t.Parallel()
	d, _ := newDesk(t)
	gittest.Files{"corpus é/new.c": source, "README": ""}.Write(t, d.Dir)
	d.Git("add", ".")
	d.digate("check", 0, "!compared too")
	gittest.Files{"corpus é/a b.c": "\n" + source}.Write(t, d.Dir)
	d.digate("check", 0, "compared too")
}

func TestAMisspeltNameIsNamed(t *testing.T) {
	t.Parallel()
	d := desk{gittest.New(t), t}
	limit := func(pass string) gittest.Files {
		return gittest.Files{".digate.yml": oneFile + "build: {cc: ./cc}\nthresholds: [{metric: passes.empty_locations, max-rise: 0, pass: '" + pass + "'}]"}
	}
	d.Commit("Sources", gittest.Files{"a.c": source, "cc": wrapper("clang-19")})
	d.Commit("Misspelt", limit("lcim"))
	gittest.Files{"cc": wrapper("clang-19 -w")}.Write(t, d.Dir)
	d.digate("check", 3, `the pass "lcim"`)
	// The mistake can be mended, and a pass that loses nothing is no mistake.
	limit("licm").Write(t, d.Dir)
	d.digate("check", 0)
	d.Commit("Mended", nil)
	limit("lopo-*").Write(t, d.Dir)
	d.digate("check", 3, `the pass "lopo-*"`)
	gittest.Files{".digate.yml": "version: 1\nbuild: {cc: ./cc}\ncorpus: [{files: ['*.c', 'bnech/*.c']}]"}.Write(t, d.Dir)
	d.digate("check", 3, "no file matches bnech/*.c")
}
