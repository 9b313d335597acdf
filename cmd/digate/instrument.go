package main

import (
	"io"
	"os"
	"path/filepath"

	"github.com/digate/digate/internal/command/project"
	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/llvmir/instrument"
)

type instrumentCommand struct {
	File string `arg:"" optional:"" help:"IR or MIR as text (default: standard input)."`
}

func (instrumentCommand) Help() string {
	return `Functions that have debug info keep it. The output is for opt or llc.

Examples:
  digate instrument test.ll`
}

func (c *instrumentCommand) Run(s *session) error {
	var text []byte
	var err error
	fileName := "<stdin>"
	if c.File == "" {
		text, err = io.ReadAll(os.Stdin)
	} else {
		fileName = filepath.Base(c.File)
		text, err = os.ReadFile(c.File)
	}
	if err != nil {
		return project.UsageError{Err: err}
	}
	// Without LLVMMajor the result has intrinsic calls, which every version of LLVM reads.
	result, err := instrument.AddDebugInfo(string(text), instrument.Options{FileName: fileName, IsMIR: llvmir.IsMIR(text)})
	if err != nil {
		return project.Usagef("%s: %w", fileName, err)
	}
	_, err = io.WriteString(s.stdout, result.Text)
	return err
}
