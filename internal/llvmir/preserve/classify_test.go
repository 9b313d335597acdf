package preserve_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/llvmir/preserve"
)

const metadata = `!1 = distinct !DISubprogram(name: "f", line: 1)
!2 = !DILocalVariable(name: "x", scope: !1, line: 1)
!11 = !DILocation(line: 1, scope: !1)
!12 = !DILocation(line: 2, scope: !1)
!13 = !DILocation(line: 3, scope: !1)
!14 = !DILocation(line: 4, scope: !1)
`

var (
	variableX     = llvmir.VariableID{Symbol: "f", Name: "x", Line: 1}
	shortRecord   = regexp.MustCompile(`(?m)^  x = (.*)`)
	shortLocation = regexp.MustCompile(`(?m) @(\d)$`)
)

// buildModule makes a module of lines that are separated by semicolons. "x = VALUE" is a
// record of x, and a closing "@N" puts an instruction on line N.
func buildModule(t rapid.TB, lines string) *llvmir.Module {
	var body strings.Builder
	for line := range strings.SplitSeq("entry:; "+lines, "; ") {
		if !strings.HasSuffix(line, ":") {
			line = "  " + line
		}
		body.WriteString(line + "\n")
	}
	text := shortRecord.ReplaceAllString(body.String(), "    #dbg_value($1, !2, !DIExpression(), !11)")
	module, err := llvmir.Parse("define i32 @f(i32 %a, i1 %c, ptr %p) !dbg !1 {\n" + shortLocation.ReplaceAllString(text, ", !dbg !1$1") + "}\n" + metadata)
	if err != nil {
		t.Fatal(err)
	}
	return module
}

func TestClassifyVariable(t *testing.T) {
	const killed = "x = i32 poison; ret i32 0"
	for name, c := range map[string]struct {
		before, after string
		expected      finding.Means
	}{
		"an add of an argument":              {"%v = add i32 %a, 1; x = i32 %v; ret i32 0", killed, finding.Salvage},
		"a chain of them":                    {"%u = add i32 %a, 1; %v = shl i32 %u, 2; x = i32 %v; ret i32 0", killed, finding.Salvage},
		"a record deleted with it":           {"%v = add i32 %a, 1; x = i32 %v; ret i32 0", "ret i32 0", finding.Salvage},
		"an add of a load that stays":        {"%u = load i32, ptr %p; %v = add i32 %u, 1; x = i32 %v; ret i32 0", "%u = load i32, ptr %p; " + killed, finding.Salvage},
		"an add of a load that goes":         {"%u = load i32, ptr %p; %v = add i32 %u, 1; x = i32 %v; ret i32 0", killed, finding.Deleted},
		"a udiv":                             {"%v = udiv i32 %a, 3; x = i32 %v; ret i32 0", killed, finding.Deleted},
		"a wide add":                         {"%v = zext i32 %a to i128; x = i128 %v; ret i32 0", killed, finding.Deleted},
		"a name that looks like a wide type": {"%i65 = add i32 %a, 1; %mul.i123 = mul i32 %i65, 3; x = i32 %mul.i123; ret i32 0", killed, finding.Salvage},
		"a record before a sunk value": {"%v = mul i32 %a, 3; x = i32 %v; br label %next; next:; ret i32 %v",
			"x = i32 %v; br label %next; next:; %v = mul i32 %a, 3; ret i32 %v", finding.Salvage},
		"an unnamed load":        {"%0 = load i32, ptr %p; x = i32 %0; ret i32 0", "%0 = add i32 %a, 1; %1 = load i32, ptr %p; " + killed, finding.Unexplained},
		"an opaque instruction":  {"%v = add i32 %a, 1; x = i32 %v; ret i32 0", "frobnicate; " + killed, finding.Unexplained},
		"one of two records":     {"x = i32 %a; call void @g(); x = i32 7; ret i32 0", "x = i32 %a; call void @g(); ret i32 0", finding.Unexplained},
		"a vector":               {"%v = bitcast i32 %a to <2 x i16>; x = <2 x i16> %v; ret i32 0", killed, finding.Deleted},
		"an equal value":         {"%v = udiv i32 %a, 3; x = i32 %v; ret i32 0", "%w = udiv exact i32 %a, 3; " + killed, finding.Replace},
		"another under its name": {"%v = udiv i32 %a, 3; x = i32 %v; ret i32 0", "%v = udiv i32 %a, 4; " + killed, finding.Deleted},
		"a value that stays":     {"%v = load i32, ptr %p; x = i32 %v; ret i32 0", "%v = load i32, ptr %p; " + killed, finding.Keep},
		"a constant":             {"x = i32 7; ret i32 0", killed, finding.Keep},
		"a narrowed value":       {"%v = load i64, ptr %p; x = i64 %v; ret i32 0", "%v = load i32, ptr %p; " + killed, finding.Deleted},
		"a load that was sunk": {"%v = load i32, ptr %p; x = i32 %v; br label %next; next:; ret i32 %v",
			"x = i32 poison; br label %next; next:; %v = load i32, ptr %p; ret i32 %v", finding.Deleted},
		"a block that was folded":      {"br i1 %c, label %then, label %done; then:; x = i32 %a; br label %done; done:; ret i32 0", "ret i32 0", finding.Deleted},
		"a result that is made poison": {"%v = call i32 null(); x = i32 %v; ret i32 %v", "%v = call i32 null(); x = i32 poison; ret i32 poison", finding.Deleted},
		"a result that is still used":  {"%v = call i32 @g(); x = i32 %v; ret i32 %v", "%v = call i32 @g(); x = i32 poison; ret i32 %v", finding.Keep},
		"a global that is deleted":     {"x = ptr @gone; ret i32 0", killed, finding.Deleted},
		"a record that is hoisted": {"x = i32 0; br label %next; next:; x = i32 %a; %v = add i32 %a, 1; ret i32 %v",
			"x = i32 0; %v = add i32 %a, 1; x = i32 %a; br label %next; next:; ret i32 %v", finding.Intact},
		"a record that stays": {"x = i32 %a; ret i32 0", "%v = add i32 %a, 1; x = i32 %a; ret i32 %v", finding.Intact},
	} {
		if actual := preserve.ClassifyVariable(buildModule(t, c.before), buildModule(t, c.after), variableX); actual.Means != c.expected {
			t.Errorf("%s: %+v, expected %s", name, actual, c.expected)
		}
	}
}

