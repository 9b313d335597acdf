package toolchain

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/sys/proc"
)

// Linker is a compiler that can make a program of one unit.
type Linker interface {
	Link(ctx context.Context, unit corpus.Unit, request LinkRequest) (Program, error)
}

// LinkRequest says how to make a program.
type LinkRequest struct {
	// Dir is an empty folder for it.
	Dir string
	// Object, if set, is the unit compiled already. A compiler that links only from source ignores it.
	Object      string
	Unoptimized bool
	// Padding, if not 0, asks for code and data at other addresses: this many bytes
	// later, where the compiler allows that.
	Padding int
	// Options are for LLVM.
	Options []string
}

// Program is an executable, with what the compiler printed while making it.
type Program struct {
	Path string
	Log  string
}

// paddingSource is ELF assembly that reserves a given number of bytes in each section.
const paddingSource = `.text
.skip %[1]d
.section .rodata
.skip %[1]d
.data
.skip %[1]d
.bss
.skip %[1]d
.section .note.GNU-stack, "", %%progbits
`

// Link is for clang and GCC. Compile runs the compiler on the unit's source with more arguments,
// and last goes at the end of the command that links.
func (c CCommand) Link(ctx context.Context, execContext ExecContext, unit corpus.Unit, request LinkRequest, compile func(args ...string) (proc.Output, error), last ...string) (Program, error) {
	program, object := Program{Path: filepath.Join(request.Dir, "program")}, request.Object
	if object == "" {
		object = filepath.Join(request.Dir, "unit.o")
		args := []string{"-c", "-o", object, "-gno-split-dwarf"}
		if request.Unoptimized {
			args = append(args, "-O0")
		}
		for _, option := range request.Options {
			args = append(args, "-mllvm", option)
		}
		output, err := compile(args...)
		if err != nil {
			return Program{}, err
		}
		program.Log = string(output.Stderr)
	}
	inputs := []string{"-x", "none", object}
	if request.Padding > 0 {
		padding := filepath.Join(request.Dir, "padding.s")
		if err := os.WriteFile(padding, fmt.Appendf(nil, paddingSource, request.Padding), 0o600); err != nil {
			return Program{}, err
		}
		inputs = append([]string{"-x", "assembler", padding}, inputs...)
	}
	// The object comes before any library that the flags name.
	_, err := execContext.RunDriver(ctx, proc.Command{Dir: unit.WorkDir(),
		Args: slices.Concat(c.Words, inputs, c.Flags(unit), last, []string{"-lm", "-w", "-o", program.Path})})
	return program, err
}
