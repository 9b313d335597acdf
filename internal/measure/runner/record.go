package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/sys/disk"
	"github.com/digate/digate/internal/sys/proc"
	"github.com/digate/digate/internal/textutil/escape"
	"github.com/digate/digate/internal/toolchain"
	"github.com/digate/digate/snapshot"
)

// Record is one side's record of a unit. One that is being measured compiles the
// unit only if some measurement is not in the cache. Close it when done with it.
type Record struct {
	snapshot.Unit
	// FromObject means that there is no compiler, as a finished object was read.
	FromObject bool

	// measurements is empty for a record that was stored.
	measurements []measure.Measurement
	// selectedFunctions has Job.Only for each filtered measurement, by name.
	selectedFunctions map[string][]string
	job               measure.Job
	// fingerprint is empty when the compiler fails before it can be taken, and
	// then nothing is cached.
	fingerprint string
	remove      func()
	compile     func() error
	mutex       sync.Mutex
	ahead       sync.WaitGroup
}

// Record takes the measurements that come with compiling a unit.
func (s *Side) Record(ctx context.Context, unit corpus.Unit, advance func(float64)) (*Record, error) {
	compiler, err := s.CompilerFor(ctx, unit)
	if err != nil {
		return nil, err
	}
	e := s.engine
	dir, remove, err := e.Exec.Scratch.Dir()
	if err != nil {
		return nil, err
	}
	r := &Record{
		Unit:              snapshot.Unit{Name: unit.Name, Group: unit.Group, Measurements: map[string]snapshot.Measurement{}},
		job:               measure.Job{Exec: e.Exec, Unit: unit, Compiler: compiler, PeakCounters: e.Project.Configs.Trusted().PeakCounters()},
		measurements:      slices.DeleteFunc(slices.Clone(e.Measurements), func(m measure.Measurement) bool { return !m.Applies(unit) }),
		remove:            remove,
		selectedFunctions: map[string][]string{},
	}
	// Compiling is about a fifth of the work of a full measurement.
	defer advance(0.2)
	r.job.Advance = func(fraction float64) { advance(0.8 * fraction) }
	r.compile = sync.OnceValue(func() error { return r.produce(ctx, dir) })
	r.job.Plain = sync.OnceValues(func() (toolchain.CompileOutputs, error) {
		plainDir := filepath.Join(dir, "plain")
		if err := os.Mkdir(plainDir, 0o700); err != nil {
			return toolchain.CompileOutputs{}, err
		}
		return compiler.Compile(ctx, unit, toolchain.Request{Dir: plainDir, NoDebug: true})
	})
	r.fingerprint, err = r.job.Compiler.Fingerprint(ctx, unit)
	if toolchain.AsFailure(err) != nil {
		r.fingerprint, err = "", nil
	}
	if err == nil {
		err = r.identify(s.Differs && measure.Sources(unit))
	}
	if err == nil {
		err = r.Collect(ctx, isAlwaysCollected)
	}
	if err != nil {
		r.Close()
		return nil, fmt.Errorf("%s: %w", unit.Name, err)
	}
	return r, nil
}

// Measure takes every measurement of one unit.
func (s *Side) Measure(ctx context.Context, unit corpus.Unit, advance func(float64)) (snapshot.Unit, error) {
	r, err := s.Record(ctx, unit, advance)
	if err != nil {
		return snapshot.Unit{}, err
	}
	defer r.Close()
	return r.Unit, r.Collect(ctx, func(measure.Measurement) bool { return true })
}

// Close removes the files that compiling wrote.
func (r *Record) Close() {
	if r != nil && r.remove != nil {
		r.ahead.Wait()
		r.remove()
	}
}

// Live reports whether further measurements can be taken, as they cannot of a
// stored record.
func (r *Record) Live() bool { return len(r.measurements) > 0 }

// SameInputs reports whether both records are of one compiler, flags and sources.
func (r *Record) SameInputs(other *Record) bool {
	return r.fingerprint != "" && r.fingerprint == other.fingerprint
}

// GetOutputs are the files that compiling wrote.
func (r *Record) GetOutputs() (toolchain.CompileOutputs, error) {
	err := r.compile()
	return r.job.Outputs, err
}

