package lit_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/digate/digate/internal/corpus/lit"
)

func TestCheckFeatures(t *testing.T) {
	features := []string{"asserts", "x86-registered-target", "target=x86_64-pc-linux-gnu"}
	for text, expected := range map[string][]lit.Reason{
		"RUN: llc %s\nREQUIRES: asserts, x86-registered-target":               {""},
		"RUN: llc %s\nREQUIRES: asserts && arm-registered-target":             {lit.TargetNotBuilt},
		"RUN: llc %s\nXFAIL: *":                                               {lit.ExpectedFailure},
		"RUN: llc %s\nXFAIL: target={{.*}}-aix{{.*}}":                         {""},
		"RUN: llc %s\nUNSUPPORTED: zlib, target={{(arm|x86_64)-.{1,3}-.*}}":   {lit.MissingFeature},
		"RUN: llc %s\nREQUIRES: !(zlib || zstd)":                              {""},
		"RUN: %if x86-registered-target %{ llc %s %}":                         {""},
		"RUN: %if arm-registered-target %{ llc %s %}":                         {lit.TargetNotBuilt},
		"RUN: %if ptxas %{ llc %s %}":                                         {lit.MissingFeature},
		"RUN: llc %s %if asserts %{ -O1 %} %else %{ -O2 %}":                   {lit.OtherBranchRuns, ""},
		"RUN: %if !asserts %{ llc %s %}\nRUN: llc %s":                         {lit.MissingFeature, ""},
		"RUN: %if asserts %{ cp %s %t %}\nRUN: %if asserts %{ llc %t %}":      {lit.NoTool, ""},
		"RUN: llc %s \\\nRUN: %if asserts %{ -O1 \\\nRUN: %} | FileCheck %%s": {lit.OtherBranchRuns, ""},
	} {
		var actual []lit.Reason
		for _, run := range mustParse(t, text) {
			actual = append(actual, run.CheckFeatures(features))
		}
		if !slices.Equal(actual, expected) {
			t.Errorf("%q: reasons %q, expected %q", text, actual, expected)
		}
	}
}

func TestParseLocalConfig(t *testing.T) {
	for guard, feature := range map[string]string{
		`if not "ARM" in config.root.targets:`:              "arm-registered-target",
		`if 'PowerPC' not in config.root.targets:`:          "powerpc-registered-target",
		`if not "RISCV" in targets:`:                        "riscv-registered-target",
		`if "long_tests" not in config.available_features:`: "long_tests",
	} {
		actual := lit.ParseLocalConfig(guard + "\n    config.unsupported = True\n")
		if expected := []lit.Condition{{Directive: lit.Requires, Expression: feature}}; !slices.Equal(actual, expected) {
			t.Errorf("%s: conditions %v, expected %v", guard, actual, expected)
		}
	}
}

func TestListFeaturesNamesBackEnds(t *testing.T) {
	const llcVersion = `  Registered Targets:
    aarch64    - AArch64 (little endian)
    arm64      - ARM64 (little endian)
    arm64_32   - ARM64 (little endian ILP32)
    ppc32      - PowerPC 32
    riscv64    - 64-bit RISC-V
    x86        - 32-bit X86: Pentium-Pro and above
    x86-64     - 64-bit X86: EM64T and AMD64
`
	features := lit.ListFeatures(llcVersion, "x86_64-pc-linux-gnu")
	for backEnd, expected := range map[string]bool{"aarch64": true, "powerpc": true, "riscv": true, "x86": true, "arm": false, "mips": false} {
		if slices.Contains(features, backEnd+"-registered-target") != expected {
			t.Errorf("%s is registered: %t, expected %t", backEnd, !expected, expected)
		}
	}
}

var featureNames = []string{"a", "b", "c"}

// drawExpression returns a boolean expression and its value for features.
func drawExpression(t *rapid.T, features []string, depth int) (string, bool) {
	if depth == 0 {
		name := rapid.SampledFrom(featureNames).Draw(t, "feature")
		return name, slices.Contains(features, name)
	}
	left, x := drawExpression(t, features, depth-1)
	right, y := drawExpression(t, features, rapid.IntRange(0, depth-1).Draw(t, "depth"))
	if rapid.Bool().Draw(t, "isDisjunction") {
		return "(" + left + " || !" + right + " && " + left + ")", x || !y && x
	}
	return "!(" + left + "&&" + right + ")", !x || !y
}

func drawFeatures(t *rapid.T) []string {
	return rapid.SliceOfDistinct(rapid.SampledFrom(featureNames), rapid.ID).Draw(t, "features")
}

func TestConditionsFollowBooleanLogic(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		features := drawFeatures(t)
		expression, expected := drawExpression(t, features, 3)
		if (lit.Condition{Directive: lit.Requires, Expression: expression}).IsMet(features) != expected {
			t.Fatalf("%s is not %t", expression, expected)
		}
	})
}

// drawOptions returns options with nested %if, and the options that remain for features.
func drawOptions(t *rapid.T, features []string, depth int) (text string, selected []string) {
	option := fmt.Sprintf("-n=%d", rapid.IntRange(0, 3).Draw(t, "option"))
	if depth == 0 {
		return option, []string{option}
	}
	expression, isTrue := drawExpression(t, features, rapid.IntRange(0, 1).Draw(t, "depth"))
	thenText, thenOptions := drawOptions(t, features, depth-1)
	text = "%if " + expression + " %{ " + thenText + " %}"
	if rapid.Bool().Draw(t, "hasElse") {
		var elseText string
		elseText, selected = drawOptions(t, features, depth-1)
		text += " %else %{ " + elseText + " %}"
	}
	if isTrue {
		selected = thenOptions
	}
	return text + " " + option, append(selected, option)
}

func TestExactlyTheSelectedBranchIsUsable(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		features := drawFeatures(t)
		text, selected := drawOptions(t, features, 2)
		var actual []string
		for _, run := range mustParse(t, "; RUN: llc %s "+text) {
			if run.CheckFeatures(features) == "" {
				actual = append(actual, strings.Join(run.Args, " "))
			}
		}
		if expected := []string{strings.Join(selected, " ")}; !slices.Equal(actual, expected) {
			t.Fatalf("usable runs %q, expected %q", actual, expected)
		}
	})
}
