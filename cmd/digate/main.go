// Command digate is a regression gate for the debug info that a compiler emits.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"reflect"
	"slices"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/ci/actions"
	"github.com/digate/digate/internal/command/project"
	"github.com/digate/digate/internal/sys/proc"
	"github.com/digate/digate/internal/sys/secret"
	"github.com/digate/digate/internal/textutil/escape"
)

// Exit statuses.
const (
	exitPassed    = 0
	exitRegressed = 1
	exitUsage     = 2
	exitNoVerdict = 3
	// exitSkip tells git bisect run that a commit cannot be tested.
	exitSkip = 125
)

// cli is the whole command line. Each command has a file of its own.
type cli struct {
	Jobs    int              `short:"j" placeholder:"N" help:"Programs to run at once (default: one per CPU)."`
	Version kong.VersionFlag `help:"Print the version."`

	Init       initCommand       `cmd:"" help:"Write .digate.yml and a workflow for this repository."`
	Check      checkCommand      `cmd:"" help:"Build base and head, compare their debug info and give a verdict."`
	Audit      auditCommand      `cmd:"" help:"List what one compiler gets wrong today, by cause."`
	Bisect     bisectCommand     `cmd:"" help:"Find the commit at which debug info got worse."`
	Diff       diffCommand       `cmd:"" help:"Compare two objects, binaries, folders, snapshots or CSV files."`
	Explain    explainCommand    `cmd:"" help:"Show the evidence for a finding, or how a function was inlined."`
	Reduce     reduceCommand     `cmd:"" help:"Turn a finding into a small lit test."`
	Instrument instrumentCommand `cmd:"" help:"Print IR or MIR with the debug info that a lit test is given."`
	Passes     passesCommand     `cmd:"" help:"Show what each pass of one compiler loses."`
	Report     reportCommand     `cmd:"" help:"Render a saved result, or judge it again."`
	Measure    measureCommand    `cmd:"" help:"Write a snapshot of one compiler, or of a shard of the corpus."`
	Merge      mergeCommand      `cmd:"" help:"Join the shards of a snapshot."`
	Baseline   baselineCommand   `cmd:"" help:"Record, list, pin and prune stored baselines."`
	Action     actionCommand     `cmd:"" help:"Run as a step of a GitHub workflow."`
	Publish    publishCommand    `cmd:"" help:"Post saved results to their pull request, from a workflow."`
	Stats      statsCommand      `cmd:"" help:"Show the location coverage of one build."`
	Cache      cacheCommand      `cmd:"" help:"Show or clear the cache."`
	Schema     schemaCommand     `cmd:"" help:"Print the configuration's JSON Schema, or the suite definition for LNT."`
	Completion completionCommand `cmd:"" help:"Print the line that gives a shell completion."`

	ReduceTest reduceTestCommand `cmd:"" hidden:""`
}

// Validate is called by kong.
func (c cli) Validate() error { return proc.CheckJobs(c.Jobs) }

// session is what every command's Run method is given.
type session struct {
	ctx            context.Context
	stdout, stderr io.Writer
	jobs           int
	// compilerFlags are the arguments after "--".
	compilerFlags []string
	// status is the exit status when Run returns no error.
	status int
	// noVerdict is the exit status for "could not compare".
	noVerdict int
}

// conclude makes the exit status follow a verdict.
func (s *session) conclude(verdict gate.Verdict) {
	switch verdict {
	case gate.Passed, gate.Warned, gate.Audited:
		s.status = exitPassed
	case gate.Regressed:
		s.status = exitRegressed
	default:
		s.status = s.noVerdict
	}
}

// expectChildren hides the token from the programs that a command starts, and lets
// it stop them and tidy up at a signal. A second signal ends it at once.
func (s *session) expectChildren() {
	if err := secret.Seal(); err != nil {
		fmt.Fprintf(s.stderr, "digate: builds may be able to read this process's token: %v\n", err)
	}
	ctx, stop := signal.NotifyContext(s.ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	s.ctx = ctx
}

func main() { os.Exit(run(context.Background(), os.Args[1:], os.Stdout, os.Stderr)) }

const overview = `A regression gate for debug info. It exits with 0 if head passed, 1 if it regressed, 2 on bad usage and 3 if it could not compare.

Examples:
  digate check --base clang-19 --head clang-22
  digate init
  digate check`

// verbatim keeps a path that is not UTF-8, which kong would alter.
func verbatim(convert func(string) string) kong.MapperFunc {
	return func(ctx *kong.DecodeContext, target reflect.Value) error {
		token, err := ctx.Scan.PopValue("string")
		target.SetString(convert(token.String()))
		return err
	}
}

func newParser(flags *cli, stdout, stderr io.Writer) *kong.Kong {
	return kong.Must(flags, kong.Name("digate"), kong.Writers(stdout, stderr), kong.Description(overview),
		kong.KindMapper(reflect.String, verbatim(func(text string) string { return text })), kong.NamedMapper("path", verbatim(kong.ExpandPath)),
		kong.Vars{"version": "digate " + version()}, kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}))
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	var flags cli
	parser := newParser(&flags, stdout, stderr)
	if answerShell(parser) {
		return exitPassed
	}
	if len(args) == 0 || args[0] == "help" {
		args = slices.Concat(args[min(1, len(args)):], []string{"--help"})
	}
	var compilerFlags []string
	if separator := slices.Index(args, "--"); separator >= 0 {
		args, compilerFlags = args[:separator], args[separator+1:]
	}
	command, err := parser.Parse(args)
	if err != nil {
		fmt.Fprintf(stderr, "digate: %s\nRun \"digate --help\" for usage.\n", escape.PlainLines(err.Error()))
		return exitUsage
	}
	s := &session{ctx: ctx, stdout: stdout, stderr: stderr, jobs: flags.Jobs, compilerFlags: compilerFlags, noVerdict: exitNoVerdict}
	if actions.InWorkflow() {
		log := actions.NewLog(stderr)
		defer log.Close()
		s.stderr = log
	}
	if err := command.Run(s); err != nil {
		fmt.Fprintf(s.stderr, "digate: %s\n", escape.PlainLines(err.Error()))
		if project.IsUsage(err) {
			return exitUsage
		}
		return s.noVerdict
	}
	return s.status
}
