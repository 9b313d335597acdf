package triage

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/corpus/lit"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/sys/disk"
	"github.com/digate/digate/internal/sys/secret"
	"github.com/digate/digate/internal/textutil/escape"
	"github.com/digate/digate/internal/textutil/phrase"
	"github.com/digate/digate/internal/toolchain"
	"github.com/digate/digate/internal/toolchain/llvm"
)

const largestSource = 64 << 20

// AddSources puts first among each finding's exhibits the lines on which it was
// lost, or else the line that declares it. The units are in order of name.
func AddSources(findings []finding.Finding, units []corpus.Unit) {
	byPath := map[string][]*finding.Finding{}
	for i, f := range findings {
		unit, found := corpus.Find(units, f.Unit)
		if path := f.File; found && path != "" && unit.Lit == nil {
			path = disk.Resolve(unit.Dir, path)
			byPath[path] = append(byPath[path], &findings[i])
		}
	}
	for path, inFile := range byPath {
		// A #line can name any file, and those of /proc claim to be empty.
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 || info.Size() > largestSource {
			continue
		}
		source, _ := os.ReadFile(path)
		lines := slices.Collect(strings.Lines(secret.Redact(string(source))))
		for _, f := range inFile {
			quoteSource(f, lines)
		}
	}
}

func quoteSource(f *finding.Finding, lines []string) {
	const mostLines, longestLine = 6, 160
	title, wanted := "Lost on these lines of ", f.Lines[:min(len(f.Lines), mostLines)]
	if f.Counterexample != nil {
		title = "Wrong on this line of "
	}
	if len(wanted) == 0 {
		title, wanted = "Declared in ", []int{f.Line}
	}
	var quoted strings.Builder
	for _, number := range wanted {
		if number > 0 && number <= len(lines) {
			line := strings.TrimRight(lines[number-1], "\r\n")
			fmt.Fprintf(&quoted, "%5d | %s\n", number, phrase.Shorten(line, longestLine))
		}
	}
	if left := len(f.Lines) - mostLines; left > 0 && quoted.Len() > 0 {
		fmt.Fprintf(&quoted, "  ... and %s\n", phrase.Count(left, "more line"))
	}
	if quoted.Len() > 0 {
		f.Exhibits = slices.Insert(f.Exhibits, 0, finding.Exhibit{Kind: finding.SourceExhibit, Title: title + f.File, Text: quoted.String()})
	}
}

// AddCommands shows how to repeat each of head's failures.
func AddCommands(suspects []*Suspect, head toolchain.Compiler, units []corpus.Unit) {
	for _, s := range suspects {
		if unit, found := corpus.Find(units, s.Unit); found && s.Test.Kind == measure.InFailure && unit.Project == nil {
			command := head.CommandLine(unit)
			// The folder that head was built in is of no use to a reader.
			command[0] = filepath.Base(command[0])
			s.Exhibits = append(s.Exhibits, finding.Exhibit{Kind: finding.OutputExhibit, Title: "With head's compiler", Text: escape.Shell(command) + "\n"})
		}
	}
}

// AddTests points each finding in a lit test at its function there, since debugify's
// files and lines mean nothing to a reader, and adds a command that shows it.
func AddTests(findings []finding.Finding, units []corpus.Unit) {
	var path, text string
	for i := range findings {
		f := &findings[i]
		unit, found := corpus.Find(units, f.Unit)
		if !found || unit.Lit == nil {
			continue
		}
		if unit.Lit.Path != path {
			// The test was read when the corpus was listed.
			path = unit.Lit.Path
			text, _ = lit.Read(path)
		}
		f.File, f.Line, f.Lines = filepath.ToSlash(unit.Source), unit.Lit.Line, nil
		if start := regexp.MustCompile(`(?m)^(?:define .*@"?|name: +)` + regexp.QuoteMeta(f.Symbol) + `\b`).FindStringIndex(text); start != nil && f.Symbol != "" {
			f.Line = 1 + strings.Count(text[:start[0]], "\n")
		}
		f.Exhibits = append(f.Exhibits, finding.Exhibit{Kind: finding.OutputExhibit, Title: "To see it, run with each side's tools",
			Text: llvm.LitCommand(unit) + "\n"})
	}
}
