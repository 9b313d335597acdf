package gate

import (
	"slices"
	"strings"

	"github.com/digate/digate/finding"
)

// Catalog declares the rules and metrics that measurements produce.
type Catalog struct {
	Rules   []Rule
	Metrics []Metric
}

// Rule is a kind of finding.
type Rule struct {
	Name string
	// Title names the problem in a few words: "variable lost".
	Title string
	Basis Basis
	// Level is the level of the findings that count against the change.
	Level finding.Level
	// Why and Remedy are for its findings of which the table has nothing more exact to say.
	Why, Remedy string
	// Explains makes its findings the context of losses in the same functions.
	Explains bool
	// Corrects makes a loss of its findings' variable or line a fix.
	Corrects bool
}

// Basis is how a rule's findings get their level.
type Basis int

// The bases of judgement.
const (
	// Fixed findings have the rule's level, unless base does the same on head's input.
	Fixed Basis = iota
	// ByFacts findings have it if the table blames them, and are notes otherwise.
	ByFacts
	// ByFactsAndBalance also weighs those that the facts do not settle against the gains.
	ByFactsAndBalance
	// ByWitness findings are wrong for certain, and have the rule's level unless the facts clear them.
	ByWitness
)

// Metric is a named number that thresholds can limit.
type Metric struct {
	// Name may end in "*" to declare a family, such as "counter.*".
	Name string
	Help string
	// Measurement is the measurement that gives it.
	Measurement string
	Better      Direction
	// Of and Per make it the percentage 100*Of/Per of two other metrics.
	Of, Per string
	// ByPass metrics are stored for each pass, under snapshot.PassKey.
	ByPass bool
	// Selective metrics are whole only in a full run.
	Selective bool
	// Witness is a metric whose presence means that this one is 0 when absent.
	// By default any metric of the same measurement is a witness.
	Witness string
	// Remedy says how to get the metric when it is missing.
	Remedy string
	// Headline metrics are shown even when they have not moved.
	Headline bool
}

// Direction says which way a metric improves.
type Direction int

// The directions.
const (
	Neither Direction = 0
	Higher  Direction = 1
	Lower   Direction = -1
)

// Percent reports whether the metric is a percentage.
func (m Metric) Percent() bool { return m.Per != "" }

// The rules of the findings that Decide itself makes.
const (
	RuleThreshold     = "threshold"
	RuleNoBase        = "no-base"
	RuleNetLoss       = "net-loss"
	RuleWaiverUnused  = "waiver-unused"
	RuleWaiverExpired = "waiver-expired"
)

// PolicyRules are the rules that belong to no measurement.
var PolicyRules = []Rule{
	{Name: RuleThreshold, Title: "threshold crossed", Level: finding.Fail},
	{Name: RuleNoBase, Title: "no base to compare with", Level: finding.Warn,
		Why: "Only thresholds on head alone were checked."},
	{Name: RuleNetLoss, Title: "far more lost than gained", Level: finding.Warn,
		Why:    "No one loss is a fault, but the optimisation costs much debug info.",
		Remedy: "Weigh that against what it gains."},
	{Name: RuleWaiverUnused, Title: "unused waiver", Level: finding.Note},
	{Name: RuleWaiverExpired, Title: "expired waiver", Level: finding.Warn,
		Why:    "It no longer accepts anything.",
		Remedy: "Remove it, or give it a later date."},
}

// Rule finds a rule by name.
func (c Catalog) Rule(name string) (Rule, bool) {
	index := slices.IndexFunc(c.Rules, func(r Rule) bool { return r.Name == name })
	if index < 0 {
		return Rule{}, false
	}
	return c.Rules[index], true
}

// Metric finds a metric by its own name or its family's.
func (c Catalog) Metric(name string) (Metric, bool) {
	for _, m := range c.Metrics {
		if prefix, family := strings.CutSuffix(m.Name, "*"); m.Name == name || family && strings.HasPrefix(name, prefix) {
			m.Name = name
			return m, true
		}
	}
	return Metric{}, false
}

func (m Metric) family() bool { return strings.HasSuffix(m.Name, "*") }