// identify records the digest of the unit's object.
// With alsoPlain, the compilation without debug info that will be asked for starts at once.
func (r *Record) identify(alsoPlain bool) error {
	key := cache.Key("object", r.fingerprint)
	if digest, found := cache.Load[string](r.job.Exec.Cache, key); found {
		r.Object = digest
		return nil
	}
	if plain := r.job.Plain; alsoPlain {
		r.ahead.Go(func() { _, _ = plain() })
	}
	err := r.compile()
	if err == nil && r.job.Outputs.Object != "" {
		if r.Object, err = cache.FileDigest(r.job.Outputs.Object); errors.Is(err, fs.ErrNotExist) {
			return errors.New("the compiler reported success, but wrote no object")
		}
	}
	if err == nil && r.cacheable() {
		cache.Store(r.job.Exec.Cache, key, r.Object)
	}
	return err
}

// cacheable is false after a failure, which a limit or the machine may cause.
func (r *Record) cacheable() bool { return r.fingerprint != "" && r.job.Failure == nil }

// produce fills in the job's products or its failure.
func (r *Record) produce(ctx context.Context, dir string) error {
	key := cache.Key("products", r.fingerprint)
	if products, found := restoreProducts(r.job.Exec.Cache, key, dir); found {
		r.job.Outputs = products
		return nil
	}
	products, err := r.job.Compiler.Compile(ctx, r.job.Unit, toolchain.Request{Dir: dir})
	if r.job.Failure = toolchain.AsFailure(err); r.job.Failure != nil {
		return nil
	}
	if r.job.Outputs = products; err == nil && r.cacheable() {
		storeProducts(r.job.Exec.Cache, key, products)
	}
	return err
}

// Collect adds the pending measurements of a live record for which isSelected is true.
func (r *Record) Collect(ctx context.Context, isSelected func(measure.Measurement) bool) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, m := range r.listPending() {
		if isSelected(m) {
			group.Go(func() error {
				taken, err := r.collectOne(ctx, m)
				r.mutex.Lock()
				defer r.mutex.Unlock()
				r.Measurements[m.Name] = taken
				return err
			})
		}
	}
	return group.Wait()
}

func (r *Record) listPending() []measure.Measurement {
	return slices.DeleteFunc(slices.Clone(r.measurements), func(m measure.Measurement) bool { return r.Measurements[m.Name].Status != "" })
}

func isAlwaysCollected(m measure.Measurement) bool { return m.Schedule == measure.Always }

const noObject = "the IR has no debug info; to have its DWARF compared too, add some with opt -passes=debugify"

func (r *Record) collectOne(ctx context.Context, m measure.Measurement) (snapshot.Measurement, error) {
	only := r.selectedFunctions[m.Name]
	key := cache.Key("measurement", m.Name, r.fingerprint, fmt.Sprintf("%t %q %q", only == nil, only, r.job.PeakCounters))
	if r.fingerprint != "" {
		if taken, found := cache.Load[snapshot.Measurement](r.job.Exec.Cache, key); found {
			return taken, nil
		}
	}
	if err := r.compile(); err != nil {
		return snapshot.Measurement{}, err
	}
	if r.job.Failure != nil && m.Requires.Has(measure.SuccessfulCompile) {
		return snapshot.Measurement{Status: snapshot.Failed, Reason: "the file does not compile"}, nil
	}
	if m.Requires.Has(measure.ObjectFile) && r.job.Outputs.Object == "" {
		return snapshot.Measurement{Status: snapshot.Unsupported, Reason: noObject}, nil
	}
	job := r.job
	job.Only = only
	metrics, detail, err := m.Collect(ctx, job)
	switch {
	case ctx.Err() != nil:
		return snapshot.Measurement{}, context.Cause(ctx)
	case proc.MachineFault(err):
		return snapshot.Measurement{}, err
	case errors.Is(err, toolchain.ErrUnsupported):
		return snapshot.Measurement{Status: snapshot.Unsupported, Reason: err.Error()}, nil
	case err != nil:
		reason := err.Error()
		if object := job.Outputs.Object; r.FromObject {
			reason = strings.TrimPrefix(strings.TrimPrefix(reason, escape.Plain(object)), ": ")
		} else if object != "" {
			reason = strings.ReplaceAll(reason, escape.Plain(object), "the object")
		}
		return snapshot.Measurement{Status: snapshot.Failed, Reason: disk.HideScratch(reason)}, nil
	}
	taken := snapshot.Measurement{Status: snapshot.Measured, Metrics: metrics, Detail: detail}
	if r.cacheable() && !m.Requires.Has(measure.HostTools) {
		cache.Store(r.job.Exec.Cache, key, taken)
	}
	return taken, nil
}
