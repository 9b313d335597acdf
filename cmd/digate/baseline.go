package main

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/digate/digate/baseline"
	"github.com/digate/digate/internal/command"
	"github.com/digate/digate/internal/command/history"
	"github.com/digate/digate/internal/command/project"
	"github.com/digate/digate/internal/measure/runner"
	"github.com/digate/digate/internal/report"
	"github.com/digate/digate/internal/sys/git"
	"github.com/digate/digate/internal/textutil/escape"
)

type baselineCommand struct {
	configFlag
	storeFlags

	Record  recordCommand  `cmd:"" help:"Measure a commit, or backfill a range, and store the results."`
	List    listCommand    `cmd:"" help:"List the stored series and the pins."`
	History historyCommand `cmd:"" help:"Show metrics commit by commit."`
	Pin     pinCommand     `cmd:"" help:"Pin a recorded commit, to measure drift from."`
	Unpin   unpinCommand   `cmd:"" help:"Remove a pin."`
	Prune   pruneCommand   `cmd:"" help:"Delete old snapshots, and perhaps old metrics."`
}

func (baselineCommand) Help() string {
	return `Examples:
  digate baseline record
  digate baseline history --shared`
}

func (b *baselineCommand) request() command.Request {
	return command.Request{Request: project.Request{Config: b.Config, StoreOnly: true}, Store: b.choice()}
}

func (b *baselineCommand) inStore(s *session, use func(*command.Run, *baseline.Store) error) error {
	return s.inProject(b.request(), func(run *command.Run) error {
		store, err := run.History.Store(s.ctx)
		if err != nil {
			return err
		}
		err = use(run, store)
		for _, fault := range store.Unreadable() {
			fmt.Fprintf(s.stderr, "digate: a record was passed over: %s\n", escape.Plain(fault.Error()))
		}
		return err
	})
}

type recordCommand struct {
	Revisions string   `arg:"" optional:"" default:"HEAD" help:"A revision, or a range such as v1.0..main (default: HEAD)."`
	Stride    uint16   `default:"1" placeholder:"N" help:"Of a range, measure only every Nth commit, counting back from the last."`
	Again     bool     `help:"Also measure commits that have a record."`
	Compiler  string   `placeholder:"CMD" help:"That commit's compiler, in place of building it."`
	Snapshot  []string `placeholder:"FILE" sep:"none" help:"That commit's snapshot, or each of its shards, in place of measuring it."`
}

func (recordCommand) Help() string {
	return `Examples:
  digate baseline record
  digate baseline record v1.0..main --stride 20`
}

func (c *recordCommand) Run(s *session, b *baselineCommand) error {
	request := b.request()
	request.StoreOnly = false
	return s.inProject(request, func(run *command.Run) error {
		commits, err := run.Engine.Project.Commits(s.ctx, c.Revisions)
		if err != nil {
			return err
		}
		var chosen []git.Commit
		for i, commit := range commits {
			if (len(commits)-1-i)%int(max(1, c.Stride)) == 0 {
				chosen = append(chosen, commit)
			}
		}
		return run.History.Backfill(s.ctx, chosen, runner.Side{Command: c.Compiler, Snapshots: c.Snapshot}, c.Again, func(commit git.Commit, err error) {
			if err != nil && !errors.Is(err, history.ErrRecorded) {
				s.status = exitNoVerdict
			}
			fmt.Fprintf(s.stdout, "%s %s\n", git.Short(commit.ID), escape.Plain(cmp.Or(err, errors.New("recorded")).Error()))
		})
	})
}

type styleFlag struct {
	Format report.TableStyle `enum:"text,csv" default:"text" help:"Table format: ${enum}."`
}

type listCommand struct{ styleFlag }

func (listCommand) Help() string {
	return `Examples:
  digate baseline list --shared`
}

func (c *listCommand) Run(s *session, b *baselineCommand) error {
	return b.inStore(s, func(_ *command.Run, store *baseline.Store) error {
		newest, err := store.Newest(s.ctx)
		if err != nil {
			return err
		}
		return report.Listing(s.stdout, c.Format, store, newest)
	})
}

