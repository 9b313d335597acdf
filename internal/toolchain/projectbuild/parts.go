package projectbuild

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/corpus/database"
	"github.com/digate/digate/internal/corpus/lto"
	"github.com/digate/digate/internal/toolchain"
	"github.com/digate/digate/internal/toolchain/llvm"
)

// Parts implements toolchain.Composite, from the commands that the build ran.
func (b *Builder) Parts(ctx context.Context, unit corpus.Unit) ([]toolchain.Part, error) {
	clang, isClang := b.Compiler.(*llvm.Clang)
	if !isClang {
		return nil, toolchain.Unsupported("only a project that clang builds can be traced")
	}
	dir, err := b.built(ctx, unit)
	if err != nil {
		return nil, err
	}
	return b.parts.Do(dir, func() (parts []toolchain.Part, err error) {
		files, err := compiledFiles(dir, unit)
		linked := slices.IndexFunc(files, func(file corpus.Unit) bool { return lto.Mode(file.Flags) != "" })
		if err == nil && linked >= 0 {
			parts, err = clang.LinkParts(ctx, files[linked], filepath.Dir(dir))
		}
		for _, file := range files {
			if err == nil {
				var part toolchain.Part
				part, err = clang.FilePart(ctx, file, lto.Mode(file.Flags))
				parts = append(parts, part)
			}
		}
		return parts, err
	})
}

// compiledFiles reads what the wrappers logged: a file for each command, with its folder and
// then its arguments. It leaves out sources that are gone, such as those of a configure script.
func compiledFiles(dir string, project corpus.Unit) (files []corpus.Unit, err error) {
	logs, err := filepath.Glob(filepath.Join(filepath.Dir(dir), logFolder, "*"))
	for _, log := range logs {
		text, err := os.ReadFile(log)
		if err != nil {
			return nil, err
		}
		words := strings.Split(strings.TrimSuffix(string(text), "\x00"), "\x00")
		for _, file := range database.Sources(dir, words[0], words[1:], project.Flags) {
			if _, err := os.Stat(file.Path()); err == nil {
				// The compiler remembers a unit by its name.
				file.Name, file.InProgram = fmt.Sprint(project.Name, " ", file.Name, file.PortableFlags()), true
				files = append(files, file)
			}
		}
	}
	slices.SortFunc(files, func(a, b corpus.Unit) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(files, func(a, b corpus.Unit) bool { return a.Name == b.Name }), err
}
