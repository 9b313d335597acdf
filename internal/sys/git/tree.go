package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// partial reports whether reading old files may fetch them.
func (r *Repo) partial(ctx context.Context) bool {
	answer, _ := r.Run(ctx, "config", "--type=bool", "remote.origin.promisor")
	return answer == "true"
}

// File reads a file of a commit. If there is none the error is fs.ErrNotExist.
func (r *Repo) File(ctx context.Context, commit, path string) ([]byte, error) {
	remote := r.partial(ctx)
	answer, err := r.Call(ctx, Call{
		Args: []string{"cat-file", "--batch-check=%(objecttype) %(objectname)", "--follow-symlinks"}, Stdin: []byte(commit + ":" + path + "\n"), Remote: remote,
	})
	if err != nil {
		return nil, err
	}
	var id, kind string
	if _, _ = fmt.Sscan(string(answer), &kind, &id); kind != "blob" {
		return nil, fs.ErrNotExist
	}
	return r.Call(ctx, Call{Args: []string{"cat-file", "blob", id}, Remote: remote})
}

// Changed lists the tracked files in which the work tree differs from a commit.
func (r *Repo) Changed(ctx context.Context, commit string) ([]string, error) {
	names, err := r.Call(ctx, Call{
		Args: []string{"diff", "-z", "--name-only", "--no-renames", "--ignore-submodules=untracked", commit, "--"}, Remote: r.partial(ctx),
	})
	return Fields(string(names)), err
}

// CheckOut makes dir a repository at a commit, or moves one that it made to another, touching
// only the files that differ. It borrows this one's objects but, unlike "git worktree", leaves no trace in it.
func (r *Repo) CheckOut(ctx context.Context, commit, dir string) error {
	gitDir := filepath.Join(dir, ".git")
	copied := newRepo(dir, Access{}, "--git-dir="+gitDir, "--work-tree="+dir)
	format, formatErr := r.Run(ctx, "rev-parse", "--show-object-format")
	objects, objectsErr := r.Path(ctx, "objects")
	_, initErr := copied.Run(ctx, "init", "--quiet", "--template=", "--object-format="+format)
	if err := errors.Join(formatErr, objectsErr, initErr); err != nil {
		return err
	}
	own := map[string][]byte{"objects/info/alternates": []byte(objects + "\n"), "HEAD": []byte(commit + "\n")}
	if boundary, err := os.ReadFile(filepath.Join(objects, "..", "shallow")); err == nil {
		own["shallow"] = boundary
	}
	for name, text := range own {
		if err := os.WriteFile(filepath.Join(gitDir, name), text, 0o666); err != nil {
			return err
		}
	}
	// Submodules are found relative to origin.
	if origin, err := r.Origin(ctx); err == nil {
		if _, err := copied.Run(ctx, "config", "remote.origin.url", WithoutLogin(origin)); err != nil {
			return err
		}
	}
	// This repository writes the files, since it has the filters and can fetch
	// what a partial clone lacks.
	_, err := r.Call(ctx, Call{
		Args: []string{"--work-tree=" + dir, "-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false", "-c", "index.sparse=false",
			"read-tree", "--reset", "-u", "--no-recurse-submodules", commit},
		Env: []string{"GIT_INDEX_FILE=" + filepath.Join(gitDir, "index")}, Remote: r.partial(ctx),
	})
	return err
}
