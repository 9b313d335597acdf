package lit

import (
	"regexp"
	"slices"
	"strings"
)

// Condition is one of lit's boolean expressions over features.
type Condition struct {
	// Directive is Unsupported or XFail if Expression must be false.
	Directive  Keyword
	Expression string
}

var listElement = regexp.MustCompile(`(?:\{\{.*?\}\}|[^,])+`)

// parseConditions parses the comma-separated list of a directive.
func parseConditions(keyword Keyword, list string) []Condition {
	var conditions []Condition
	for _, expression := range listElement.FindAllString(list, -1) {
		if expression = strings.TrimSpace(expression); expression != "" {
			conditions = append(conditions, Condition{keyword, expression})
		}
	}
	return conditions
}

// localConfigGuard matches the statement by which a lit.local.cfg requires a target or a feature.
var localConfigGuard = regexp.MustCompile(`(?m)^if (?:not ["']([\w-]+)["'] in|["']([\w-]+)["'] not in) ` +
	`(?:config\.(?:root\.)?)?(targets|available_features):\s+config\.unsupported = True`)

// ParseLocalConfig returns the conditions that the text of a lit.local.cfg puts on its directory.
func ParseLocalConfig(text string) []Condition {
	var conditions []Condition
	for _, match := range localConfigGuard.FindAllStringSubmatch(text, -1) {
		feature := match[1] + match[2]
		if match[3] == "targets" {
			feature = strings.ToLower(feature) + targetSuffix
		}
		conditions = append(conditions, Condition{Requires, feature})
	}
	return conditions
}

var conditionToken = regexp.MustCompile(`&&|\|\||[!()]|(?:\{\{.*?\}\}|[^\s&|!()])+`)

// IsMet reports whether the condition lets a build with features execute the run and expect success.
func (c Condition) IsMet(features []string) bool {
	parser := expressionParser{conditionToken.FindAllString(c.Expression, -1), features}
	return parser.parseOr(0) != c.isNegative()
}

func (c Condition) isNegative() bool { return c.Directive == Unsupported || c.Directive == XFail }

// ListTargets returns, in lower case, the back ends that the condition may require.
func (c Condition) ListTargets() []string {
	if c.isNegative() {
		return nil
	}
	var targets []string
	for _, token := range conditionToken.FindAllString(c.Expression, -1) {
		if target, found := strings.CutSuffix(token, targetSuffix); found {
			targets = append(targets, target)
		}
	}
	return targets
}

// CheckFeatures returns why a build with features cannot measure the run, or an empty Reason.
func (r Run) CheckFeatures(features []string) Reason {
	if r.Unusable.IsHarmless() {
		return r.Unusable
	}
	for _, condition := range r.Conditions {
		isMissing := func(target string) bool { return !slices.Contains(features, target+targetSuffix) }
		switch {
		case condition.IsMet(features):
		case condition.Directive == XFail:
			return ExpectedFailure
		case slices.ContainsFunc(condition.ListTargets(), isMissing):
			return TargetNotBuilt
		case condition.Directive == IfElse:
			return OtherBranchRuns
		default:
			return MissingFeature
		}
	}
	return r.Unusable
}

// expressionParser evaluates a boolean expression by recursive descent.
type expressionParser struct{ tokens, features []string }

func (p *expressionParser) accept(token string) bool {
	if len(p.tokens) == 0 || p.tokens[0] != token {
		return false
	}
	p.tokens = p.tokens[1:]
	return true
}

func (p *expressionParser) parseOr(depth int) bool {
	value := p.parseAnd(depth)
	for p.accept("||") {
		value = p.parseAnd(depth) || value
	}
	return value
}

func (p *expressionParser) parseAnd(depth int) bool {
	value := p.parseOperand(depth)
	for p.accept("&&") {
		value = p.parseOperand(depth) && value
	}
	return value
}

func (p *expressionParser) parseOperand(depth int) bool {
	const maxDepth = 100
	switch {
	case len(p.tokens) == 0 || depth > maxDepth:
		return false
	case p.accept("!"):
		return !p.parseOperand(depth + 1)
	case p.accept("("):
		defer p.accept(")")
		return p.parseOr(depth + 1)
	}
	name := p.tokens[0]
	p.tokens = p.tokens[1:]
	if name == "*" || name == "true" || slices.Contains(p.features, name) {
		return true
	}
	if !strings.Contains(name, "{{") {
		return false
	}
	pattern, err := regexp.Compile(`^\Q` + strings.NewReplacer("{{", `\E(?:`, "}}", `)\Q`).Replace(name) + `\E$`)
	return err == nil && slices.ContainsFunc(p.features, pattern.MatchString)
}
