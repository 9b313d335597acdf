package build

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/digate/digate/internal/sys/proc"
)

const workspaceVariable = "GITHUB_WORKSPACE"

// redirect makes a recipe's ways into the work tree lead into the checkout, or base
// would be built from head's sources.
func (c *Checkout) redirect(recipe Recipe) (Recipe, error) {
	recipe.Script = c.workTreePath().ReplaceAllString(recipe.Script, "${1}"+strings.ReplaceAll(c.Dir, "$", "$$")+"${2}")
	for _, entry := range proc.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		paths := filepath.SplitList(value)
		for i, path := range paths {
			paths[i] = c.counterpart(path)
		}
		if redirected := strings.Join(paths, string(filepath.ListSeparator)); redirected != value && len(paths) > 0 {
			recipe.env = append(recipe.env, name+"="+redirected)
		}
	}
	workspace, err := filepath.EvalSymlinks(os.Getenv(workspaceVariable))
	if err != nil || workspace == c.repo.Dir || !Within(workspace, c.repo.Dir) {
		return recipe, nil //nolint:nilerr // There is no workspace around the repository.
	}
	// The repository is a folder of the workspace.
	mirror := filepath.Join(c.Dir, ".git", "workspace")
	recipe.env = append(recipe.env, workspaceVariable+"="+mirror)
	return recipe, cmp.Or(os.RemoveAll(mirror), c.mirror(workspace, mirror))
}

// mirror fills a new folder with links to what another holds, except that the
// checkout takes the work tree's place.
func (c *Checkout) mirror(from, to string) error {
	switch {
	case from == c.repo.Dir:
		return os.Symlink(c.Dir, to)
	case !Within(from, c.repo.Dir):
		return os.Symlink(from, to)
	}
	entries, err := os.ReadDir(from)
	err = cmp.Or(err, os.Mkdir(to, 0o777))
	for _, entry := range entries {
		err = cmp.Or(err, c.mirror(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())))
	}
	return err
}

// workTreePath matches the work tree's path as a whole, with the character on each side.
func (c *Checkout) workTreePath() *regexp.Regexp {
	return regexp.MustCompile(`(^|[^\w./-]|\s-[A-Z])` + regexp.QuoteMeta(c.repo.Dir) + `($|[^\w.-])`)
}

// counterpart turns an absolute path into the work tree into the checkout's own, if
// that exists. What it lacks, such as a ccache, is shared by both sides.
func (c *Checkout) counterpart(path string) string {
	resolved, err := filepath.EvalSymlinks(path)
	if !filepath.IsAbs(path) || Within(c.Dir, resolved) {
		return path
	}
	// A path is taken as it is written first, since head's file may be a link.
	for _, candidate := range []string{path, resolved} {
		relative, relErr := filepath.Rel(c.repo.Dir, candidate)
		if _, statErr := os.Stat(filepath.Join(c.Dir, relative)); cmp.Or(err, relErr, statErr) == nil && filepath.IsLocal(relative) {
			return filepath.Join(c.Dir, relative)
		}
	}
	return path
}

// Redirect gives a command the checkout's files in place of the work tree's. It
// fails if the command would be head's compiler all the same.
func (c *Checkout) Redirect(command []string, builds bool) ([]string, error) {
	command = slices.Clone(command)
	for i, word := range command {
		if start := strings.IndexByte(word, filepath.Separator); start >= 0 && optionPrefix.MatchString(word[:start]) {
			command[i] = word[:start] + c.counterpart(word[start:])
		}
	}
	files := Files(command, c.Dir)
	own := func(path string) bool { return Within(c.Dir, path) }
	for _, path := range files {
		// Beside a build's own products, the work tree may hold a downloaded tool.
		if !own(path) && Within(c.repo.Dir, path) && (!builds || !slices.ContainsFunc(files, own)) {
			return nil, fmt.Errorf("it would use %s, which is in head's work tree; have build.run write it in each checkout", path)
		}
		if c.leadsToWorkTree(path) {
			return nil, fmt.Errorf("%s names head's work tree; have it find the compiler from its own folder", path)
		}
	}
	return command, nil
}

// optionPrefix matches what may come before an absolute path in a word.
var optionPrefix = regexp.MustCompile(`^(|@|-[A-Za-z]+|.*[=,])$`)

// leadsToWorkTree reports whether a wrapper script or a file of flags names the work
// tree, which nothing can redirect.
func (c *Checkout) leadsToWorkTree(path string) bool {
	const largestScript = 64 << 10
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largestScript {
		return false
	}
	data, err := os.ReadFile(path)
	if err != nil || bytes.IndexByte(data, 0) >= 0 {
		return false
	}
	text := strings.ReplaceAll(string(data), c.Dir, "")
	return c.workTreePath().MatchString(text) || slices.ContainsFunc(Variables(text), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return name == workspaceVariable && Within(value, c.repo.Dir) || c.counterpart(value) != value
	})
}
