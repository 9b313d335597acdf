package executed

import (
	"bytes"
	"context"
	"encoding/gob"
	"path"

	"golang.org/x/sync/singleflight"

	"github.com/digate/digate/internal/sys/cache"

	"github.com/digate/digate/internal/debuginfo/debugger"
	"github.com/digate/digate/internal/debuginfo/dwarf"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/toolchain"
)

// line is a line of a source function, whose file goes by its base name.
type line struct {
	Symbol, File string
	Number       int
}

func lineOf(stop *debugger.Stop, function *debugger.Scope) line {
	return line{function.Symbol, path.Base(stop.File), stop.Line}
}

// variable is the same in every build.
type variable struct {
	measure.Variable
	Line int
}

func variableOf(v *debugger.Variable) variable {
	return variable{measure.Variable{Symbol: v.Symbol, Name: v.Name}, v.Line}
}

// cell is a variable at a line, or with no line, at any time.
type cell struct {
	Of variable
	At line
}

// truth is what the program does at -O0. It is cached, for which its fields are exported.
type truth struct {
	Behaviour string
	// Sampled means that some stops were not visited every time.
	Sampled bool
	// ReadsClock means that the program imports a function that gives the time.
	ReadsClock bool
	// Reached has every line with code, and Entered every function.
	Reached map[line]bool
	Entered map[string]bool
	// Cells have each field's values before and after the line.
	Cells  map[cell][]values
	Fields map[variable][]dwarf.Field
}

func (t *truth) cell(v *debugger.Variable, at line) []values {
	key := cell{variableOf(v), at}
	if t.Cells[key] == nil {
		t.Cells[key], t.Fields[key.Of] = make([]values, len(v.Fields)), v.Fields
	}
	// Two variables of one macro can have one name and line, and different types.
	if len(t.Cells[key]) != len(v.Fields) {
		doubt(t.Cells[key])
		return make([]values, len(v.Fields))
	}
	return t.Cells[key]
}

func doubt(fields []values) {
	for i := range fields {
		fields[i].Anything, fields[i].Partial = true, true
	}
}

// findTruth builds the unit at -O0, and observes it.
func findTruth(ctx context.Context, job measure.Job, linker toolchain.Linker) (*truth, error) {
	dir, remove, err := job.Exec.Scratch.Dir()
	if err != nil {
		return nil, err
	}
	defer remove()
	built, err := linker.Link(ctx, job.Unit, toolchain.LinkRequest{Dir: dir, Unoptimized: true})
	if err != nil {
		return nil, err
	}
	readsClock, err := importsClock(built.Path)
	if err != nil {
		return nil, err
	}
	if readsClock {
		// An earlier run says nothing of its values now.
		return observe(ctx, job, built.Path, true)
	}
	digest, err := cache.FileDigest(built.Path)
	if err != nil {
		return nil, err
	}
	// A change to an optimisation leaves this program as it was, so both sides share its runs.
	encoded, err, _ := observing.Do(digest, func() (any, error) {
		return cache.Memo(job.Exec.Cache, cache.Key("truth", digest), func() ([]byte, error) {
			observed, err := observe(ctx, job, built.Path, false)
			var encoded bytes.Buffer
			if err == nil {
				err = gob.NewEncoder(&encoded).Encode(observed)
			}
			return encoded.Bytes(), err
		})
	})
	if err != nil {
		return nil, err
	}
	t := &truth{}
	return t, gob.NewDecoder(bytes.NewReader(encoded.([]byte))).Decode(t)
}

var observing singleflight.Group

// observe runs the program at path twice, and keeps the values that are equal in both runs.
// If readsClock is true, the runs are in different seconds.
func observe(ctx context.Context, job measure.Job, path string, readsClock bool) (*truth, error) {
	program, err := load(job, path)
	if err != nil {
		return nil, err
	}
	first, err := observeOnce(ctx, job, path, 0, program)
	if err != nil {
		return nil, err
	}
	if first.ReadsClock = readsClock; readsClock {
		waitForNextSecond()
	}
	second, err := observeOnce(ctx, job, path, 0, program)
	if err != nil {
		return nil, err
	}
	return first, first.discardUnstable(second)
}

func observeOnce(ctx context.Context, job measure.Job, path string, stackPadding int, program *debugger.Program) (*truth, error) {
	o := newObserver(program)
	behaviour, err := run(ctx, job, path, stackPadding, program, o.stops, o.visit)
	if err != nil {
		return nil, err
	}
	o.Behaviour = behaviour
	return o.finish(), nil
}

// discardUnstable marks as unknown each value of t that differs in other, another run of
// the same source at -O0. It returns a Misbehaviour if their output or paths differ.
func (t *truth) discardUnstable(other *truth) error {
	differs := t.Behaviour != other.Behaviour
	for at, reached := range t.Reached {
		// Another link may keep or discard unused functions.
		if reachedAgain, hasCode := other.Reached[at]; hasCode && reached != reachedAgain {
			differs = true
		}
	}
	if differs {
		return debugger.Misbehaviour("differs between runs")
	}
	for key, fields := range t.Cells {
		for i := range fields {
			if again := other.Cells[key]; len(again) != len(fields) || !fields[i].equal(&again[i]) {
				fields[i].Anything = true
			}
		}
	}
	return nil
}
