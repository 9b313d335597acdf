package llvm

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/sys/disk"
	"github.com/digate/digate/internal/sys/proc"
	"github.com/digate/digate/internal/testkit"
	"github.com/digate/digate/internal/toolchain"
)

// newWrappedOptimizer returns LLVM 22, in which the shell script precedes each run of tool.
func newWrappedOptimizer(t *testing.T, tool, script string) *Optimizer {
	testkit.SkipIfShort(t)
	t.Setenv("DIGATE_CACHE", t.TempDir())
	bin := t.TempDir()
	for _, name := range []string{"opt", "llc"} {
		text := "#!/bin/sh\n"
		if name == tool {
			text += script + "\n"
		}
		if err := toolchain.WriteScript(filepath.Join(bin, name), fmt.Appendf(nil, "%sexec %s-22 \"$@\"\n", text, name)); err != nil {
			t.Fatal(err)
		}
	}
	results, err := cache.Open()
	if err != nil {
		t.Fatal(err)
	}
	scratch, err := disk.NewScratch()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(scratch.Close)
	execContext := toolchain.ExecContext{Runner: proc.NewRunner(1), Cache: results, Scratch: scratch, Digester: results.NewDigester()}
	tools := &Tools{execContext: execContext, version: "22.1.0", named: "opt", bin: bin}
	optimizer, err := tools.Optimizer(t.Context(), corpus.Unit{Dir: os.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	return optimizer
}

func TestBackEndIsTracedWhenTheNewPassManagerIsTheDefault(t *testing.T) {
	optimizer := newWrappedOptimizer(t, "llc", `set -- -enable-new-pm "$@"`)
	const ir = "target triple = \"x86_64-unknown-linux-gnu\"\ndefine i32 @f(i32 %x) {\n  ret i32 %x\n}\n"
	stops, err := optimizer.BackEndStops(t.Context(), ir)
	index := slices.IndexFunc(stops, func(stop BackEndStop) bool { return stop.Name == "branch-folder" })
	if err != nil || index < 0 {
		t.Fatalf("BackEndStops = %v, %v; expected branch-folder among them", stops, err)
	}
	if mir, err := optimizer.After(t.Context(), ir, stops[index].BackEndPass); err != nil || !strings.Contains(mir, "RET") {
		t.Errorf("After = %q, %v; expected machine IR", mir, err)
	}
}

func TestPreservationReportDoesNotCloseStandardOutput(t *testing.T) {
	// A build with assertions aborts in raw_fd_ostream::close.
	optimizer := newWrappedOptimizer(t, "opt", `case "$* " in *"-verify-di-preserve-export=- "*) kill -ABRT $$ ;; esac`)
	sites, err := optimizer.accidents(t.Context(), speculated, "function(simplifycfg)")
	if expected := (Site{Function: "probe", Opcode: "add"}); err != nil || !slices.Contains(sites, expected) {
		t.Errorf("accidents = %v, %v; expected %v", sites, err, expected)
	}
}
