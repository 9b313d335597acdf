package llvm

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/toolchain"
	"github.com/digate/digate/internal/triage/reduce"
)

// reproducer is IR on which head has a finding and base does not.
type reproducer struct {
	*compilerPair
	// ir is empty for a crash, which is looked for in the unit's own.
	ir string
	// pass is the one to run on it. Failing that, the IR goes through the whole pipeline, or the
	// back end if isForBackEnd is set.
	pass         string
	isForBackEnd bool
}

func (r *reproducer) Size() int { return len(r.ir) }

func (r *reproducer) Reduce(ctx context.Context, f finding.Finding, budget time.Duration) (reduce.Test, error) {
	if r.ir != "" {
		if test, err := r.reduce(ctx, r.ir, f, budget); !errors.Is(err, reduce.ErrNotShown) || r.isForBackEnd {
			return test, err
		}
	}
	// The older side may be unable to read the newer one's IR, but both can start from its own.
	module, err := r.getOlder().getInput()
	if err != nil {
		return reduce.Test{}, err
	}
	return r.reduce(ctx, module.IRText(), f, budget)
}

func (r *reproducer) reduce(ctx context.Context, ir string, f finding.Finding, budget time.Duration) (reduce.Test, error) {
	job := reduce.Job{Exec: r.comparison.Exec, Tools: r.getOlder().Optimizer, IR: ir, Budget: budget, Folder: "DebugInfo/Generic"}
	add := func(output reduce.Output, base, head []string) {
		if r.comparison.HasOneCompiler {
			base = nil
		}
		job.Trials = append(job.Trials, reduce.Trial{Base: base, Head: head, BaseEnv: r.base.Environment(), HeadEnv: r.head.Environment(), Dir: r.comparison.Unit.Dir, Output: output, Finding: f})
	}
	opt := func(output reduce.Output, base, head string) {
		add(output, append(r.base.OptCommand(), "-passes="+base, "-S"), append(r.head.OptCommand(), "-passes="+head, "-S"))
	}
	clang := func(output reduce.Output, args ...string) {
		command := func(s *compiler) []string {
			return slices.Concat(s.ClangCommand([]byte(job.IR)), args, []string{"-c", "-o", "-"})
		}
		if !r.comparison.HasOneCompiler && r.head.HasDriver() && r.base.HasDriver() {
			add(output, command(r.base), command(r.head))
		}
	}
	switch {
	case r.ir == "":
		opt(reduce.Status, r.base.Passes(), r.head.Passes())
		clang(reduce.Status)
	case r.isForBackEnd:
		add(reduce.Object, r.base.LLCCommand(), r.head.LLCCommand())
		clang(reduce.Object, "-Xclang", "-disable-llvm-passes")
	default:
		replayer, err := r.newReplayer(ctx, r.pass)
		if err != nil && !toolchain.CannotGive(err) {
			return reduce.Test{}, err
		}
		if replayer.CanRun() {
			// Its plain name reads best, and mostly does the same.
			opt(reduce.IR, cmp.Or(replayer.NameInBase, r.pass), r.pass)
			job.Folder = r.getTestDirectory(ctx)
		}
		for _, pass := range replayer.HeadVariants {
			opt(reduce.IR, replayer.MatchBaseVariants(pass)[0].Alone(), pass.Alone())
		}
		opt(reduce.IR, r.base.Passes(), r.head.Passes())
		clang(reduce.Object)
	}
	return job.Run(ctx)
}

// testDirectories has the passes whose directory in llvm/test/Transforms is not named after their class.
var testDirectories = map[string]string{
	"dse": "DeadStoreElimination", "mem2reg": "Mem2Reg", "ipsccp": "SCCP", "inline": "Inline", "always-inline": "Inline", "loop-unroll-full": "LoopUnroll",
	"deadargelim": "DeadArgElim", "loop-idiom": "LoopIdiom", "libcalls-shrinkwrap": "Util", "mldst-motion": "MergedLoadStoreMotion",
}

func (r *reproducer) getTestDirectory(ctx context.Context) string {
	if _, within, found := strings.Cut(path.Dir(r.comparison.Unit.Path()), "/test/"); found && r.comparison.Unit.Lit != nil && r.comparison.Unit.Lit.SolePass() != "" {
		return within
	}
	class := r.pass
	if pipeline, err := r.head.Pipeline(ctx); err == nil {
		class = pipeline.Class(r.pass)
	}
	return path.Join("Transforms", cmp.Or(testDirectories[r.pass], strings.TrimSuffix(class, "Pass")))
}
