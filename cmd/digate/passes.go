package main

import (
	"io"

	"github.com/digate/digate/internal/command"
	"github.com/digate/digate/internal/measure/passloss"
	"github.com/digate/digate/internal/report"
	"github.com/digate/digate/internal/textutil/escape"
)

type passesCommand struct {
	Compiler string   `required:"" placeholder:"CMD" help:"The compiler, with any flags of its own."`
	Passes   string   `placeholder:"PIPELINE" help:"The opt pipeline for .ll and .bc files."`
	Machine  bool     `default:"true" negatable:"" help:"Measure machine passes, which take as long as all the others."`
	Format   string   `enum:"text,csv,json" default:"text" help:"Table format: ${enum}."`
	Output   string   `short:"o" type:"path" placeholder:"FILE" help:"Write the table to a file."`
	All      bool     `help:"List passes that lost nothing, and every site."`
	Files    []string `arg:"" name:"file" help:"Source or IR files, then -- and the flags to compile them with."`
}

func (passesCommand) Help() string {
	return `Examples:
  digate passes --compiler clang-19 a.c -- -O3
  digate passes --compiler clang-19 --passes 'function(gvn)' --format csv a.ll`
}

func (c *passesCommand) Run(s *session) error {
	var table *passloss.Table
	err := corpusFlags{Files: c.Files, Passes: c.Passes}.withCompiler(s, c.Compiler, "", func(run *command.Run) (err error) {
		table, err = run.PassLoss(s.ctx, c.Machine)
		return err
	})
	if err != nil {
		return err
	}
	return s.emit(c.Output, func(w io.Writer) error {
		switch c.Format {
		case "csv":
			return table.WriteCSV(w)
		case "json":
			return escape.JSON(w, table, "")
		default:
			return report.Passes(w, table, report.TextOptions{Color: colorful(w), All: c.All})
		}
	})
}