func TestClassifyLocations(t *testing.T) {
	const branch, done = "br i1 %c, label %then, label %done @1; then:; ", "br label %done @3; done:; ret i32 0 @4"
	for name, c := range map[string]struct{ before, after, expected string }{
		"one that stays":        {"%v = add i32 %a, 1 @1; ret i32 %v @2", "%v = add nuw i32 %a, 1; ret i32 %v @2", "locate "},
		"one that replaces":     {"%v = mul i32 %a, 2 @1; x = i32 %v; ret i32 %v @2", "%w = shl i32 %a, 1; x = i32 %w; ret i32 %w @2", "locate "},
		"a store that replaces": {"store i32 1, ptr %p @1; ret i32 0 @2", "store i8 1, ptr %p; ret i32 0 @2", "locate "},
		"a folded branch":       {branch + done, "br label %then; then:; " + done, "locate "},
		"one that is hoisted":   {branch + "%v = add i32 %a, 1 @2; " + done, "%v = add i32 %a, 1; " + branch + done, "moved "},
		"a load in a predecessor": {branch + "%v = load i32, ptr %p @2; x = i32 %v; " + done,
			"%v.pre = load i32, ptr %p; " + branch + "x = i32 %v.pre; " + done, "moved "},
		"a store that had none, beside one that is deleted": {"store i32 1, ptr %p; store i32 2, ptr %q @1; ret i32 0 @2", "store i32 1, ptr %p; ret i32 0 @2", ""},
		"a branch that had none, in a block that is merged": {"br label %next @1; next:; br i1 %c, label %a, label %b; a:; ret i32 0 @2; b:; ret i32 1 @3",
			"br i1 %c, label %a, label %b; a:; ret i32 0 @2; b:; ret i32 1 @3", ""},
		"a new one":              {"ret i32 0 @1", "%v = add i32 %a, 1; ret i32 0 @1", "created "},
		"one that had none":      {"%v = add i32 %a, 1; ret i32 %v @2", "%v = add i32 %a, 1; ret i32 %v @2", ""},
		"one that keeps its own": {"%v = mul i32 %a, 2 @1; ret i32 %v @2", "%w = shl i32 %a, 1 @1; ret i32 %w @2", ""},
	} {
		var actual string
		for _, lost := range preserve.ClassifyLocations(buildModule(t, c.before).AllFunctions(), buildModule(t, c.after)) {
			actual += string(lost.Means) + " "
		}
		if actual != c.expected {
			t.Errorf("%s: %q, expected %q", name, actual, c.expected)
		}
	}
}

