// Package validity runs llvm-dwarfdump --verify, and reports the errors that are
// new in head.
package validity

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/debuginfo/dwarf"
	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/sys/proc"
	"github.com/digate/digate/internal/textutil/phrase"
	"github.com/digate/digate/internal/toolchain"
	"github.com/digate/digate/internal/toolchain/gcc"
	"github.com/digate/digate/internal/toolchain/llvm"
	"github.com/digate/digate/snapshot"
)

// RuleInvalid is the rule of this measurement's findings.
const RuleInvalid = "invalid-dwarf"

const metricErrors = "verify.errors"

// Measurement is the validity of the DWARF.
var Measurement = measure.Measurement{
	Name: "verify",
	Rules: []gate.Rule{{Name: RuleInvalid, Title: "invalid DWARF", Level: finding.Fail,
		Why:    "A debugger may refuse or misread invalid DWARF.",
		Remedy: "Run llvm-dwarfdump --verify on head's object to see the entry."}},
	Metrics:  []gate.Metric{{Name: metricErrors, Help: "errors from llvm-dwarfdump --verify", Better: gate.Lower}},
	Requires: measure.CompiledUnit | measure.ObjectFile | measure.HostTools,
	Schedule: measure.IfObjectsDiffer,
	Collect:  measure.NewCollector(take),
	Compare:  measure.NewComparator(compare),
}

// Detail is the verifier's errors in one object.
type Detail struct {
	// Verifier is the major version of llvm-dwarfdump.
	Verifier   int        `json:"verifier"`
	Categories []Category `json:"categories,omitempty"`
}

// Category is the errors that differ only in their offsets and names.
type Category struct {
	Pattern string `json:"pattern"`
	Count   int    `json:"count"`
	// Example is one of them, and Symbol the function it lies in, if known.
	Example string `json:"example"`
	Symbol  string `json:"symbol,omitempty"`
}

// The verifier takes well under a second for each MiB.
const (
	baseTimeout   = time.Minute
	timeoutPerMiB = 10 * time.Second
)

func take(ctx context.Context, job measure.Job) (snapshot.Metrics, *Detail, error) {
	object := job.Outputs.Object
	// Inlining moves calls in and out of blocks, so to verify only the objects that
	// allow it would often leave head without what base has.
	if strings.HasPrefix(job.Compiler.Identity().Version, gcc.Name) {
		return nil, nil, toolchain.Unsupported("llvm-dwarfdump --verify never ends on most of GCC's output")
	}
	tool, version, err := llvm.NewestDwarfdump(ctx, job.Exec, job.Compiler, job.Unit)
	if err != nil {
		return nil, nil, err
	}
	// Whatever is too damaged to walk is for the verifier to describe.
	if _, own := job.Compiler.(llvm.Source); !own && errors.Is(dwarf.WalkFile(object, findBlockCall()), errWouldHang) {
		return nil, nil, errWouldHang
	}
	info, err := os.Stat(object)
	if err != nil {
		return nil, nil, err
	}
	limits := proc.Limits{Timeout: baseTimeout + time.Duration(info.Size()>>20)*timeoutPerMiB}
	output, err := job.Exec.Runner.Run(ctx, proc.Command{Args: []string{tool, "--verify", object}, Limits: limits})
	detail := &Detail{Verifier: version, Categories: categorize(strings.ReplaceAll(string(output.Stdout)+string(output.Stderr), object, "object"))}
	if failure := toolchain.AsFailure(err); err != nil && (failure == nil || failure.Kind != proc.Exited || len(detail.Categories) == 0) {
		return nil, nil, err
	}
	total := 0
	for i, category := range detail.Categories {
		total += category.Count
		if offset := entryOffset.FindStringSubmatch(category.Example); offset != nil && i < mostLocated {
			parents, _ := job.Exec.Runner.Run(ctx, proc.Command{Args: []string{tool, "--show-parents", "--debug-info=" + offset[1], object}, Limits: limits})
			if names := functionName.FindAllSubmatch(parents.Stdout, -1); names != nil {
				detail.Categories[i].Symbol = string(names[len(names)-1][1])
			}
		}
	}
	return snapshot.Metrics{metricErrors: float64(total)}, detail, nil
}

const errWouldHang = toolchain.Unsupported("llvm-dwarfdump --verify never ends on a call site inside a block, which this object has")

func findBlockCall() func(*dwarf.Entry, int) error {
	var parents []dwarf.Tag
	return func(entry *dwarf.Entry, depth int) error {
		parents = append(parents[:min(depth, len(parents))], entry.Tag)
		if (entry.Tag == dwarf.TagCallSite || entry.Tag == dwarf.TagGNUCallSite) && len(parents) > 1 && parents[len(parents)-2] == dwarf.TagLexicalBlock {
			return errWouldHang
		}
		return nil
	}
}

const (
	mostLocated    = 5
	longestExample = 300
)

var (
	particulars  = regexp.MustCompile(`0x[0-9a-fA-F]+|\b\d+\b|"[^"]*"|'[^']*'|with name .* missing|\(.*\)`)
	entryOffset  = regexp.MustCompile(`(?:DIE @ |\n)(0x[0-9a-f]+)`)
	functionName = regexp.MustCompile(`DW_TAG_subprogram\n(?: .*\n)*? +DW_AT_(?:linkage_name|name|abstract_origin|specification)\t\((?:0x\w+ )?"(.*)"\)`)
)

// categorize counts the verifier's errors. Only some versions name categories,
// so the messages stand for them.
func categorize(output string) []Category {
	output, _, _ = strings.Cut(output, "error: Aggregated error counts")
	byPattern := map[string]Category{}
	for _, text := range strings.Split("\n"+output, "\nerror: ")[1:] {
		message, rest, _ := strings.Cut(text, "\n")
		pattern := particulars.ReplaceAllString(message, "_")
		// The entry at fault, if it is dumped, follows the message.
		example := phrase.Shorten(message, longestExample) + entryOffset.FindString("\n"+strings.TrimSpace(rest))
		// The verifier's threads report in any order.
		known := byPattern[pattern]
		byPattern[pattern] = Category{Pattern: pattern, Count: known.Count + 1, Example: min(example, cmp.Or(known.Example, example))}
	}
	return slices.SortedFunc(maps.Values(byPattern), func(a, b Category) int { return strings.Compare(a.Pattern, b.Pattern) })
}

func compare(base, head *Detail) measure.Difference {
	var difference measure.Difference
	inBase := map[string]int{}
	for _, category := range base.Categories {
		inBase[category.Pattern] = category.Count
	}
	for _, category := range head.Categories {
		had := inBase[category.Pattern]
		if category.Count <= had {
			continue
		}
		if base.Verifier != head.Verifier {
			return measure.Difference{Incomparable: fmt.Sprintf("the sides have verifiers of versions %d and %d; put the newer on PATH", base.Verifier, head.Verifier)}
		}
		difference.Findings = append(difference.Findings, finding.Finding{
			Rule: RuleInvalid, Symbol: category.Symbol, Function: objfile.Demangle(category.Symbol), Subject: category.Pattern, Lost: category.Count - had,
			Message: fmt.Sprintf("%s like this, where base has %d: %s", phrase.Count(category.Count, "verifier error"), had, strings.ReplaceAll(category.Example, "\n", " ")),
		})
	}
	return difference
}
