package report

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
)

const mostWaivers = 20

var globCharacter = regexp.MustCompile(`[*?\[\]{},\\]`)

// suggestedWaivers are list items of YAML that accept the failing findings and no
// others. Each names one function, so none turns a rule or a pass off for good.
func suggestedWaivers(result gate.Result) []string {
	if result.Audit {
		return nil
	}
	type place struct{ rule, pass, file, function string }
	var places []place
	variables := map[place][]string{}
	for _, cause := range Causes(result) {
		for _, f := range cause.Findings {
			if f.Level != finding.Fail || f.Rule == gate.RuleThreshold || f.Unit == "" {
				continue
			}
			at := place{f.Rule, f.Pass, getInputFile(f), f.Function}
			if len(f.Function) > longestProse {
				at.function = f.Symbol
			}
			if _, known := variables[at]; !known {
				places = append(places, at)
			}
			variables[at] = append(variables[at], literal(f.Variable))
		}
	}
	var waivers []string
	for _, at := range places[:min(len(places), mostWaivers)] {
		names := slices.Compact(slices.Sorted(slices.Values(variables[at])))
		variable := names[0]
		if len(names) > 1 {
			variable = "{" + strings.Join(names, ",") + "}"
		}
		// Go's quoting is a subset of YAML's.
		lines := []string{fmt.Sprintf("  - rule: %q\n", at.rule)}
		for _, field := range [][2]string{{"pass", literal(at.pass)}, {"file", literal(at.file)}, {"function", literal(at.function)}, {"variable", variable}} {
			if field[1] != "" {
				lines = append(lines, fmt.Sprintf("    %s: %q\n", field[0], field[1]))
			}
		}
		waivers = append(waivers, strings.Join(lines, "")+"    reason: \"\" # required: say why this is acceptable\n")
	}
	if left := len(places) - len(waivers); left > 0 {
		waivers = append(waivers, fmt.Sprintf("  # These leave out %d more; the label accepts them all.\n", left))
	}
	return waivers
}

// waiverText is what to add to a configuration; it is empty if there are no waivers.
func waiverText(waivers []string) string {
	if len(waivers) == 0 {
		return ""
	}
	return "waivers:\n" + strings.Join(waivers, "")
}

// literal is a glob that matches only a name.
func literal(name string) string { return globCharacter.ReplaceAllString(name, `\$0`) }
