package reduce

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/textutil/escape"
	"github.com/digate/digate/internal/toolchain"
)

// form is one way to write the test: its input, the commands, and where it belongs.
type form struct {
	Trial
	input, folder string
	// filter is the arguments of an llvm-dwarfdump that the output goes through.
	filter []string
}

// write tries each form with each set of CHECK lines, until FileCheck itself fails on head's
// output and passes on base's.
func (r *reduction) write(ctx context.Context) (Test, error) {
	forms, err := r.forms(ctx)
	for _, f := range forms {
		base, head, failure, err := f.outputs(ctx, r.Exec.Runner, f.input)
		if f.Output == Status {
			return r.assemble(f, nil), err
		}
		if failure != nil || toolchain.AsFailure(err) != nil {
			continue
		}
		if err == nil && f.filter != nil {
			base, head, err = r.dump(ctx, f.filter, base, head)
		}
		if err != nil {
			return Test{}, err
		}
		if f.Output == IR && !llvmir.IsMIR([]byte(head)) {
			f.Finding, _ = f.inIR(f.input, base, head)
		}
		for _, checks := range r.proposals(ctx, f, base, head) {
			if telling, err := r.tellsApart(ctx, checks, base, head); err != nil || telling {
				return r.assemble(f, checks), err
			}
		}
	}
	return Test{}, cmp.Or[error](err, toolchain.Unsupported("no CHECK line tells the two sides' outputs apart"))
}

// forms prefers, for the back end, the one pass on MIR, and then the back end up to that pass.
func (r *reduction) forms(ctx context.Context) (forms []form, err error) {
	whole := form{Trial: r.Trial, input: r.IR, folder: r.Folder}
	target := targetOf(r.IR).folder
	if r.Output != Object {
		return []form{whole}, nil
	}
	whole.folder, whole.filter = path.Join("DebugInfo", target), []string{"--name=" + r.Finding.Variable}
	if r.Finding.Variable == "" {
		whole.filter = []string{"--debug-line"}
	}
	if filepath.Base(r.Head[0]) != "llc" || r.Finding.Pass == "" {
		return []form{whole}, nil
	}
	with := func(options ...string) Trial {
		t := r.Trial
		edit := func(command []string) []string {
			return append(slices.DeleteFunc(slices.Clone(command), func(word string) bool { return word == "-filetype=obj" }), options...)
		}
		t.Base, t.Head, t.Output = edit(t.Base), edit(t.Head), IR
		return t
	}
	pass := r.Finding.Pass
	for _, place := range []string{pass, pass + ",1"} {
		base, head, failure, err := with("-stop-before="+place, "-simplify-mir").outputs(ctx, r.Exec.Runner, r.IR)
		if err != nil && toolchain.AsFailure(err) == nil {
			return nil, err
		}
		for _, mir := range slices.Compact([]string{base, head}) {
			if failure == nil && strings.Contains(mir, "\n  bb.0") {
				forms = append(forms, form{Trial: with("-x=mir", "-run-pass="+pass), input: mir, folder: path.Join("DebugInfo/MIR", target)})
			}
		}
	}
	if strings.HasSuffix(pass, "-isel") {
		pass = "finalize-isel"
	}
	return append(forms, form{Trial: with("-stop-after=" + pass), input: r.IR, folder: whole.folder}, whole), nil
}

func (r *reduction) dump(ctx context.Context, args []string, base, head string) (string, string, error) {
	before, baseErr := r.Tools.Tool(ctx, "llvm-dwarfdump", []byte(base), append(args, "-")...)
	after, headErr := r.Tools.Tool(ctx, "llvm-dwarfdump", []byte(head), append(args, "-")...)
	return string(before.Stdout), string(after.Stdout), cmp.Or(baseErr, headErr)
}

func (r *reduction) tellsApart(ctx context.Context, checks []string, base, head string) (bool, error) {
	file := filepath.Join(r.scratch, "checks")
	if err := os.WriteFile(file, []byte(strings.Join(checks, "\n")+"\n"), 0o600); err != nil {
		return false, err
	}
	// Status 1 is a mismatch, and 2 a fault in the CHECK lines.
	_, headErr := r.Tools.Tool(ctx, "FileCheck", []byte(head), file)
	if failure := toolchain.AsFailure(headErr); failure == nil || failure.Status != 1 || len(r.Base) == 0 {
		return failure != nil && failure.Status == 1, nil
	}
	_, baseErr := r.Tools.Tool(ctx, "FileCheck", []byte(base), file)
	if toolchain.AsFailure(baseErr) != nil {
		return false, nil
	}
	return baseErr == nil, baseErr
}

var (
	boilerplate = regexp.MustCompile(`(?m)^ *(;|source_filename).*\n+| +; preds.*`)
	unsafeName  = regexp.MustCompile(`[^a-z0-9]+`)
)

func (r *reduction) assemble(f form, checks []string) Test {
	comment, extension := "; ", ".ll"
	if llvmir.IsMIR([]byte(f.input)) {
		comment, extension = "# ", ".mir"
	}
	var lines []string
	if target := targetOf(f.input); target.feature != "" {
		lines = append(lines, "REQUIRES: "+target.feature+"-registered-target")
	}
	run := "RUN: " + f.runLine()
	if f.filter != nil {
		run += " | llvm-dwarfdump " + escape.Shell(append([]string{"-"}, f.filter...))
	}
	if len(checks) > 0 {
		run += " | FileCheck %s"
	} else {
		run += " > /dev/null"
	}
	lines = append(lines, run, "")
	for _, sentence := range f.requirement() {
		// lit and FileCheck would act on a directive anywhere in the line.
		lines = append(lines, strings.ReplaceAll(escape.Plain(sentence), ":", " "))
	}
	if len(checks) > 0 {
		lines = slices.Concat(lines, []string{""}, checks)
	}
	var text strings.Builder
	for _, line := range lines {
		if line != "" {
			line = comment + line
		}
		text.WriteString(line + "\n")
	}
	name := strings.Trim(unsafeName.ReplaceAllString(strings.ToLower(fmt.Sprintf("debuginfo %s %.30s", f.Finding.Rule, cmp.Or(f.Finding.Variable, f.Finding.Symbol))), "-"), "-")
	return Test{Path: path.Join("llvm/test", f.folder, name+extension), Text: text.String() + "\n" + defuse(strings.TrimLeft(boilerplate.ReplaceAllString(f.input, ""), "\n"))}
}

