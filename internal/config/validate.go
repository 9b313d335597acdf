package config

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/corpus"
)

// reject reports a fault where the value behind a pointer was written. One that
// was left out, or could not be decoded, has been reported already.
func (d *decoder) reject(value any, format string, args ...any) {
	node := d.nodes[value]
	if node == nil || isNull(node) {
		return
	}
	reported := func(f Fault) bool { return f.Line == node.Line && f.Column == node.Column }
	if !slices.ContainsFunc(d.faults, reported) {
		d.fault(node, format, args...)
	}
}

// selectFrom checks a name or glob, and gives a name its defined letter case.
func (d *decoder) selectFrom(selector *string, kind string, valid []string) {
	if d.nodes[selector] == nil {
		return
	}
	var found bool
	if *selector, found = lookUp(*selector, valid); !found && !slices.ContainsFunc(valid, Glob(*selector).Matches) {
		d.reject(selector, "%s", unknown(kind, *selector, valid))
	}
}

// validate checks what the types alone cannot.
func (d *decoder) validate(c *Config, catalog gate.Catalog) {
	if !atMost(d, c.Metrics, 100, "derived metrics") || !atMost(d, c.Thresholds, 1000, "thresholds") {
		return
	}
	if c.Version != 1 {
		d.reject(&c.Version, "version %d is not one that this digate reads; it reads version 1", c.Version)
	}
	var groups, rules []string
	for i := range c.Corpus {
		d.validateGroup(&c.Corpus[i])
		if name := string(c.Corpus[i].Name); name != "" && !slices.Contains(groups, name) {
			groups = append(groups, name)
		}
	}
	for _, rule := range catalog.Rules {
		rules = append(rules, rule.Name)
	}
	for i := range c.Rules {
		name, found := lookUp(c.Rules[i].Key, rules)
		if c.Rules[i].Key = name; !found {
			d.reject(&c.Rules[i].Key, "%s", unknown("rule", name, rules))
		}
	}
	catalog = d.validateMetrics(c.Metrics, catalog)
	for i := range c.Thresholds {
		d.validateThreshold(&c.Thresholds[i], catalog)
		d.selectFrom(&c.Thresholds[i].Group, "corpus group", groups)
		if c.Thresholds[i].Group == "" && slices.ContainsFunc(c.Corpus, func(g Group) bool { return len(g.When) > 0 }) {
			d.reject(&c.Thresholds[i], `with "when" the corpus differs from one change to the next, so a threshold needs a "group"`)
		}
	}
	for i := range c.Waivers {
		d.validateWaiver(&c.Waivers[i], rules)
	}
	d.validateBaseline(&c.Baseline)
}

func (d *decoder) validateGroup(g *Group) {
	switch hasFiles := len(g.Files) > 0 || g.CompileCommands != ""; {
	case len(g.Lit) > 0:
		if hasFiles || g.Starter || g.Project != "" || g.Profile != "" || g.Passes != "" || g.Execute || len(g.Flags)+len(g.Levels) > 0 {
			d.reject(&g.Lit, `lit tests run with their own options, so their group takes only "name", "exclude" and "when"`)
		}
	case g.Project != "" || g.Run != "" || len(g.Binaries) > 0:
		d.validateProject(g, hasFiles || g.Starter || g.Profile != "" || g.Passes != "" || g.Execute)
	case g.Starter && hasFiles:
		d.reject(&g.Starter, "the starter corpus needs a group of its own")
	case g.Starter && g.Profile != "":
		d.reject(&g.Profile, "the starter corpus takes no profile")
	case !g.Starter && !hasFiles && d.nodes[&g.Files] == nil:
		d.reject(g, `a corpus group needs "files", "lit", "compile-commands", "project" or "starter: true"`)
	}
	if len(g.When) > 0 && g.Name == "" {
		d.reject(&g.When, `a group with "when" needs a "name"`)
	}
	for i, level := range g.Levels {
		if !corpus.IsLevel(level) {
			d.reject(&g.Levels[i], "%s", unknown("level", level, []string{"-O0", "-O1", "-O2", "-O3", "-Os", "-Oz", "-Og"}))
		} else if slices.Index(g.Levels, level) < i {
			d.reject(&g.Levels[i], "the level %s is listed twice", level)
		}
	}
}

func (d *decoder) validateProject(g *Group, mixed bool) {
	if g.Project == "" || strings.TrimSpace(g.Run) == "" || len(g.Binaries) == 0 {
		d.reject(g, `a project needs all of "project", "run" and "binaries"`)
	} else if mixed {
		d.reject(&g.Project, `a project takes no "files", "compile-commands", "starter", "profile", "passes" or "execute"`)
	}
	for i, binary := range g.Binaries {
		if !filepath.IsLocal(binary) {
			d.reject(&g.Binaries[i], "the binary %s is not inside the project's folder", quote(binary))
		}
	}
}

var metricName = regexp.MustCompile(`^\pL[\w.-]*$`)

