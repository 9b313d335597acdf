package githubtest

import "strings"

// Commands are the lines of a step's log that the runner would obey, and one
// more if the log ends while the runner is still told to ignore them.
func Commands(log string) []string {
	var commands []string
	resume := ""
	for line := range strings.FieldsFuncSeq(log, func(r rune) bool { return r == '\n' || r == '\r' }) {
		token, stops := strings.CutPrefix(line, "::stop-commands::")
		switch {
		case line == resume:
			resume = ""
		case resume != "":
		case stops:
			resume = "::" + token + "::"
		case strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##["):
			commands = append(commands, line)
		}
	}
	if resume != "" {
		commands = append(commands, "commands were never resumed")
	}
	return commands
}
