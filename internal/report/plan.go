package report

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/digate/digate/internal/command"
	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/measure/runner"
	"github.com/digate/digate/internal/sys/git"
	"github.com/digate/digate/internal/textutil/escape"
	"github.com/digate/digate/internal/textutil/phrase"
	"github.com/digate/digate/snapshot"
)

// Plan prints a dry run.
func Plan(w io.Writer, plan command.Plan, allUnits bool) {
	var lines []string
	for _, s := range plan.Sides {
		lines = append(lines, plannedSide(s)...)
	}
	lines = append(lines, plan.Notes...)
	if plan.CorpusFault != nil {
		lines = append(lines, "", fmt.Sprintf("The corpus cannot be listed, unless the build of head mends this: %v", plan.CorpusFault))
	} else if len(plan.Units) > 0 {
		lines = append(lines, plannedCorpus(plan.Units, allUnits)...)
	}
	for _, trial := range plan.Trials {
		lines = append(append(lines, ""), trialLines(trial)...)
	}
	for _, line := range lines {
		fmt.Fprintln(w, escape.Line(line))
	}
}

func plannedSide(s *runner.Side) []string {
	title := string(s.Role) + ": "
	switch {
	case s.Stored != "":
		return []string{title + "the snapshot that was given"}
	case s.Command != "":
		return []string{title + s.Command}
	case s.Role == runner.Head:
		title += "the work tree"
	default:
		title += git.Short(s.Commit.ID) + " " + phrase.Shorten(s.Commit.Subject, 60) + ", checked out in the cache unless a stored baseline serves"
	}
	lines := []string{title}
	for line := range strings.Lines(strings.TrimSpace(s.Recipe.Script)) {
		lines = append(lines, "  build     "+strings.TrimRight(line, "\n"))
	}
	return append(lines, "  compiler  "+s.Recipe.Compiler)
}

func plannedCorpus(units []corpus.Unit, all bool) []string {
	const screenful = 10
	shown := units
	if !all {
		shown = units[:min(len(units), screenful)]
	}
	rows := [][]string{{"", "file", "flags"}}
	for _, unit := range shown {
		how := strings.Join(unit.Flags, " ") + " " + unit.Passes
		if unit.Project != nil {
			how += "built by: " + unit.Project.Script
		}
		rows = append(rows, []string{"", unit.Name, phrase.Shorten(strings.TrimSpace(how), 100)})
	}
	lines := append([]string{"", "Both compile " + phrase.Count(len(units), "file") + ":"}, Columns(rows)[1:]...)
	if left := len(units) - len(shown); left > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more (see --all)", left))
	}
	return lines
}

func trialLines(trial command.Trial) []string {
	role, identity := trial.Side.Role, trial.Identity
	switch {
	case trial.Fault != nil && identity.Version == "":
		return []string{fmt.Sprintf("What %s can measure is known once it is built.", role)}
	case trial.Fault != nil:
		return []string{fmt.Sprintf("What %s can measure is known once it is built; as it stands, it fails: %v", role, trial.Fault)}
	case trial.Record.Name == "":
		return []string{fmt.Sprintf("%s is %s. It was not tried, since that would build a project.", role, identity.Version)}
	}
	rows := [][]string{{"", "measurement", "status"}}
	for _, name := range slices.Sorted(maps.Keys(trial.Record.Measurements)) {
		status := "yes"
		if m := trial.Record.Measurements[name]; m.Status != snapshot.Measured {
			status = string(m.Status) + ": " + phrase.Shorten(m.Reason, 200)
		}
		rows = append(rows, []string{"", name, status})
	}
	return append([]string{fmt.Sprintf("Measurements of %s (%s, %s), tried on %s:", role, identity.Version, identity.Target, trial.Record.Name)}, Columns(rows)[1:]...)
}