func TestClonedRecordMustNameClonedValue(t *testing.T) {
	const body = "body:; %v = add i32 %a, 1; x = i32 %v; ret i32 %v"
	before := buildModule(t, "br label %body; "+body)
	for value, expected := range map[string]int{"%v": 1, "%v.clone": 0} {
		after := buildModule(t, "br i1 %c, label %body, label %copy; "+body+"; copy:; %v.clone = add i32 %a, 1; x = i32 "+value+"; ret i32 %v.clone")
		if lost := preserve.FindAvoidableLosses(before.AllFunctions(), after); len(slices.DeleteFunc(lost, func(l preserve.Loss) bool { return l.Means != finding.Remap })) != expected {
			t.Errorf("a record of %s gives %+v", value, lost)
		}
	}
}

// A deleted chain can be salvaged exactly if each of its links can.
func TestSalvageNeedsEveryLink(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lines, previous, expected := "", "%a", finding.Salvage
		for i, opcode := range rapid.SliceOfN(rapid.SampledFrom([]string{"add", "xor", "sdiv", "ashr", "urem"}), 1, 6).Draw(t, "chain") {
			lines, previous = lines+fmt.Sprintf("%%v%d = %s i32 %s, 3; ", i, opcode, previous), fmt.Sprintf("%%v%d", i)
			if opcode == "urem" {
				expected = finding.Deleted
			}
		}
		if actual := preserve.ClassifyVariable(buildModule(t, lines+"x = i32 "+previous+"; ret i32 0"), buildModule(t, "x = i32 poison; ret i32 0"), variableX); actual.Means != expected {
			t.Fatalf("%s: %s", lines, actual.Means)
		}
	})
}

func TestInlinedVariablesWithOneNameStayApart(t *testing.T) {
	module, err := llvmir.Parse(`define void @f(ptr %p) !dbg !1 {
    #dbg_value(ptr %p, !22, !DIExpression(), !23)
    #dbg_value(ptr poison, !32, !DIExpression(), !33)
  ret void
}
!21 = distinct !DISubprogram(name: "first")
!22 = !DILocalVariable(name: "this", scope: !21)
!23 = !DILocation(line: 1, scope: !21, inlinedAt: !11)
!31 = distinct !DISubprogram(name: "second")
!32 = !DILocalVariable(name: "this", scope: !31)
!33 = !DILocation(line: 1, scope: !31, inlinedAt: !11)
` + metadata)
	if err != nil {
		t.Fatal(err)
	}
	expected := []preserve.VariableSummary{{Symbol: "first", Name: "this", Values: 1}, {Symbol: "second", Name: "this"}}
	if actual := preserve.Summarize(module, module.AllFunctions())[0].Variables; !slices.Equal(actual, expected) {
		t.Errorf("got %+v", actual)
	}
}

func TestDeliberateDropIsNoLoss(t *testing.T) {
	before, after := buildModule(t, "%v = add i32 %a, 1 @1; ret i32 %v @2"), buildModule(t, "%v = add i32 %a, 1; ret i32 %v")
	summary := preserve.Summarize(before, after.AllFunctions())[0]
	summary.MarkDeliberateDrops(after.Function("f"), func(in *llvmir.Instruction) bool { return in.Result == "%v" })
	if add, ret := summary.Mislocated[0].Recovery, summary.Mislocated[1].Recovery; !add.Unavoidable() || !ret.Avoidable() || summary.Placements[0].IsWorseThan(preserve.Own) {
		t.Errorf("got %+v", summary)
	}
}
