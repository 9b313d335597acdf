package command

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/textutil/escape"
	"github.com/digate/digate/internal/textutil/phrase"
	"github.com/digate/digate/internal/toolchain/llvm/passsource"
)

// changedPasses lists the changed files that hold a pass, and the keys of those passes.
func (r *Run) changedPasses() (files, keys []string) {
	for _, file := range r.Engine.Project.Configs.Changed {
		if !passsource.IsSource(file) {
			continue
		}
		// A file that the change deletes holds none.
		text, _ := os.ReadFile(filepath.Join(r.Engine.Project.Root, file))
		if declared := passsource.Declared(string(text)); len(declared) > 0 {
			files, keys = append(files, file), append(append(keys, declared...), passsource.FileKey(file))
		}
	}
	return files, keys
}

// preview compares the lit tests of the changed passes ahead of the others, and logs
// what fails. The whole comparison then finds their results in the cache.
func (r *Run) preview(ctx context.Context, options Options) error {
	_, keys := r.changedPasses()
	isChanged := func(pass string) bool { return slices.Contains(keys, passsource.Key(pass)) }
	own := slices.DeleteFunc(slices.Clone(r.Units), func(u corpus.Unit) bool {
		return u.Lit == nil || u.Lit.Unusable != "" || !isChanged(path.Base(path.Dir(u.Name))) && !slices.ContainsFunc(u.Lit.Passes(), isChanged)
	})
	if len(own) == 0 || len(own) == len(r.Units) || r.Base.Stored != "" || r.Head.Stored != "" {
		return nil
	}
	first := &Run{Engine: r.Engine, Base: r.Base, Head: r.Head, Units: own}
	evidence, err := first.Compare(ctx, Options{Full: options.Full, Focus: options.Focus})
	if err != nil {
		return err
	}
	r.Engine.Project.Policy().Judge(evidence.Findings, evidence.Gained)
	failing := slices.DeleteFunc(evidence.Findings, func(f finding.Finding) bool { return f.Level != finding.Fail })
	fmt.Fprintf(r.Engine.Log, "The changed passes' own tests, %s, show %s before waivers.\n", phrase.Count(len(own), "run"), phrase.Count(len(failing), "failure"))
	const mostShown = 10
	for _, f := range failing[:min(len(failing), mostShown)] {
		fmt.Fprintln(r.Engine.Log, escape.Plain(fmt.Sprintf("  %s, %s: %s. %s", f.Unit, f.Function, f.Message, f.Remedy)))
	}
	return nil
}
