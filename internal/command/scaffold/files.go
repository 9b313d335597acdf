package scaffold

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/digate/digate/examples"
	"github.com/digate/digate/internal/config"
	"github.com/digate/digate/internal/textutil/escape"
)

// UnknownAction stands where the examples name digate's own repository.
const UnknownAction = "OWNER/digate"

const (
	schemaPath   = ".digate.schema.json"
	workflowPath = ".github/workflows/digate.yml"
	publishPath  = ".github/workflows/digate-publish.yml"
)

// Options are the user's choices.
type Options struct {
	// Action is the repository that holds digate, as OWNER/NAME.
	Action string
	// Forks asks for the workflows that serve pull requests from forks.
	Forks bool
}

// File is a file to write, with its path from the repository's root.
type File struct {
	Path, Text string
}

const closingAdvice = `# A traced loss fails with no more than the above. To limit the totals as well:
# thresholds:
#   - {metric: coverage.percent, max-drop: 0.5}
`

// Files are the configuration, its schema and the workflows for a repository.
func (r Repository) Files(options Options) []File {
	settings := strings.ReplaceAll(example(string(r.Kind)+".digate.yml"), " Plugin.cpp ",
		" "+escape.Shell([]string{cmp.Or(r.PluginSource, "Plugin.cpp")})+" ")
	// Totals say little of lit tests, and mean something else for each change.
	if r.Kind != LLVM {
		settings += closingAdvice
	}
	files := []File{
		{config.DefaultPath, "# yaml-language-server: $schema=" + schemaPath + "\n" + settings},
		{schemaPath, string(config.JSONSchema())},
	}
	checker := "simple.yml"
	if r.Kind == LLVM {
		checker = "llvm.yml"
	} else if options.Forks {
		checker = "fork-safe.yml"
	}
	files = append(files, File{workflowPath, r.workflow(checker, options)})
	if checker != "simple.yml" {
		files = append(files, File{publishPath, r.workflow("fork-safe-publish.yml", options)})
	}
	return files
}

func example(name string) string {
	// The names are this package's own, and its tests read them all.
	text, _ := examples.Files.ReadFile(name)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// runnerSetup has, for each compiler that the container cannot build, the steps
// that let the runner build it.
var runnerSetup = map[Kind]string{
	GCC:   "      - run: sudo apt-get update && sudo apt-get install -y flex libgmp-dev libmpc-dev libmpfr-dev\n",
	Go:    "      - uses: actions/setup-go@v6\n        with:\n          go-version: stable\n          cache: false\n",
	Rustc: "",
}

func (r Repository) workflow(name string, options Options) string {
	const container = "      - uses: " + UnknownAction + "@"
	text := regexp.MustCompile(`(?m)^# Save as .*\n`).ReplaceAllString(example(name), "")
	if setup, onRunner := runnerSetup[r.Kind]; onRunner {
		text = strings.ReplaceAll(text, container, setup+strings.Replace(container, "@", "/host@", 1))
	}
	if r.Kind == LLVM {
		text = strings.Replace(text, "if: github.event.workflow_run", "if: github.repository_owner == 'llvm' && github.event.workflow_run", 1)
	}
	if r.Kind == Rustc {
		const checkout = "          persist-credentials: false\n"
		text = strings.ReplaceAll(text, checkout, checkout+"          # Under Actions, x.py reads HEAD^1.\n          fetch-depth: 2\n")
	}
	return strings.NewReplacer(UnknownAction, options.Action, "[main", "["+strconv.Quote(r.MainBranch),
		"llvm.digate.yml as its ", "", "fork-safe-publish.yml", path.Base(publishPath)).Replace(text)
}

// Create writes a file unless something is at its path already.
func (r Repository) Create(file File) (created bool, err error) {
	// A Root does not follow a link out of the repository.
	root, err := os.OpenRoot(r.Root)
	if err != nil {
		return false, err
	}
	defer root.Close()
	if err := root.MkdirAll(path.Dir(file.Path), 0o777); err != nil {
		return false, err
	}
	out, err := root.OpenFile(file.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	_, err = out.WriteString(file.Text)
	if err = errors.Join(err, out.Close()); err != nil {
		// Half a file would be kept by the next run.
		_ = root.Remove(file.Path)
	}
	return err == nil, err
}
