package main

import (
	"fmt"
	"os"

	"github.com/alecthomas/kong"
	"github.com/posener/complete"
	"github.com/willabides/kongplete"
)

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"The shell: ${enum}."`
}

func (completionCommand) Help() string {
	return `Examples:
  digate completion bash >> ~/.bashrc
  digate completion zsh >> ~/.zshrc
  digate completion fish > ~/.config/fish/completions/digate.fish`
}

// Each script has the shell run digate with the line so far in COMP_LINE, and
// complete file names itself.
const (
	bashCompletion = "complete -o default -C digate digate"
	zshCompletion  = "(( $+functions[compdef] )) || { autoload -U compinit && compinit }\nautoload -U bashcompinit && bashcompinit\n" + bashCompletion
	fishCompletion = "complete -c digate -a '(COMP_LINE=(commandline -cp) digate)'"
)

func (c *completionCommand) Run(s *session) error {
	_, err := fmt.Fprintln(s.stdout, map[string]string{"bash": bashCompletion, "zsh": zshCompletion, "fish": fishCompletion}[c.Shell])
	return err
}

// answerShell prints completions and reports true, if a shell is asking for them.
func answerShell(parser *kong.Kong) bool {
	if os.Getenv("COMP_LINE") == "" {
		return false
	}
	command, err := kongplete.Command(parser)
	completer := complete.New(parser.Model.Name, command)
	completer.Out = parser.Stdout
	return err == nil && completer.Complete()
}
