// Package lto compiles files for link-time optimisation, and links them with the compiler's own lld.
package lto

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/digate/digate/internal/corpus"
	programs "github.com/digate/digate/internal/corpus/lto"
	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/sys/parallel"
	"github.com/digate/digate/internal/toolchain"
	"github.com/digate/digate/internal/toolchain/llvm"
)

// Linker is a compiler for units that have members.
type Linker struct {
	toolchain.Compiler
	clang       *llvm.Clang
	execContext toolchain.ExecContext
	parts       parallel.Once[[]toolchain.Part]
}

// New links with a compiler, which must be clang.
func New(execContext toolchain.ExecContext, compiler toolchain.Compiler) (toolchain.Compiler, error) {
	clang, isClang := compiler.(*llvm.Clang)
	if !isClang {
		return nil, toolchain.RefuseLTO("-flto")
	}
	return &Linker{Compiler: compiler, clang: clang, execContext: execContext}, nil
}

// Fingerprint implements toolchain.Compiler.
func (l *Linker) Fingerprint(ctx context.Context, unit corpus.Unit) (string, error) {
	flags, err := l.clang.LinkerFlags(ctx, unit.Members[0])
	if err != nil {
		return "", fmt.Errorf("link-time optimisation needs the compiler's own lld: %v", err) //nolint:errorlint // This must stop the run, which what is unsupported does not.
	}
	linker, err := l.execContext.DigestWords("", flags)
	digests := []string{linker}
	for _, member := range unit.Members {
		if err == nil {
			var digest string
			digest, err = l.clang.Fingerprint(ctx, member)
			digests = append(digests, digest)
		}
	}
	return cache.Digest(digests...), err
}

// Compile implements toolchain.Compiler.
func (l *Linker) Compile(ctx context.Context, unit corpus.Unit, request toolchain.Request) (toolchain.CompileOutputs, error) {
	return l.link(ctx, unit, request)
}

// link makes a program of several files that have a main, in which all else is internal. Other
// files become one object, and keep their symbols.
func (l *Linker) link(ctx context.Context, unit corpus.Unit, request toolchain.Request, options ...string) (toolchain.CompileOutputs, error) {
	products := toolchain.CompileOutputs{Object: filepath.Join(request.Dir, "linked")}
	objects := make([]string, len(unit.Members))
	group, compiling := errgroup.WithContext(ctx)
	for i, member := range unit.Members {
		group.Go(func() error {
			own := toolchain.Request{Dir: filepath.Join(request.Dir, fmt.Sprint(i)), NoDebug: request.NoDebug}
			if err := os.Mkdir(own.Dir, 0o700); err != nil {
				return err
			}
			compiled, err := l.clang.Compile(compiling, member, own)
			objects[i] = compiled.Object
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return products, err
	}
	link := func(how ...string) error {
		args := append([]string{"-nostdlib", "-Wl,--build-id=none", "-Wl,--thinlto-jobs=2", "-o", products.Object}, append(how, options...)...)
		return l.clang.LinkObjects(ctx, unit.Members[0], append(append(args, "-x", "none"), objects...)...)
	}
	if len(objects) > 1 {
		err := link("-static", "-no-pie", "-Wl,--entry=main,--unresolved-symbols=ignore-all,--fatal-warnings")
		if failure := toolchain.AsFailure(err); failure == nil || !strings.Contains(string(failure.Stderr), "cannot find entry symbol") {
			return products, err
		}
	}
	return products, link("-r")
}

// Parts implements toolchain.Composite.
func (l *Linker) Parts(ctx context.Context, unit corpus.Unit) ([]toolchain.Part, error) {
	return l.parts.Do(unit.Name, func() ([]toolchain.Part, error) {
		dir, _, err := l.execContext.Scratch.Dir()
		if err == nil {
			_, err = l.link(ctx, unit, toolchain.Request{Dir: dir}, "-Wl,--save-temps")
		}
		if err != nil {
			return nil, err
		}
		parts, err := l.clang.LinkParts(ctx, unit.Members[0], dir)
		for _, member := range unit.Members {
			if err == nil {
				var part toolchain.Part
				part, err = l.clang.FilePart(ctx, member, programs.Mode(member.Flags))
				parts = append(parts, part)
			}
		}
		return parts, err
	})
}
