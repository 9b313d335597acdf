package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/digate/digate/internal/build"
	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/toolchain"
)

// ErrSharedCompiler means that the configuration does not keep the sides apart.
var ErrSharedCompiler = errors.New("head would be compared with itself")

// buildInCheckout builds base, and checks that its compiler is not head's.
func (s *Side) buildInCheckout(ctx context.Context) (toolchain.Compiler, error) {
	e := s.engine
	if s.Commit.ID == "" {
		return nil, toolchain.Unsupported("there is no commit to build as " + s.Role)
	}
	if s.Checkout == nil && e.checkout == nil {
		acquired, err := build.Acquire(e.Exec.Cache.Dir, e.Project.Repo)
		if err != nil {
			return nil, err
		}
		e.checkout = acquired
	}
	checkout := cmp.Or(s.Checkout, e.checkout)
	before := e.headFingerprint(ctx)
	if err := checkout.Build(ctx, string(s.Role), s.Commit.ID, s.Recipe, e.Log); err != nil {
		return nil, err
	}
	if e.headFingerprint(ctx) != before && ctx.Err() == nil {
		return nil, fmt.Errorf("%w: the build of base altered head's compiler; build.run must write inside its own checkout", ErrSharedCompiler)
	}
	command, err := s.Recipe.Command(checkout.Dir)
	if err != nil {
		return nil, err
	}
	if command, err = checkout.Redirect(command, s.Builds()); err == nil {
		err = e.checkNotInstalledByHead(command, checkout)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: the compiler of base: %w", ErrSharedCompiler, err)
	}
	return s.recognize(ctx, e.Exec, command, checkout.Dir)
}

// headFingerprint identifies head's compiler as it is now, if it is there to be used.
func (e *Engine) headFingerprint(ctx context.Context) string {
	if built, _ := e.head.Built(); !built && e.head.Command == "" {
		return ""
	}
	execContext := e.Exec
	execContext.Digester = e.Exec.Cache.NewDigester()
	// What cannot be digested is left out of both fingerprints alike.
	command, dir, _ := e.head.localCommand()
	fingerprint, _ := execContext.DigestWords("", build.Files(command, dir))
	samples, _ := corpus.Starter(e.Exec.Cache.Dir, nil)
	if compiler, err := e.head.recognize(ctx, execContext, command, dir); err == nil && len(samples) > 0 {
		loaded, _ := compiler.Fingerprint(ctx, samples[len(samples)/2])
		fingerprint += loaded
	}
	return fingerprint
}

// checkNotInstalledByHead looks at a command that has nothing of base's checkout.
func (e *Engine) checkNotInstalledByHead(command []string, checkout *build.Checkout) error {
	files := build.Files(command, checkout.Dir)
	headCommand, _, _ := e.head.localCommand()
	if !slices.Equal(command, headCommand) || e.head.tools.started.IsZero() || slices.ContainsFunc(files, func(path string) bool { return build.Within(checkout.Dir, path) }) {
		return nil
	}
	// Files' times come from a clock that lags.
	started := e.head.tools.started.Add(-10 * time.Millisecond)
	for _, path := range files {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.ModTime().After(started) {
			return fmt.Errorf("both builds install %s; build.run must write inside its own checkout", path)
		}
	}
	e.Project.Alertf("build.cc names nothing in the checkout, so both sides may be the same compiler.")
	return nil
}
