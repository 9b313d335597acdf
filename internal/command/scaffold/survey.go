// Package scaffold writes the files with which a repository starts using digate.
package scaffold

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/digate/digate/internal/sys/git"
)

// Kind is a sort of repository. Its configuration is examples/KIND.digate.yml.
type Kind string

// The kinds.
const (
	LLVM        Kind = "llvm"
	GCC         Kind = "gcc"
	Rustc       Kind = "rustc"
	Go          Kind = "go"
	Plugin      Kind = "plugin"
	CMakePlugin Kind = "cmake-plugin"
	Other       Kind = "other"
)

// landmarks are files that together tell a compiler's own tree.
var landmarks = []struct {
	kind  Kind
	paths []string
}{
	// rustc holds a copy of llvm-project, but not at its root.
	{LLVM, []string{"llvm/CMakeLists.txt", "llvm/lib/IR"}},
	{GCC, []string{"gcc/BASE-VER", "configure"}},
	{Rustc, []string{"x.py", "compiler/rustc"}},
	{Go, []string{"src/make.bash", "src/cmd/compile"}},
}

// Repository is what the files to write depend on.
type Repository struct {
	Root, MainBranch string
	Kind             Kind
	// PluginSource is the first file that defines a pass plugin's entry point.
	PluginSource string
}

// Survey looks at the repository that holds dir, or at dir if it is in none.
func Survey(ctx context.Context, dir string) (Repository, error) {
	r := Repository{Root: dir, MainBranch: "main", Kind: Other}
	repo, err := git.Open(ctx, dir, git.Access{})
	search := []string{"--untracked"}
	switch {
	case errors.Is(err, git.ErrNoRepository):
		repo, search = git.Outside(dir), []string{"--no-index"}
	case err != nil:
		return r, err
	default:
		r.Root, r.MainBranch = repo.Dir, mainBranch(ctx, repo)
	}
	for _, tree := range landmarks {
		if !slices.ContainsFunc(tree.paths, r.lacks) {
			r.Kind = tree.kind
			return r, nil
		}
	}
	// git grep fails when it finds nothing.
	sources, _ := repo.Run(ctx, slices.Concat([]string{"grep"}, search, []string{"-lzF", "llvmGetPassPluginInfo", "--", "*.cpp", "*.cc", "*.cxx"})...)
	if r.PluginSource, _, _ = strings.Cut(sources, "\x00"); r.PluginSource == "" {
		return r, nil
	}
	if r.Kind = CMakePlugin; r.lacks("CMakeLists.txt") {
		r.Kind = Plugin
	}
	return r, nil
}

func (r Repository) lacks(path string) bool {
	_, err := os.Stat(filepath.Join(r.Root, path))
	return err != nil
}

// mainBranch is origin's default branch, or one with a usual name, or the current one.
func mainBranch(ctx context.Context, repo *git.Repo) string {
	remote, _ := repo.Run(ctx, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")
	usual, _ := repo.Run(ctx, "for-each-ref", "--count=1", "--format=%(refname:lstrip=2)", "refs/heads/main", "refs/heads/master", "refs/heads/trunk")
	current, _ := repo.Run(ctx, "branch", "--show-current")
	return cmp.Or(strings.TrimPrefix(remote, "refs/remotes/origin/"), usual, current, "main")
}
