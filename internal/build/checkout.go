package build

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/sys/disk"
	"github.com/digate/digate/internal/sys/git"
)

const (
	checkoutsFolder = "checkouts"
	lockSuffix      = ".lock"
	stampSuffix     = ".built"
)

// Checkout is a second work tree of a repository, kept in the cache. Its path is
// the same from run to run, which ccache needs, and a commit that was built
// there is still built when it is asked for again.
type Checkout struct {
	Dir string
	// Incremental builds on what another commit left, and so trusts the build system to
	// know what is out of date.
	Incremental bool
	repo        *git.Repo
	lock        *flock.Flock
}

// Acquire takes the first of the repository's checkouts that no run is using.
// The kernel releases one whose run was killed.
func Acquire(cacheDir string, repo *git.Repo) (*Checkout, error) {
	parent := filepath.Join(cacheDir, checkoutsFolder)
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return nil, err
	}
	for number := 1; ; number++ {
		dir := filepath.Join(parent, fmt.Sprintf("%.12s-%d", cache.Digest(repo.Dir), number))
		lock := flock.New(dir + lockSuffix)
		if free, err := lock.TryLock(); err != nil || free {
			return &Checkout{Dir: dir, repo: repo, lock: lock}, err
		}
	}
}

// Release lets other runs use the checkout.
func (c *Checkout) Release() { _ = c.lock.Close() }

// Build checks a commit out and builds it. Anything but a finished build of the
// same commit and script is removed first, since a build system that misses one
// dependency would otherwise mix two compilers.
func (c *Checkout) Build(ctx context.Context, side, commit string, recipe Recipe, log io.Writer) error {
	// What the script's variables selected may have been built in.
	stampPath, stamp := c.Dir+stampSuffix, cache.Digest(append(Variables(recipe.Script), commit, recipe.Script)...)
	if c.Incremental {
		// No other use of the checkout may take that for a clean build.
		stamp = cache.Digest(append(Variables(recipe.Script), "incremental", recipe.Script)...)
	}
	previous, _ := os.ReadFile(stampPath)
	if err := os.Remove(stampPath); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if _, err := os.Stat(c.Dir); err != nil || string(previous) != stamp {
		err := errors.Join(disk.RemoveTree(c.Dir), os.Mkdir(c.Dir, 0o777))
		if err == nil {
			err = c.repo.CheckOut(ctx, commit, c.Dir)
		}
		if err != nil {
			return fmt.Errorf("checking out %s: %w", git.Short(commit), err)
		}
	}
	if c.Incremental {
		if err := errors.Join(c.repo.CheckOut(ctx, commit, c.Dir), os.WriteFile(stampPath, []byte(stamp), 0o666)); err != nil {
			return fmt.Errorf("checking out %s: %w", git.Short(commit), err)
		}
	}
	redirected, err := c.redirect(recipe)
	if err != nil {
		return err
	}
	if err := redirected.Run(ctx, side, c.Dir, log); err != nil {
		return err
	}
	return os.WriteFile(stampPath, []byte(stamp), 0o666)
}
