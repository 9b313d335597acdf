// Package actions speaks the protocol of the GitHub Actions runner: inputs,
// outputs, the step summary, workflow commands and the event's payload.
package actions

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
)

// MaxSummaryBytes is the size above which the runner drops a step's summary.
const MaxSummaryBytes = 1 << 20

// InWorkflow reports whether a runner reads what this process prints.
func InWorkflow() bool { return os.Getenv("GITHUB_ACTIONS") == "true" }

// Input is the value of one of the action's inputs; empty if it was not given.
func Input(name string) string {
	return strings.TrimSpace(os.Getenv("INPUT_" + strings.ToUpper(strings.ReplaceAll(name, " ", "_"))))
}

// ListInput is an input with one item on each line.
func ListInput(name string) []string {
	var items []string
	for line := range strings.Lines(Input(name)) {
		if line = strings.TrimSpace(line); line != "" {
			items = append(items, line)
		}
	}
	return items
}

// BoolInput accepts the spellings that GitHub's own toolkit does.
func BoolInput(name string, absent bool) (bool, error) {
	switch value := Input(name); value {
	case "":
		return absent, nil
	case "true", "True", "TRUE":
		return true, nil
	case "false", "False", "FALSE":
		return false, nil
	default:
		return absent, fmt.Errorf("the input %s is %q; it takes true or false", name, value)
	}
}

// SetOutput gives later steps a value.
func SetOutput(name, value string) error {
	return appendTo("GITHUB_OUTPUT", fmt.Sprintf("%s<<%s\n%s\n%[2]s\n", name, rand.Text(), value))
}

// AddSummary adds Markdown to the run's page.
func AddSummary(markdown string) error { return appendTo("GITHUB_STEP_SUMMARY", markdown) }

func appendTo(variable, text string) error {
	path := os.Getenv(variable)
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
