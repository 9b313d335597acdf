package testkit

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/digate/digate/internal/sys/cache"
)

// Edit is a change to one file of LLVM 22's source. It has one of Option, Delete
// and After.
type Edit struct {
	// File is relative to llvm/lib.
	File string
	// Option is a command-line option whose default becomes Default.
	Option, Default string
	// Delete is the line at which a statement starts, which must call Call.
	Delete int
	Call   string
	// Insert goes on a new line after the first line that holds After.
	After, Insert string
}

func (e Edit) apply(source string) (string, error) {
	switch {
	case e.Option != "":
		declaration := regexp.MustCompile(`"` + regexp.QuoteMeta(e.Option) + `",(?:([^;]*?)cl::init\([^)]*\),?)?`)
		at := declaration.FindStringSubmatchIndex(source)
		if at == nil {
			return "", fmt.Errorf("there is no option %s", e.Option)
		}
		template := `"` + e.Option + `", cl::init(` + e.Default + `),${1}`
		rest := source[at[1]:]
		changed := string(declaration.ExpandString(nil, template, source, at))
		if strings.HasPrefix(rest, ")") {
			changed = strings.TrimRight(changed, ", \n")
		}
		return source[:at[0]] + changed + rest, nil
	case e.Delete > 0:
		lines := strings.SplitAfterN(source, "\n", e.Delete)
		statement, rest, _ := strings.Cut(lines[len(lines)-1], ";")
		if !strings.Contains(statement, e.Call+"(") {
			return "", fmt.Errorf("line %d does not call %s", e.Delete, e.Call)
		}
		return strings.Join(lines[:len(lines)-1], "") + "{}" + rest, nil
	}
	before, rest, found := strings.Cut(source, e.After)
	if !found {
		return "", fmt.Errorf("no line holds %q", e.After)
	}
	return before + e.After + strings.Replace(rest, "\n", "\n"+e.Insert+"\n", 1), nil
}

// patch is the edit as a unified diff.
func (e Edit) patch(t testing.TB) []byte {
	name := "llvm/lib/" + e.File
	original := filepath.Join(LLVMSource(t), name)
	source, readErr := os.ReadFile(original)
	edited, editErr := e.apply(string(source))
	if err := cmp.Or(readErr, editErr); err != nil {
		t.Fatalf("%s: %v", e.File, err)
	}
	diff := exec.CommandContext(t.Context(), "diff", "-u", "--label", "a/"+name, "--label", "b/"+name, original, "-")
	diff.Stdin = strings.NewReader(edited)
	patch, err := diff.Output()
	if len(patch) == 0 {
		t.Fatalf("%s: the edit changes nothing: %v", e.File, err)
	}
	return patch
}

// Variant is the path of a clang 22 whose source has the edits, each to another file.
func Variant(t testing.TB, edits ...Edit) string {
	t.Helper()
	var patch bytes.Buffer
	for _, edit := range edits {
		patch.Write(edit.patch(t))
	}
	path := filepath.Join(t.TempDir(), "change.patch")
	if err := os.WriteFile(path, patch.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(llvmVariant(t, cache.Digest(patch.String()), path), "bin", "clang")
}

// LLVMSource is the folder that has LLVM 22's source and tests.
func LLVMSource(t testing.TB) string {
	t.Helper()
	return llvmVariant(t, "--source")
}

// llvmVariant runs the script of that name, which two tests must not do at once.
func llvmVariant(t testing.TB, args ...string) string {
	t.Helper()
	SkipIfShort(t)
	_, unlock, err := lock("llvm-variant" + args[0])
	if err != nil {
		t.Fatal(err)
	}
	defer unlock()
	output, err := exec.CommandContext(t.Context(), Path("scripts", "llvm-variant"), args...).Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		t.Fatalf("scripts/llvm-variant: %v\n%s", err, exit.Stderr)
	} else if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(output))
}
