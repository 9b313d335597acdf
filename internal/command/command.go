package command

import (
	"strings"

	"github.com/digate/digate/internal/config"
)

// command is the one that repeats a check at the desk.
func (r *Run) command(options Options) []string {
	request, atDesk := r.request, r.request.Event == nil
	command := Reproduce(r.Engine.Project.Configs.Path)
	add := func(flag, value string) {
		if value != "" {
			command = append(command, flag, value)
		}
	}
	// On a pull request's branch the merge base is found without help.
	if r.Base != nil && (request.BaseRevision != "" || !atDesk && request.Event.Pull == 0) {
		add("--base-rev", r.Base.Commit.ID)
	}
	if atDesk || r.Engine.Project.Configs.Head.Build.CC == "" {
		if len(command) == 2 && !request.Standalone && request.Base.Command != "" && request.Head.Command != "" {
			add("--config", r.Engine.Project.Configs.Path)
		}
		add("--base", request.Base.Command)
		add("--head", request.Head.Command)
	}
	add("--passes", request.Passes)
	add("-p", request.Database)
	add("--level", strings.ReplaceAll(strings.Join(request.Levels, ","), "-", ""))
	add("--target", strings.Join(request.Targets, ","))
	if options.Full {
		command = append(command, "--full")
	}
	if request.Execute {
		command = append(command, "--execute")
	}
	for _, tests := range request.Lit {
		add("--lit", tests)
	}
	command = append(command, request.Files...)
	if len(request.Flags) > 0 {
		command = append(append(command, "--"), request.Flags...)
	}
	return command
}

// Reproduce is the command that checks a branch under a configuration.
func Reproduce(configPath string) []string {
	if configPath == "" || configPath == config.DefaultPath {
		return []string{"digate", "check"}
	}
	return []string{"digate", "check", "--config", configPath}
}
