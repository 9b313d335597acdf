// Package git runs git on a repository.
package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/digate/digate/internal/sys/proc"
	"github.com/digate/digate/internal/sys/secret"
)

// Credential is a token and the only server that may see it.
type Credential struct {
	Server string
	Token  string
}

// Access is what a repository may do beyond reading itself.
type Access struct {
	Credential Credential
	// Disposable marks a CI job's checkout: it may belong to another user, and
	// history that it lacks may be fetched into it.
	Disposable bool
}

// Repo is a repository.
type Repo struct {
	// Dir is the work tree's root, or the folder of a bare repository.
	Dir    string
	access Access
	// options come before each subcommand.
	options []string
	// origin overrides the remote's URL, which can hold a password and so is
	// never written down.
	origin string
	runner *proc.Runner
}

func newRepo(dir string, access Access, options ...string) *Repo {
	// Hooks would see the token, and background upkeep would outlive the run.
	options = append(options, "--no-optional-locks", "-c", "core.hooksPath="+os.DevNull, "-c", "core.fsmonitor=false",
		"-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "log.showSignature=false")
	if access.Disposable {
		options = append(options, "-c", "safe.directory=*")
	}
	runner := proc.NewRunner(1)
	runner.Limits.Timeout, runner.Limits.MaxMemory = time.Hour, proc.Unlimited
	runner.NoTerminal = true
	return &Repo{Dir: dir, access: access, options: options, runner: runner}
}

// ErrNoRepository means that a folder is not in a work tree.
var ErrNoRepository = errors.New("not in a git repository")

// Open finds the work tree that holds dir.
func Open(ctx context.Context, dir string, access Access) (*Repo, error) {
	root, err := newRepo(dir, access).Run(ctx, "rev-parse", "--show-toplevel")
	if err != nil && strings.Contains(err.Error(), "not a git repository") {
		return nil, fmt.Errorf("%s is %w", dir, ErrNoRepository)
	} else if err != nil {
		return nil, err
	}
	return newRepo(filepath.Clean(root), access), nil
}

// Outside runs git in a folder that is in no repository.
func Outside(dir string) *Repo { return newRepo(dir, Access{}) }

// InitBare makes an empty repository in dir whose origin is url.
func InitBare(ctx context.Context, dir, url string, credential Credential) (*Repo, error) {
	repo := newRepo(dir, Access{Credential: credential}, "--git-dir="+dir)
	repo.origin = url
	_, err := repo.Run(ctx, "init", "--quiet", "--bare", "--template=")
	return repo, err
}

// Call is one run of git.
type Call struct {
	Args  []string
	Stdin []byte
	Env   []string
	// Remote gives git the credential.
	Remote bool
}

// Run returns the trimmed output of a local command.
func (r *Repo) Run(ctx context.Context, args ...string) (string, error) {
	output, err := r.Call(ctx, Call{Args: args})
	return strings.TrimSuffix(string(output), "\n"), err
}

// Call returns what git printed.
func (r *Repo) Call(ctx context.Context, call Call) ([]byte, error) {
	var settings [][2]string
	if r.origin != "" {
		settings = append(settings, [2]string{"remote.origin.url", r.origin})
	}
	if credential := r.access.Credential; call.Remote && credential.Token != "" && credential.Server != "" {
		// The empty value drops a header that the checkout step left behind, and
		// git would repeat ours to wherever a redirect pointed.
		section := "http." + strings.TrimSuffix(credential.Server, "/") + "/."
		settings = append(settings, [2]string{section + "extraHeader", ""}, [2]string{section + "followRedirects", "false"},
			[2]string{section + "extraHeader", "Authorization: Basic " + secret.Basic(credential.Token)})
	}
	output, err := r.runner.Run(ctx, proc.Command{
		Args: slices.Concat([]string{"git"}, r.options, call.Args), Dir: r.Dir, Stdin: call.Stdin,
		Env: slices.Concat(call.Env, settingsEnv(settings), []string{"GIT_TERMINAL_PROMPT=0"}),
	})
	return output.Stdout, err
}

// settingsEnv passes settings, after any of the user's own, by a way that
// neither the process list nor the disk shows.
func settingsEnv(settings [][2]string) []string {
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	var env []string
	for _, setting := range settings {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, setting[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, setting[1]))
		count++
	}
	return append(env, fmt.Sprint("GIT_CONFIG_COUNT=", count))
}

// Origin is the URL of the remote named origin.
func (r *Repo) Origin(ctx context.Context) (string, error) {
	url, err := r.Run(ctx, "remote", "get-url", "origin")
	if err == nil && !filepath.IsAbs(url) && !strings.Contains(url, ":") {
		url = filepath.Join(r.Dir, url)
	}
	return url, err
}

// Path is where a file of git's own, such as "objects", is kept for all work
// trees.
func (r *Repo) Path(ctx context.Context, name string) (string, error) {
	dir, err := r.Run(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir")
	return filepath.Join(dir, name), err
}

// Fields splits the output of a command that was given -z.
func Fields(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}
