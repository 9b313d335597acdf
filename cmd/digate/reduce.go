package main

import (
	"fmt"
	"io"
	"time"

	"github.com/digate/digate/internal/command"
	"github.com/digate/digate/internal/command/project"
	"github.com/digate/digate/internal/textutil/escape"
	"github.com/digate/digate/internal/triage/reduce"
)

type reduceCommand struct {
	sidesFlags
	focusFlags
	For    time.Duration `default:"5m" placeholder:"TIME" help:"Stop after this long, with the smallest test so far."`
	Output string        `short:"o" type:"path" placeholder:"FILE" help:"Write the test to a file."`
}

func (reduceCommand) Help() string {
	return `Reduces the worst finding that the flags select.

Examples:
  digate reduce --variable cursor -o llvm/test/Transforms/LICM/cursor.ll
  digate reduce --base clang-22 --head clang-19 a.c
  digate reduce --compiler opt-22 --lit llvm/test/Transforms/Reassociate --rule wrong-value`
}

func (c *reduceCommand) Run(s *session) error {
	if c.For <= 0 {
		return project.Usagef("--for must be longer than zero")
	}
	return c.withEvidence(s, func(_ *command.Run, find command.Finder) error {
		test, err := find.Reproducer(s.ctx, c.selects, c.For)
		if err != nil {
			return err
		}
		fmt.Fprintf(s.stderr, "digate: %s\n", escape.Plain(test.Title))
		return s.emit(c.Output, func(w io.Writer) error {
			_, err := io.WriteString(w, test.Text)
			return err
		})
	})
}

// reduceTestCommand is llvm-reduce's test of whether a candidate is interesting.
type reduceTestCommand struct {
	Trial     string `arg:""`
	Candidate string `arg:""`
}

func (c *reduceTestCommand) Run(s *session) error {
	interesting, err := reduce.Interesting(s.ctx, c.Trial, c.Candidate)
	if !interesting {
		s.status = 1
	}
	return err
}
