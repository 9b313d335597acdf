package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"reflect"
	"slices"
	"time"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/sys/proc"
	"github.com/digate/digate/internal/textutil/glob"
)

// Pair is a configuration on both sides of a change.
type Pair struct {
	// Path names the file in messages.
	Path    string
	Catalog gate.Catalog
	Head    Config
	// Base is nil if base has no configuration that can be used.
	Base *Config
	// Changed lists the change's files, by slash-separated paths from the root.
	Changed []string
	// baseFault says why base's file cannot be used, if it has one.
	baseFault error
}

// ReadBase takes base's file, if read finds one. A faulty one is set aside rather
// than refused, or the change that mends it could never pass.
func (p *Pair) ReadBase(read func(path string) ([]byte, error)) error {
	text, err := read(p.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	base, fault := Parse(p.Path, text, p.Catalog)
	if fault == nil {
		p.Base = &base
	}
	p.baseFault = fault
	return nil
}

// Trusted is the configuration that the change under test cannot alter: base's,
// or head's if base has none.
func (p Pair) Trusted() Config {
	if p.Base == nil {
		return p.Head
	}
	return *p.Base
}

// Adds reports whether base has no such file at all.
func (p Pair) Adds() bool { return p.Base == nil && p.baseFault == nil }

// BaseBuild is how base is built: in its own way if it has one, since a change
// may move the compiler.
func (p Pair) BaseBuild() Build {
	if own := p.Trusted().Build; own.CC != "" {
		return own
	}
	return p.Head.Build
}

// Policy takes its limits from the trusted side, so that a change cannot loosen
// its own gate, and its waivers from head, so that it can explain its losses.
func (p Pair) Policy(today time.Time) gate.Policy {
	trusted := p.Trusted()
	policy := gate.Policy{Catalog: p.Catalog, Today: today, Rules: map[string]finding.Level{}}
	for _, rule := range trusted.Rules {
		policy.Rules[rule.Key] = finding.Level(rule.Value)
	}
	for _, metric := range trusted.Metrics {
		policy.Derived = append(policy.Derived, gate.Derived{Name: metric.Key, Expression: metric.Value})
	}
	policy.Thresholds, policy.Proposed = trusted.thresholds(), p.Head.thresholds()
	policy.Waivers, _ = p.waivers()
	return policy
}

func (c Config) thresholds() (thresholds []gate.Threshold) {
	for _, t := range c.Thresholds {
		thresholds = append(thresholds, gate.Threshold{
			Metric: t.Metric, Group: t.Group, Pass: t.Pass, Min: t.Min.bound(), Max: t.Max.bound(),
			MaxDrop: (*gate.Amount)(t.MaxDrop), MaxRise: (*gate.Amount)(t.MaxRise),
			Against: convert[gate.Comparand](t.Against), Level: finding.Level(t.Level),
		})
	}
	return thresholds
}

func (a *Amount) bound() *float64 {
	if a == nil {
		return nil
	}
	return &a.Value
}

// Alerts says how a change alters its own gate.
func (p Pair) Alerts() []string {
	if p.baseFault != nil {
		return []string{fmt.Sprintf("Base's %s has faults, so head's thresholds apply.", p.Path)}
	}
	if p.Base == nil {
		return []string{fmt.Sprintf("This change adds %s, so its own thresholds apply.", p.Path)}
	}
	var alerts []string
	alertIf := func(changed bool, format string) {
		if changed {
			alerts = append(alerts, fmt.Sprintf(format, p.Path))
		}
	}
	base, head := *p.Base, p.Head
	alertIf(p.CorpusDiffers(), "This change edits the corpus in %s; both sides compile the new one.")
	alertIf(differ(base.Thresholds, head.Thresholds) || differ(base.Rules, head.Rules) || differ(base.Metrics, head.Metrics) ||
		differ(base.Counters.Max, head.Counters.Max), "This change edits the thresholds in %s; base's apply until it is merged.")
	alertIf(differ(base.Waivers, head.Waivers), "This change edits the waivers in %s.")
	alerts = append(alerts, p.waiverAlerts()...)
	alertIf(base.Limits != head.Limits, "This change edits the limits in %s; the higher of base's and head's apply.")
	alertIf(base.Name != head.Name, "This change renames the configuration in %s, which starts a new series of baselines.")
	alertIf(base.Build.Run != head.Build.Run || base.Build.CC != head.Build.CC, "This change edits the build in %s; each side uses its own.")

	groups := slices.Concat(base.Groups(), head.Groups())
	edited := slices.DeleteFunc(slices.Clone(p.Changed), func(file string) bool {
		return !slices.ContainsFunc(groups, func(g corpus.Group) bool {
			return g.Selects(file) || path.Clean(g.Profile) == file || path.Clean(g.CompileCommands) == file
		})
	})
	if len(edited) > 0 {
		files := slices.Min(edited)
		if len(edited) > 1 {
			files += fmt.Sprintf(" and %d more", len(edited)-1)
		}
		alerts = append(alerts, fmt.Sprintf("This change edits the corpus (%s); both sides compile the new one.", files))
	}
	return alerts
}

// IdleGroups names the groups whose "when" the change does not meet. One that edits the
// corpus or the build meets all.
func (p Pair) IdleGroups() (idle []string) {
	if p.Base == nil || p.CorpusDiffers() || p.Base.Build != p.Head.Build {
		return nil
	}
	touched := func(when Glob) bool {
		return slices.ContainsFunc(p.Changed, func(file string) bool { return glob.Match(path.Clean(string(when)), file) })
	}
	for _, group := range p.Head.Corpus {
		wanted := func(g Group) bool {
			return g.Name == group.Name && (len(g.When) == 0 || slices.ContainsFunc(g.When, touched))
		}
		if !slices.ContainsFunc(p.Head.Corpus, wanted) && !slices.Contains(idle, string(group.Name)) {
			idle = append(idle, string(group.Name))
		}
	}
	return idle
}

// CorpusDiffers reports whether the change edits the configuration's corpus.
func (p Pair) CorpusDiffers() bool { return differ(p.Trusted().Corpus, p.Head.Corpus) }

func differ[S ~[]E, E any](a, b S) bool {
	return !slices.EqualFunc(a, b, func(x, y E) bool { return reflect.DeepEqual(x, y) })
}

// Limits are the higher of the two sides', so that a change can make room for its
// compiler but cannot have a file stopped that base would measure.
func (p Pair) Limits() proc.Limits {
	base, head := p.Trusted().Limits.orDefaults(), p.Head.Limits.orDefaults()
	return proc.Limits{Timeout: max(base.Timeout, head.Timeout), MaxMemory: max(base.MaxMemory, head.MaxMemory), MaxOutput: max(base.MaxOutput, head.MaxOutput)}
}

func (l Limits) orDefaults() proc.Limits {
	return proc.Limits{
		Timeout:   cmp.Or(time.Duration(l.Timeout), proc.DefaultTimeout),
		MaxMemory: cmp.Or(int64(l.Memory), proc.DefaultMaxMemory),
		MaxOutput: cmp.Or(int64(l.Output), proc.DefaultMaxOutput),
	}
}
