package lit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/digate/digate/internal/textutil/escape"
)

// FormatInput returns a shell command that prints content. It is shown to the user, and never executed.
func FormatInput(content Content, paths Paths) string {
	switch content := content.(type) {
	case WholeTest:
		return escape.Shell([]string{"cat", paths.Test})
	case Part:
		return escape.Shell([]string{"split-file", paths.Test, "parts"}) + " && " + escape.Shell([]string{"cat", "parts/" + content.Name})
	case File:
		return escape.Shell([]string{"cat", paths.Expand(content.Path)})
	case Literal:
		return escape.Shell([]string{"printf", "%s", paths.Expand(content.Text)})
	case Concatenation:
		commands := make([]string, len(content))
		for i, element := range content {
			commands[i] = FormatInput(element, paths)
		}
		return "(" + strings.Join(commands, "; ") + ")"
	case Filtered:
		args := make([]string, len(content.Args))
		for i, arg := range content.Args {
			args[i] = paths.Expand(arg)
		}
		return FormatInput(content.Input, paths) + " | " + escape.Shell(args)
	case ToolOutput:
		return FormatFiles(content.Command, paths) + FormatInput(content.Input, paths) + " | " + FormatCommand(content.Command, paths, IsMIR(content.Input, paths))
	}
	return "false"
}

// FormatFiles returns the shell commands that create the files of command, each followed by "&&".
func FormatFiles(command Command, paths Paths) string {
	var text strings.Builder
	for _, file := range command.Files {
		target := escape.Shell([]string{paths.Expand(file.Path)})
		fmt.Fprintf(&text, "%s | install -D /dev/stdin %s && ", FormatInput(file.Content, paths), target)
	}
	return text.String()
}

// FormatCommand returns command as a stage of a shell pipeline.
func FormatCommand(command Command, paths Paths, inputIsMIR bool) string {
	words := append([]string{command.Tool}, command.ExpandArgs(paths)...)
	if command.Tool == "opt" {
		words = append(words, "-S")
	} else if inputIsMIR && !slices.Contains(words, "-x=mir") {
		words = append(words, "-x=mir")
	}
	return escape.Shell(words)
}

// IsMIR reports whether content is machine IR, by its file name or by the tool that writes it.
func IsMIR(content Content, paths Paths) bool {
	switch content := content.(type) {
	case WholeTest:
		return strings.HasSuffix(paths.Test, ".mir")
	case Part:
		return strings.HasSuffix(content.Name, ".mir")
	case File:
		return strings.HasSuffix(content.Path, ".mir")
	case ToolOutput:
		return content.Command.Tool == "llc"
	}
	return slices.ContainsFunc(content.operands(), func(operand Content) bool { return IsMIR(operand, paths) })
}
