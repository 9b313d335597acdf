package config

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/textutil/glob"
	"github.com/digate/digate/internal/textutil/phrase"
)

// waivers are those of head's that apply. One that the change adds is deferred until
// it is merged, as a rule's level is, if it would lift a threshold or a whole rule.
func (p Pair) waivers() (applied, deferred []gate.Waiver) {
	trusted := p.Trusted().Waivers
	for _, w := range p.Head.Waivers {
		waiver := w.policy()
		old := slices.IndexFunc(trusted, func(other Waiver) bool { return other.policy().String() == waiver.String() })
		waiver.Added = old < 0 || !trusted[old].Expires.Equal(w.Expires.Time)
		if !waiver.Added || p.narrow(w) && w.Rule != gate.RuleThreshold {
			applied = append(applied, waiver)
			continue
		}
		deferred = append(deferred, waiver)
		if old >= 0 {
			applied = append(applied, trusted[old].policy())
		}
	}
	return applied, deferred
}

func (p Pair) waiverAlerts() (alerts []string) {
	const mostNamed = 10
	applied, deferred := p.waivers()
	for _, waiver := range deferred {
		alerts = append(alerts, fmt.Sprintf("The new waiver for %s would lift a threshold or a whole rule, so it does not apply until it is merged.", waiver))
	}
	for _, waiver := range applied {
		if waiver.Added {
			alerts = append(alerts, fmt.Sprintf("The new waiver for %s applies, though not to thresholds.", waiver))
		}
	}
	if len(alerts) > mostNamed {
		return append(alerts[:mostNamed], fmt.Sprintf("And %s.", phrase.Count(len(alerts)-mostNamed, "more new waiver")))
	}
	return alerts
}

func (w Waiver) policy() gate.Waiver {
	return gate.Waiver{Rule: w.Rule, Pass: w.Pass, Function: w.Function, Variable: w.Variable, File: w.File, Reason: w.Reason, Expires: w.Expires.Time}
}

// narrow reports whether a waiver picks out some passes, functions, variables or
// files: by name, or by a glob that spells out enough of one.
func (p Pair) narrow(w Waiver) bool {
	const leastSpelt = 3
	patterns := []string{w.Pass, w.Function, w.Variable}
	if !p.Head.liesWithin(w.File) {
		patterns = append(patterns, w.File)
	}
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return pattern != "" && spelt(pattern) == pattern || len(spelt(pattern)) >= leastSpelt
	})
}

// liesWithin reports whether a glob takes every file of the corpus.
func (c Config) liesWithin(pattern string) bool {
	outside := func(files Glob) bool { return !Glob(pattern).Matches(path.Clean(string(files))) }
	return wildcard.MatchString(pattern) && !slices.ContainsFunc(c.Corpus, func(g Group) bool { return len(g.Files) == 0 || slices.ContainsFunc(g.Files, outside) })
}

var (
	alternatives = regexp.MustCompile(`\{[^{}]*\}`)
	// An extension after a wildcard tells few files from others.
	wildcard = regexp.MustCompile(`/?(\*|\?|\[[^\]]*\])(/|\.[\w+]*$)?`)
)

// spelt is the text that every match of a glob has, by its loosest alternatives.
func spelt(pattern string) string {
	literal := func(text string) string { return wildcard.ReplaceAllString(text, "") }
	for glob.Check(pattern) == nil && alternatives.MatchString(pattern) {
		pattern = alternatives.ReplaceAllStringFunc(pattern, func(group string) string {
			return slices.MinFunc(strings.Split(group[1:len(group)-1], ","), func(a, b string) int { return len(literal(a)) - len(literal(b)) })
		})
	}
	return literal(pattern)
}

func (d *decoder) validateWaiver(w *Waiver, rules []string) {
	d.selectFrom(&w.Rule, "rule", rules)
	namesNothing := spelt(w.Pass)+spelt(w.Function)+spelt(w.Variable)+spelt(w.File) == ""
	switch {
	case namesNothing && spelt(w.Rule) == "":
		d.reject(w, "this waiver would accept everything; give it a rule, pass, function, variable or file")
	case namesNothing && w.Rule != gate.RuleThreshold && Glob(w.Rule).Matches(gate.RuleThreshold):
		d.reject(&w.Rule, "%s would lift every threshold; name the rule, or add a pass, function, variable or file", quote(w.Rule))
	}
	if strings.TrimSpace(w.Reason) == "" {
		d.reject(&w.Reason, "a waiver needs a reason")
	}
}
