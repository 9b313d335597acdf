// Package project finds a repository's configuration, and the commit that is base.
package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/ci/actions"
	"github.com/digate/digate/internal/config"
	"github.com/digate/digate/internal/sys/git"
)

// Request says where to look, and at what. Its paths are relative to the current folder.
type Request struct {
	// Standalone uses neither a repository nor a configuration.
	Standalone bool
	// StoreOnly builds nothing, so the default file need not exist.
	StoreOnly bool
	// Config is empty for the default file at the repository's root.
	Config string
	// BaseRevision overrides the search for base.
	BaseRevision string
	// Files and Lit replace the configured corpus, and Flags are added to it.
	Files, Lit, Flags []string
	Passes            string
	// Database is a compile_commands.json, which replaces the corpus too.
	Database string
	// Levels and Targets have each file compiled once for each.
	Levels, Targets []string
	// Execute runs every file that has a main.
	Execute bool
	// Event is the workflow's event, in GitHub Actions.
	Event *actions.Event
	// Token lets git fetch from the event's server.
	Token string
}

// NamesCorpus reports whether the request replaces the configured corpus.
func (r Request) NamesCorpus() bool { return len(r.Files)+len(r.Lit)+len(r.Database) > 0 }

// UsageError is a fault in a request or a configuration.
type UsageError struct{ Err error }

func (e UsageError) Error() string { return e.Err.Error() }
func (e UsageError) Unwrap() error { return e.Err }

// Usagef makes a UsageError.
func Usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// IsUsage reports whether err is, or wraps, a UsageError.
func IsUsage(err error) bool { return errors.As(err, new(UsageError)) }

// Project is a repository and a configuration, opened for one command.
type Project struct {
	Request
	// Configs has base's side only once base has been found.
	Configs config.Pair
	// Root is the folder that the configuration's paths start from.
	Root string
	// Repo is nil outside a repository.
	Repo *git.Repo
	Head git.Commit
	// Dirty means that tracked files differed from Head before any build.
	Dirty bool
	// Alerts go at the top of the report, and Notices at its foot.
	Alerts, Notices []string
}

// Open finds the repository and reads head's configuration.
func Open(ctx context.Context, request Request, catalog gate.Catalog) (*Project, error) {
	root, err := filepath.Abs(".")
	p := &Project{Request: request, Root: root, Configs: config.Pair{Head: config.Default(), Catalog: catalog}}
	if err != nil || request.Standalone {
		return p, err
	}
	if err := p.openRepository(ctx); err != nil {
		return nil, err
	}
	if err := p.loadConfig(); err != nil {
		return nil, UsageError{err}
	}
	return p, nil
}

func (p *Project) openRepository(ctx context.Context) error {
	var access git.Access
	if event := p.Event; event != nil {
		access = git.Access{Disposable: true, Credential: git.Credential{Server: event.ServerURL, Token: p.Token}}
	}
	repo, err := git.Open(ctx, p.Root, access)
	if errors.Is(err, git.ErrNoRepository) && p.Config != "" {
		// A workflow may check the repository out into a folder of the workspace.
		if holder, holderErr := git.Open(ctx, filepath.Dir(p.Config), access); holderErr == nil {
			repo, err = holder, nil
		}
	}
	if errors.Is(err, git.ErrNoRepository) {
		return nil
	} else if err != nil {
		return err
	}
	commits, err := repo.Log(ctx, "HEAD", 1)
	if err != nil {
		return Usagef("%s has no commit yet: %w", repo.Dir, err)
	}
	p.Repo, p.Root, p.Head = repo, repo.Dir, commits[0]
	edited, err := repo.Changed(ctx, p.Head.ID)
	p.Dirty = len(edited) > 0
	return err
}

func (p *Project) loadConfig() (err error) {
	path := cmp.Or(p.Config, filepath.Join(p.Root, config.DefaultPath))
	p.Configs.Path = p.fromRoot(path)
	p.Configs.Head, err = config.Load(path, p.Configs.Path, p.Configs.Catalog)
	switch {
	case !errors.Is(err, fs.ErrNotExist):
		return err
	case p.StoreOnly && p.Config == "":
		p.Configs.Head = config.Default()
		return nil
	}
	return fmt.Errorf("there is no %s; run \"digate init\", or name the compilers (--base and --head to compare, --compiler to measure)", path)
}

// fromRoot is a file's path within the repository, or else its absolute path.
func (p *Project) fromRoot(path string) string {
	path, _ = filepath.Abs(path)
	dir, _ := filepath.EvalSymlinks(filepath.Dir(path))
	root, _ := filepath.EvalSymlinks(p.Root)
	if relative, err := filepath.Rel(root, filepath.Join(dir, filepath.Base(path))); err == nil && filepath.IsLocal(relative) {
		return filepath.ToSlash(relative)
	}
	return path
}

// ConfigAt pairs head's configuration with that of another commit.
func (p *Project) ConfigAt(ctx context.Context, commit string) (config.Pair, error) {
	pair := config.Pair{Path: p.Configs.Path, Catalog: p.Configs.Catalog, Head: p.Configs.Head}
	if !filepath.IsLocal(pair.Path) {
		pair.Base = &pair.Head
		return pair, nil
	}
	err := pair.ReadBase(func(path string) ([]byte, error) { return p.Repo.File(ctx, commit, path) })
	if err == nil && pair.Adds() && p.Event != nil {
		if _, err := p.Repo.File(ctx, p.Head.ID, pair.Path); err != nil {
			// The workflow wrote it, for both sides alike.
			pair.Base = &pair.Head
		}
	}
	return pair, err
}

// Policy is how the evidence is to be judged.
func (p *Project) Policy() gate.Policy { return p.Configs.Policy(time.Now().UTC()) }

// Alertf adds an alert.
func (p *Project) Alertf(format string, args ...any) {
	p.Alerts = append(p.Alerts, fmt.Sprintf(format, args...))
}

// Noticef adds a notice.
func (p *Project) Noticef(format string, args ...any) {
	p.Notices = append(p.Notices, fmt.Sprintf(format, args...))
}