// validateMetrics returns the catalog with the derived metrics added. Each may
// use those before it, so there can be no cycle.
func (d *decoder) validateMetrics(derived Mapping[string], catalog gate.Catalog) gate.Catalog {
	catalog.Metrics = slices.Clone(catalog.Metrics)
	for i := range derived {
		name, expression := &derived[i].Key, &derived[i].Value
		if _, taken := catalog.Metric(*name); taken {
			d.reject(name, "there is already a metric named %s", quote(*name))
		} else if !metricName.MatchString(*name) {
			d.reject(name, `%s is not a metric's name: use letters, digits and "_.-"`, quote(*name))
		}
		uses, err := gate.CheckExpression(*expression)
		if err != nil {
			d.reject(expression, "%s: %v", *name, err)
		}
		metric := gate.Metric{Name: *name}
		for _, used := range uses {
			operand, found := catalog.Metric(used)
			if !found {
				d.reject(expression, "%s: %s", *name, unknown("metric", used, metricNames(catalog)))
			}
			metric.ByPass = metric.ByPass || operand.ByPass
		}
		catalog.Metrics = append(catalog.Metrics, metric)
	}
	return catalog
}

func metricNames(catalog gate.Catalog) []string {
	names := make([]string, len(catalog.Metrics))
	for i, metric := range catalog.Metrics {
		names[i] = metric.Name
	}
	return names
}

func (d *decoder) validateThreshold(t *Threshold, catalog gate.Catalog) {
	if _, found := catalog.Metric(t.Metric); !found {
		d.selectFrom(&t.Metric, "metric", metricNames(catalog))
	}
	byPass := func(m gate.Metric) bool { return m.ByPass && Glob(t.Metric).Matches(m.Name) }
	metric, named := catalog.Metric(t.Metric)
	selectsAny := named || slices.ContainsFunc(metricNames(catalog), Glob(t.Metric).Matches)
	if t.Pass != "" && selectsAny && !metric.ByPass && !slices.ContainsFunc(catalog.Metrics, byPass) {
		d.reject(&t.Pass, "%s is not measured by pass", t.Metric)
	}
	limitsChange := t.MaxDrop != nil || t.MaxRise != nil
	switch {
	case t.Min == nil && t.Max == nil && !limitsChange && t.Level != Level(finding.Off):
		d.reject(t, `a threshold needs "min", "max", "max-drop" or "max-rise"`)
	case t.Min != nil && t.Max != nil && t.Min.Value > t.Max.Value:
		d.reject(t.Min, "min is above max")
	case len(t.Against) > 0 && !limitsChange && t.Level != Level(finding.Off):
		d.reject(&t.Against, `"against" needs "max-drop" or "max-rise"`)
	}
	for _, change := range []*Amount{t.MaxDrop, t.MaxRise} {
		if change != nil && change.Value < 0 {
			d.reject(change, "an allowed change cannot be negative")
		}
	}
	for _, bound := range []*Amount{t.Min, t.Max} {
		switch {
		case bound == nil || !named:
		case metric.Percent() && (bound.Value < 0 || bound.Value > 100):
			d.reject(bound, "%s is a percentage, from 0 to 100", t.Metric)
		case bound.Percent && !metric.Percent() && metric.Measurement != "":
			d.reject(bound, "%s is a count, so its floor or ceiling cannot be a percentage", t.Metric)
		}
	}
}

var (
	refName        = regexp.MustCompile(`^refs(/\w[\w-]*(\.[\w-]+)*){2,}$`)
	repositoryName = regexp.MustCompile(`^\w[\w-]*/[\w.-]*\w[\w.-]*$`)
	repositoryURL  = regexp.MustCompile(`^(https?://[^@\s]+|ssh://\w\S+|\w[\w.-]*@\w[\w.-]*:\S+)$`)
)

// RepositoryIsName reports whether Repository has the form OWNER/NAME.
func (b Baseline) RepositoryIsName() bool { return repositoryName.MatchString(b.Repository) }

func (d *decoder) validateBaseline(b *Baseline) {
	if !refName.MatchString(b.Ref) {
		d.reject(&b.Ref, "%s is not a full ref name such as refs/digate/baselines", quote(b.Ref))
	}
	if b.Repository != "" && !b.RepositoryIsName() && !repositoryURL.MatchString(b.Repository) {
		// Not quoted, since it may hold a password.
		d.reject(&b.Repository, "repository is neither OWNER/NAME nor an https or ssh URL without a password")
	}
	top, _, _ := strings.Cut(filepath.ToSlash(filepath.Clean(b.Folder)), "/")
	switch {
	case b.Folder == "":
	case !filepath.IsLocal(b.Folder) || top == "." || strings.EqualFold(top, ".git"):
		d.reject(&b.Folder, "%s is not a folder inside the work tree; for one elsewhere, use --store", quote(b.Folder))
	case b.Repository != "" || d.nodes[&b.Ref] != nil:
		d.reject(&b.Folder, `baselines live in a folder or in git: give "folder", or "ref" and "repository"`)
	}
	if b.Keep < 1 {
		d.reject(&b.Keep, "keep must be at least 1")
	}
}

// atMost limits a list whose items are each checked against all the others.
func atMost[T any](d *decoder, list []T, most int, what string) bool {
	if len(list) > most {
		d.reject(&list[most], "there are more than %d %s", most, what)
	}
	return len(list) <= most
}
