package main

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/command"
	"github.com/digate/digate/internal/config"
	"github.com/digate/digate/internal/report"
	"github.com/digate/digate/internal/sys/disk"
)

// outputFlags are shared by the commands that end in a verdict.
type outputFlags struct {
	Format     string  `enum:"text,markdown,json,html,csv,sarif,junit,lnt" default:"text" help:"Report format: ${enum}."`
	Output     string  `short:"o" type:"path" placeholder:"FILE" help:"Write the report to a file."`
	All        bool    `help:"List every finding and every metric that moved."`
	Table      *string `enum:"findings,metrics,passes,history" placeholder:"NAME" help:"The table for --format csv: ${enum} (default: findings)."`
	LNTOrder   *uint64 `name:"lnt-order" placeholder:"N" help:"Head's place among LNT's runs, such as its count of commits."`
	LNTMachine string  `name:"lnt-machine" placeholder:"NAME" help:"LNT's machine (default: the configuration's name, or digate)."`
}

var errTableWithoutCSV = errors.New("--table goes with --format csv")

// Validate is called by kong, so that a mistake does not cost two builds.
func (f outputFlags) Validate() error {
	switch {
	case f.Table != nil && f.Format != "csv":
		return errTableWithoutCSV
	case f.Format == "lnt" && f.LNTOrder == nil:
		return errors.New(`--format lnt needs --lnt-order, such as "$(git rev-list --count HEAD)"`)
	case f.Format != "lnt" && (f.LNTOrder != nil || f.LNTMachine != ""):
		return errors.New("--lnt-order and --lnt-machine go with --format lnt")
	}
	return nil
}

var csvTables = map[string]func(gate.Result) [][]string{
	"findings": report.FindingRows, "metrics": report.MetricRows, "passes": report.PassRows, "history": report.TrendRows,
}

// write prints a result and sets the exit status from its verdict.
func (f outputFlags) write(s *session, result gate.Result) error {
	s.conclude(result.Verdict)
	return s.emit(f.Output, func(w io.Writer) error {
		switch f.Format {
		case "json":
			return report.JSON(w, result)
		case "markdown":
			_, err := io.WriteString(w, report.Markdown([]gate.Result{result}, report.MarkdownOptions{}))
			return err
		case "html":
			return report.HTML(w, result)
		case "csv":
			if len(result.Unmet) > 0 {
				// A table has no place for this, and an empty one would look like a pass.
				_ = report.Text(s.stderr, result, report.TextOptions{})
			}
			return report.CSV(w, csvTables[*cmp.Or(f.Table, new("findings"))](result))
		case "sarif":
			return report.SARIF(w, result, report.SARIFOptions{Version: version(), ConfigPath: config.DefaultPath})
		case "junit":
			return report.JUnit(w, result)
		case "lnt":
			return report.LNT(w, result, report.LNTOptions{Catalog: command.Catalog(), Machine: f.LNTMachine, Order: *f.LNTOrder, Time: time.Now()})
		default:
			return report.Text(w, result, report.TextOptions{Color: colorful(w), All: f.All})
		}
	})
}

// emit renders to a file, or to standard output if there is no path.
func (s *session) emit(path string, render func(io.Writer) error) error {
	if path == "" {
		return render(s.stdout)
	}
	var rendered bytes.Buffer
	if err := render(&rendered); err != nil {
		return err
	}
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		// Renaming would replace the link or the device.
		return os.WriteFile(path, rendered.Bytes(), 0o666)
	}
	return disk.WriteFile(path, rendered.Bytes())
}

func colorful(w io.Writer) bool {
	file, isFile := w.(*os.File)
	return isFile && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && term.IsTerminal(int(file.Fd()))
}
