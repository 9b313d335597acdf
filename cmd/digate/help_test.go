package main

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"mvdan.cc/sh/v3/shell"
)

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	var visit func(*kong.Node)
	visit = func(command *kong.Node) {
		_, examples, _ := strings.Cut(command.Help+command.Detail, "Examples:\n")
		if examples == "" && !command.Hidden {
			t.Errorf("%s has no examples", command.FullPath())
		}
		for example := range strings.Lines(examples) {
			line, _, _ := strings.Cut(example, " >")
			line, _, _ = strings.Cut(line, " -- ")
			args, err := shell.Fields(line, nil)
			if err == nil {
				_, err = newParser(new(cli), io.Discard, io.Discard).Parse(args[1:])
			}
			if err != nil || !strings.Contains(line, command.FullPath()) {
				t.Errorf("%s: %s: %v", command.FullPath(), example, err)
			}
		}
		for _, child := range command.Children {
			visit(child)
		}
	}
	visit(newParser(new(cli), io.Discard, io.Discard).Model.Node)
}

func TestCompletions(t *testing.T) {
	for line, want := range map[string][]string{
		"digate re":                  {"reduce", "report"},
		"digate baseline p":          {"pin", "prune"},
		"digate check --base-":       {"--base-rev", "--base-snapshot"},
		"digate report a --format j": {"json", "junit"},
	} {
		t.Setenv("COMP_LINE", line)
		var output strings.Builder
		status := run(t.Context(), nil, &output, &output)
		if got := slices.Sorted(strings.FieldsSeq(output.String())); status != exitPassed || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