// requirement says what must hold.
func (t Trial) requirement() []string {
	f := t.Finding
	who, recovery := cmp.Or(f.Pass, "the compiler"), cmp.Or(f.Facts, &finding.Facts{}).Recovery
	switch {
	case t.Output == Status:
		return []string{"Check that " + who + " does not crash on this."}
	case f.Counterexample != nil && f.Counterexample.IsMiscompile:
		return []string{"Check that " + who + " does not change what the function computes.", "It did so: " + f.Message + "."}
	case f.Counterexample != nil && f.Variable != "":
		return []string{fmt.Sprintf("Check that %s does not give the variable %q a wrong value.", who, f.Variable),
			fmt.Sprintf("With %s it is %s, and must not be shown as %s.", cmp.Or(f.Counterexample.Inputs, "any input"), f.Counterexample.ExpectedValue, f.Counterexample.ActualValue)}
	case f.Counterexample != nil:
		return []string{"Check that " + who + " does not put a line on a path that did not pass it.", "One such path is taken with " + cmp.Or(f.Counterexample.Inputs, "any input") + "."}
	case f.Variable == "":
		return []string{"Check that " + who + " keeps the locations of the instructions that it leaves or replaces."}
	case recovery.Means == finding.Remap:
		return []string{fmt.Sprintf("Check that %s remaps the records of the variable %q when it clones a block.", who, f.Variable)}
	case recovery.Means == finding.Salvage || recovery.Means == finding.Replace:
		return []string{fmt.Sprintf("Check that %s keeps the variable %q when it deletes %s.", who, f.Variable, recovery.Value())}
	}
	return []string{fmt.Sprintf("Check that %s keeps the value of the variable %q.", who, f.Variable)}
}

// directive matches what lit or FileCheck would act on, wherever in a line it is.
var directive = regexp.MustCompile(`(RUN|XFAIL|REQUIRES|UNSUPPORTED|DEFINE|ALLOW_RETRIES|CHECK[-\w{}]*):`)

// defuse respells the directives that the source put in a label or a string.
func defuse(ir string) string {
	label := regexp.MustCompile(`(?m)^([-\w$.]+):`)
	ir = label.ReplaceAllStringFunc(ir, func(text string) string {
		if directive.MatchString(text) {
			return `"` + strings.TrimSuffix(text, ":") + `":`
		}
		return text
	})
	return directive.ReplaceAllString(ir, `$1\3A`)
}

// runLine is the command with the tool's plain name, less the options that only one side has:
// those are part of the compiler under test.
func (t Trial) runLine() string {
	tool := "clang"
	if name := filepath.Base(t.Head[0]); name == "opt" || name == "llc" {
		tool = name
	}
	command := []string{tool}
	for i := 1; i < len(t.Head); i++ {
		option := t.Head[i : i+1]
		if slices.Contains([]string{"-mllvm", "-Xclang"}, t.Head[i]) && i+1 < len(t.Head) {
			option, i = t.Head[i:i+2], i+1
		}
		last := option[len(option)-1]
		shared := len(t.Base) == 0 || slices.Contains(t.Base[1:], last)
		if (shared && !launcher.MatchString(last) || strings.HasPrefix(last, "-passes=")) && !irrelevant.MatchString(last) {
			command = append(command, option...)
		}
	}
	return strings.ReplaceAll(escape.Shell(command), "%", "%%") + " < %s"
}

// launcher matches the words before a compiler's options in env A=1 clang.
var launcher = regexp.MustCompile(`^\w+=|clang[^/]*$`)

// irrelevant options matter to digate or the front end, and not to the test.
var irrelevant = regexp.MustCompile(`^(--driver-mode|-fno-(lto|ident|crash-diagnostics|color-diagnostics)$|-gno-split|-fdebug-compilation-dir|-Qunused|-w$|-[DI].|-std=)`)

// target is a back end, by its name among lit's features and among the folders of tests.
type target struct{ feature, folder string }

var targets = map[string]string{
	"x86_64": "X86", "i386": "X86", "i686": "X86", "aarch64": "AArch64", "arm64": "AArch64", "arm": "ARM", "thumb": "ARM", "riscv": "RISCV",
	"powerpc": "PowerPC", "ppc": "PowerPC", "amdgcn": "AMDGPU", "wasm": "WebAssembly", "s390x": "SystemZ", "mips": "Mips", "loongarch": "LoongArch",
	"nvptx": "NVPTX", "sparc": "Sparc", "hexagon": "Hexagon", "bpf": "BPF", "avr": "AVR", "msp430": "MSP430",
}

var triple = regexp.MustCompile(`target triple = "(\w+)`)

// targetOf goes by the longest name that starts the triple. It is zero for IR with no triple.
func targetOf(ir string) target {
	match := triple.FindStringSubmatch(ir)
	for end := len(append(match, "", "")[1]); end > 0; end-- {
		if folder := targets[match[1][:end]]; folder != "" {
			return target{strings.ToLower(folder), folder}
		}
	}
	return target{}
}
