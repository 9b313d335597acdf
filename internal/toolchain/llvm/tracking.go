package llvm

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/sys/cache"
)

// speculated is a branch whose add simplifycfg hoists, dropping its location on
// purpose.
const speculated = `define i32 @probe(i1 %taken, i32 %x) {
entry:
  br i1 %taken, label %then, label %done
then:
  %sum = add i32 %x, 1
  br label %done
done:
  %result = phi i32 [ %sum, %then ], [ 0, %entry ]
  ret i32 %result
}
`

// TracksIntent reports whether LLVM was built with
// LLVM_ENABLE_DEBUGLOC_COVERAGE_TRACKING. Such a build marks the locations that
// it drops on purpose, and its original-mode check, alone, passes over them.
func (o *Optimizer) TracksIntent(ctx context.Context) (bool, error) {
	if o.Major < 20 {
		return false, nil
	}
	return o.tracks.Do("", func() (bool, error) {
		return cache.Memo(o.execContext.Cache, cache.Key("tracking", o.Digest), func() (bool, error) {
			pass := flatten("function(simplifycfg)")[0]
			loss, _, err := o.CheckPass(ctx, speculated, pass)
			if err != nil || len(loss.Empty) == 0 {
				return false, err
			}
			accidents, err := o.accidents(ctx, speculated, pass.Alone())
			return len(accidents) == 0, err
		})
	})
}

// Accidents lists the sites at which a tracking build leaves a location empty
// without meaning to. They carry no pass, since original mode charges a loop
// pass's to the next function pass.
func (o *Optimizer) Accidents(ctx context.Context, ir string) ([]Site, error) {
	pipeline, err := o.Pipeline(ctx)
	if err != nil {
		return nil, err
	}
	return o.accidents(ctx, ir, pipeline.text)
}

func (o *Optimizer) accidents(ctx context.Context, ir, pipeline string) ([]Site, error) {
	located, err := o.opt(ctx, []byte(ir), "debugify", slices.Concat(fresh, []string{"-debugify-level=locations", "-S"})...)
	if err != nil {
		return nil, err
	}
	directory, remove, err := o.execContext.Scratch.Dir()
	if err != nil {
		return nil, err
	}
	defer remove()
	drops, err := readPreservationReport(directory, func(exportOption string) error {
		options := []string{"-disable-output", "-debugify-quiet", "-debugify-level=locations", "-verify-each-debuginfo-preserve", exportOption}
		_, err := o.opt(ctx, located.Stdout, pipeline, slices.Concat(unverified, options)...)
		return err
	})
	var sites []Site
	for _, drop := range drops {
		sites = append(sites, Site{drop.Function, string(drop.Opcode)})
	}
	return sites, err
}

// unintendedDrop is an instruction without a location, as LLVM's preservation report names it.
type unintendedDrop struct {
	Function string        `json:"fn-name"`
	Block    string        `json:"bb-name"`
	Opcode   llvmir.Opcode `json:"instr"`
}

// readPreservationReport calls runOpt with the option that exports LLVM's original-mode check, and
// returns the instructions that the report lists. The report must go to a file in directory: LLVM
// closes the stream after each record, which fails an assertion if that is standard output.
func readPreservationReport(directory string, runOpt func(exportOption string) error) (drops []unintendedDrop, err error) {
	// LLVM appends to the file, and does not create it if no pass loses anything.
	path := filepath.Join(directory, "report.json")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		return nil, err
	}
	if err := runOpt("-verify-di-preserve-export=" + path); err != nil {
		return nil, err
	}
	report, err := os.ReadFile(path)
	for line := range bytes.Lines(report) {
		var record struct{ Bugs [][]unintendedDrop }
		if err := json.Unmarshal(line, &record); err != nil {
			return nil, err
		}
		drops = append(drops, slices.Concat(record.Bugs...)...)
	}
	// The report also lists variables and subprograms, which have no opcode.
	return slices.DeleteFunc(drops, func(drop unintendedDrop) bool { return drop.Opcode == "" }), err
}

// Drop is a number of variables whose records all went in one pass, while their
// scopes still had code.
type Drop struct {
	Pass     string `json:"pass"`
	Function string `json:"function,omitempty"`
	Count    int    `json:"count"`
}

// CountsDrops reports whether LLVM has -dropped-variable-stats.
func (o *Optimizer) CountsDrops() bool { return o.Major >= 21 }

// Drops runs the pipeline on IR's own debug info, and lists dropped variables.
func (o *Optimizer) Drops(ctx context.Context, ir string) ([]Drop, error) {
	pipeline, err := o.Pipeline(ctx)
	if err != nil {
		return nil, err
	}
	output, err := o.opt(ctx, []byte(ir), pipeline.text, slices.Concat(unverified, []string{"-dropped-variable-stats", "-disable-output"})...)
	var drops []Drop
	for line := range strings.Lines(string(output.Stdout)) {
		// The columns are level, class, count, and function or module.
		fields := strings.Split(strings.TrimSpace(line), ", ")
		if len(fields) < 4 {
			continue
		}
		count, err := strconv.Atoi(fields[len(fields)-2])
		if class := className(fields[1]); err == nil && !containers.MatchString(class) {
			drop := Drop{Pass: pipeline.Name(class), Count: count}
			if fields[0] == "Function" {
				drop.Function = fields[len(fields)-1]
			}
			drops = append(drops, drop)
		}
	}
	return drops, err
}
