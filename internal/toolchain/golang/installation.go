package golang

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/digate/digate/internal/sys/proc"
	"github.com/digate/digate/internal/toolchain"
)

// installation is a toolchain with its settings.
type installation struct {
	identity toolchain.Identity
	digest   string
	usesC    bool
	// flags is GOFLAGS.
	flags string
	// buildCache is for these very tools. The go command knows a released
	// compiler by its version alone, and would give a changed one the results of
	// the original.
	buildCache string
}

// places are the settings that say only where things are kept.
var places = []string{"GOROOT", "GOTOOLDIR", "GOCACHE", "GOGCCFLAGS", "GOMOD", "GOTMPDIR"}

func (g *Go) installation(ctx context.Context) (installation, error) {
	return g.installations.Do("", func() (installation, error) {
		output, err := g.execContext.Runner.Run(ctx, proc.Command{Args: slices.Concat(g.program, []string{"env", "-json"}), Env: environment()})
		if err != nil {
			return installation{}, err
		}
		var settings map[string]string
		if err := json.Unmarshal(output.Stdout, &settings); err != nil || settings["GOVERSION"] == "" {
			return installation{}, errors.Join(err, fmt.Errorf("%s is no go command", g.program[0]))
		}
		words := slices.Concat(g.program, strings.Fields(settings["GOFLAGS"]), []string{toolchain.DigestEnvironment()})
		for _, name := range slices.Sorted(maps.Keys(settings)) {
			if !slices.Contains(places, name) {
				words = append(words, name+" "+settings[name])
			}
		}
		for _, pattern := range []string{
			filepath.Join(settings["GOTOOLDIR"], "*"), filepath.Join(settings["GOROOT"], "bin", "go*"),
			// Assembly includes these from other packages.
			filepath.Join(settings["GOROOT"], "pkg", "include", "*"), filepath.Join(settings["GOROOT"], "src", "runtime", "cgo", "*.h"),
		} {
			files, _ := filepath.Glob(pattern)
			words = append(words, files...)
		}
		digest, err := g.execContext.DigestWords("", words)
		version, _, _ := strings.Cut(strings.TrimPrefix(settings["GOVERSION"], "devel "), " ")
		return installation{
			identity: toolchain.Identity{Version: "go " + strings.TrimPrefix(version, "go"), Target: settings["GOOS"] + "/" + settings["GOARCH"]},
			digest:   digest, flags: settings["GOFLAGS"], usesC: settings["CGO_ENABLED"] == "1", buildCache: g.execContext.Scratch.Named("go-" + digest),
		}, err
	})
}
