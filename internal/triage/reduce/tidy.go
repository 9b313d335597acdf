package reduce

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/llvmir/extract"
	"github.com/digate/digate/internal/toolchain"
)

func remove(pattern string) func(string) string {
	return replace(pattern, "")
}

func replace(pattern, with string) func(string) string {
	compiled := regexp.MustCompile(pattern)
	return func(ir string) string { return compiled.ReplaceAllString(ir, with) }
}

// tidy takes out, one kind at a time, what the finding does not need.
func (r *reduction) tidy(ctx context.Context) error {
	for _, edit := range []func(string) string{
		r.alone,
		r.withoutOtherRecords,
		remove(`(?m)^!llvm\.(ident|debugify|errno\.tbaa) = .*\n`),
		remove(`, !(tbaa|tbaa\.struct|llvm\.loop|prof|noalias|alias\.scope|noundef) !\d+`),
		remove(`, (retainedNodes|retainedTypes|enums|imports|declaration|templateParams|containingType): !\d+`),
		remove(`, globals: !\d+`),
		replace(`!DISubroutineType\(.*\)`, `!DISubroutineType(types: null)`),
		withPlainTypes,
		replace(`!DIFile\(.*\)`, `!DIFile(filename: "test.c", directory: "")`),
		remove(`, (producer: "[^"]*"|splitDebugInlining: false|nameTableKind: None|flags: DIFlag[\w |]*|scopeLine: \d+|column: \d+|keyInstructions: true|atomGroup: \d+|atomRank: \d+)`),
		withOneFlag,
		remove(`\b(dso_local|local_unnamed_addr|noundef|tail) `),
		remove(`(?m)^attributes .*\n| #\d+\b`),
		remove(`(?m)^target datalayout.*\n`),
		r.withoutTriple,
	} {
		if err := r.try(ctx, edit(r.IR), "verify"); err != nil {
			return err
		}
	}
	return nil
}

// try has opt print some IR again, which drops what nothing refers to.
func (r *reduction) try(ctx context.Context, ir, passes string) error {
	if ir == r.IR && passes == "verify" {
		return nil
	}
	output, err := r.Tools.Tool(ctx, "opt", []byte(ir), "-S", "-passes="+passes)
	if toolchain.Refused(err) || strings.Contains(string(output.Stderr), "ignoring") {
		return nil
	} else if err != nil {
		return err
	}
	return r.adopt(ctx, string(output.Stdout))
}

// finish names the values, and drops the locations that the finding does not need.
func (r *reduction) finish(ctx context.Context) error {
	if r.Output == IR && r.Finding.Variable != "" {
		if err := r.try(ctx, remove(`, !dbg !\d+`)(r.IR), "verify"); err != nil {
			return err
		}
	}
	// Debugify's variables were named after values, for the report.
	if plain, named := strings.CutPrefix(r.Finding.Variable, "%"); named {
		r.IR, r.Finding.Variable = strings.ReplaceAll(r.IR, `name: "`+r.Finding.Variable+`"`, `name: "`+plain+`"`), plain
	}
	return r.try(ctx, r.IR, "strip-dead-prototypes,function(instnamer)")
}

func (r *reduction) alone(ir string) string {
	module, err := llvmir.Parse(ir)
	if err != nil || len(r.Finding.Hosts) == 0 || module.FindOriginalFunction(r.Finding.Hosts[0]) == nil {
		return ir
	}
	return extract.Slice(module, map[*llvmir.Global]extract.Role{module.FindOriginalFunction(r.Finding.Hosts[0]): extract.Exported})
}

func (r *reduction) withoutOtherRecords(ir string) string {
	module, err := llvmir.Parse(ir)
	if err != nil {
		return ir
	}
	if r.Finding.Variable != "" || r.Finding.Facts == nil || r.Finding.Counterexample != nil {
		return extract.FilterRecords(module, func(record *llvmir.DebugRecord) bool { return record.Variable.ID.Name == r.Finding.Variable })
	}
	// A new instruction is known to replace an old one by the variable that it takes over.
	replaced := finding.Recovery{Instruction: r.Finding.Facts.Recovery.Equal}.Value()
	return extract.FilterRecords(module, func(record *llvmir.DebugRecord) bool {
		return len(record.Values) == 1 && record.Values[0].Text == replaced
	})
}

func (r *reduction) withoutTriple(ir string) string {
	if r.Output != IR {
		return ir
	}
	return remove(`(?m)^target triple.*\n`)(ir)
}

// withPlainTypes makes every type a basic one of its size.
func withPlainTypes(ir string) string {
	module, err := llvmir.Parse(ir)
	if err != nil {
		return ir
	}
	var edits []llvmir.Edit
	for entity := range module.NumberedNodes() {
		if class := module.Node(entity.Text).Class; class == "DIDerivedType" || class == "DICompositeType" {
			size, _ := module.DecodeType(entity.Name)
			text := fmt.Sprintf(`%s = !DIBasicType(name: "ty%[2]d", size: %[2]d, encoding: DW_ATE_unsigned)`, entity.Name, size)
			edits = append(edits, llvmir.Edit{Span: entity.Span, Text: text})
		}
	}
	return module.Print(edits)
}

var versionFlag = regexp.MustCompile(`(?m)^(!\d+) = !\{i32 \d, !"Debug Info Version"`)

func withOneFlag(ir string) string {
	if flag := versionFlag.FindStringSubmatch(ir); flag != nil {
		return replace(`(?m)^(!llvm.module.flags = ).*`, "$1!{"+flag[1]+"}")(ir)
	}
	return ir
}