type historyCommand struct {
	Revisions string            `arg:"" optional:"" default:"HEAD" help:"A range, or the revision at which the history ends (default: HEAD)."`
	Limit     int               `short:"n" default:"30" help:"How many recorded commits to show."`
	Metric    []string          `short:"m" placeholder:"GLOB" sep:"none" help:"Metrics to show (default: the headline ones)."`
	Format    report.TableStyle `enum:"text,csv,html" default:"text" help:"Format: ${enum}, which draws the trend."`
}

func (historyCommand) Help() string {
	return `Examples:
  digate baseline history -m 'coverage.*percent'
  digate baseline history v1.0..main -m '*' --format csv`
}

func (c *historyCommand) Run(s *session, b *baselineCommand) error {
	return b.inStore(s, func(run *command.Run, store *baseline.Store) error {
		records, err := run.History.Records(s.ctx, c.Revisions, c.Limit)
		if err != nil {
			return err
		}
		if len(records) == 0 && c.Format == report.TextTable {
			_, err := fmt.Fprintf(s.stdout, "No commit of %s has a record in %s.\n", c.Revisions, store.Location)
			return err
		}
		if c.Format == "html" {
			return report.HistoryPage(s.stdout, records, run.Engine.Project.Policy(), c.Metric)
		}
		return report.History(s.stdout, c.Format, records, run.Engine.Project.Policy(), c.Metric)
	})
}

type pinFlag struct {
	Name string `placeholder:"NAME" help:"The pin's name (default: baseline.pinned, which defaults to release)."`
}

func (f pinFlag) name(run *command.Run) string {
	return cmp.Or(f.Name, string(run.Engine.Project.Configs.Head.Baseline.Pinned))
}

type pinCommand struct {
	Revision string `arg:"" optional:"" default:"HEAD" help:"The commit (default: HEAD)."`
	pinFlag
}

func (pinCommand) Help() string {
	return `Examples:
  digate baseline pin v1.0`
}

func (c *pinCommand) Run(s *session, b *baselineCommand) error {
	return b.inStore(s, func(run *command.Run, store *baseline.Store) error {
		commits, err := run.Engine.Project.Commits(s.ctx, c.Revision)
		if err == nil && len(commits) > 1 {
			err = project.Usagef("a pin names one commit")
		}
		if err == nil {
			err = store.Pin(s.ctx, c.name(run), commits[0].ID)
		}
		if err == nil {
			fmt.Fprintf(s.stdout, "Pinned %s as %s.\n", git.Short(commits[0].ID), c.name(run))
		}
		return err
	})
}

type unpinCommand struct{ pinFlag }

func (unpinCommand) Help() string {
	return `Examples:
  digate baseline unpin --name release`
}

func (c *unpinCommand) Run(s *session, b *baselineCommand) error {
	return b.inStore(s, func(run *command.Run, store *baseline.Store) error { return store.Unpin(s.ctx, c.name(run)) })
}

type pruneCommand struct {
	Keep   *uint16   `placeholder:"N" help:"Snapshots to keep in each series (default: baseline.keep, in this configuration's series alone)."`
	Before time.Time `placeholder:"YYYY-MM-DD" format:"2006-01-02" help:"Also delete the metrics of commits before this day."`
}

func (pruneCommand) Help() string {
	return `Examples:
  digate baseline prune --keep 10 --before 2026-01-01`
}

func (c *pruneCommand) Run(s *session, b *baselineCommand) error {
	return b.inStore(s, func(run *command.Run, store *baseline.Store) error {
		retention := baseline.Retention{Keep: run.Engine.Project.Configs.Head.Baseline.Keep, Since: c.Before}
		var err error
		if retention.Series, err = store.SeriesNamed(s.ctx, string(run.Engine.Project.Configs.Head.Name)); err != nil {
			return err
		}
		if c.Keep != nil {
			retention.Keep, retention.Series = int(*c.Keep), store.Series()
		}
		deleted, err := store.Prune(s.ctx, retention)
		if err == nil {
			fmt.Fprintf(s.stdout, "Deleted %d files from %s.\n", deleted, store.Location)
		}
		return err
	})
}
