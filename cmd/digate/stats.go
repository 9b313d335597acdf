package main

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"runtime/debug"

	"github.com/digate/digate/internal/command/project"
	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/debuginfo/stats/llvmstats"
	"github.com/digate/digate/internal/debuginfo/stats/locstats"
	"github.com/digate/digate/internal/report"
	"github.com/digate/digate/internal/report/statsview"
)

type statsCommand struct {
	Files         []string `arg:"" name:"file" help:"Objects, programs, libraries, archives or dSYM bundles."`
	Format        string   `enum:"text,json,csv,llvm" default:"text" help:"text, json, csv, or llvm for the JSON of llvm-dwarfdump --statistics."`
	Table         *string  `enum:"metrics,buckets,functions,variables" placeholder:"NAME" help:"The table for --format csv: ${enum} (default: metrics)."`
	Only          string   `enum:"all,params,locals" default:"all" help:"Which variables to show: all, params or locals."`
	NoEntryValues bool     `help:"Count a location that needs an entry value as missing."`
	Top           uint16   `default:"5" placeholder:"N" help:"How many of the worst functions and variables to list."`
	Match         string   `placeholder:"REGEXP" help:"List only the functions and variables with such a name."`
}

// collectSeldom is for reading debug info, where little of what is allocated is
// garbage. It returns the function that undoes it.
func collectSeldom() func() {
	previous := debug.SetGCPercent(400)
	return func() { debug.SetGCPercent(previous) }
}

func (statsCommand) Help() string {
	return `Examples:
  digate stats libfoo.so
  digate stats --only params --top 20 a.o
  digate stats --format llvm a.o`
}

func (c *statsCommand) Run(s *session) error {
	selection := locstats.Selection{NoParams: c.Only == "locals", NoLocals: c.Only == "params", NoEntryValues: c.NoEntryValues, Top: int(c.Top)}
	if c.Format == "llvm" && (c.Only != "all" || c.NoEntryValues || c.Match != "") {
		return project.Usagef("--format llvm always prints every key, and takes no --only, --no-entry-values or --match")
	}
	if c.Table != nil && c.Format != "csv" {
		return project.UsageError{Err: errTableWithoutCSV}
	}
	if c.Match != "" {
		var err error
		if selection.Match, err = regexp.Compile(c.Match); err != nil {
			return project.Usagef("--match: %w", err)
		}
	}
	defer collectSeldom()()
	var files []statsview.File
	for _, path := range c.Files {
		in, err := objfile.Open(path)
		if err != nil {
			return err
		}
		file := statsview.File{Path: path, Selection: selection}
		if c.Format == "llvm" {
			err = llvmstats.Write(s.stdout, in)
		} else {
			file.Report, err = locstats.Survey(in, selection)
		}
		if err := errors.Join(err, in.Close()); err != nil {
			return err
		}
		if files = append(files, file); c.Format == "text" {
			if len(files) > 1 {
				fmt.Fprintln(s.stdout)
			}
			if err := statsview.Text(s.stdout, file, colorful(s.stdout)); err != nil {
				return err
			}
		}
	}
	switch c.Format {
	case "json":
		return statsview.JSON(s.stdout, files)
	case "csv":
		return report.CSV(s.stdout, statsview.Rows(files, *cmp.Or(c.Table, new("metrics"))))
	}
	return nil
}
