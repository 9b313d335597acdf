// Package counters collects a compiler's own statistics as metrics.
package counters

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/textutil/glob"
	"github.com/digate/digate/internal/toolchain"
	"github.com/digate/digate/snapshot"
)

const (
	prefix         = "counter."
	metricUnits    = "counters.units"
	metricComplete = "counters.enabled_units"
	remedy         = "this compiler has its counters compiled out; build it with -DLLVM_FORCE_ENABLE_STATS=ON or -DLLVM_ENABLE_ASSERTIONS=ON"
)

// Measurement is the compiler's counters.
var Measurement = measure.Measurement{
	Name: "counters",
	For:  measure.Files,
	Metrics: []gate.Metric{
		{Name: metricUnits, Help: "files for which the compiler wrote counters"},
		{Name: metricComplete, Help: "files compiled with all counters enabled"},
		{Name: prefix + "*", Help: "a counter of the compiler's, summed over the corpus", Witness: metricComplete, Remedy: remedy},
		{Name: snapshot.PeakKey(prefix + "*"), Help: "a counter's largest value in one file", Witness: metricComplete, Remedy: remedy},
	},
	Requires: measure.CompiledUnit,
	Collect: func(_ context.Context, job measure.Job) (snapshot.Metrics, snapshot.Detail, error) {
		if job.Outputs.Counters == "" {
			return nil, snapshot.Detail{}, toolchain.Unsupported("this compiler or input gives no counters")
		}
		file, err := os.Open(job.Outputs.Counters)
		if err != nil {
			return nil, snapshot.Detail{}, err
		}
		defer file.Close()
		metrics, err := read(file, job.PeakCounters)
		return metrics, snapshot.Detail{}, err
	},
}

// read takes tokens one by one, since keys repeat and must be summed.
func read(r io.Reader, peaks []string) (snapshot.Metrics, error) {
	metrics := snapshot.Metrics{metricUnits: 1}
	decoder := json.NewDecoder(r)
	if opening, err := decoder.Token(); err != nil || opening != json.Delim('{') {
		return nil, fmt.Errorf("counters, byte %d: expected an object", decoder.InputOffset())
	}
	for decoder.More() {
		var value float64
		key, err := decoder.Token()
		if err == nil {
			err = decoder.Decode(&value)
		}
		if err == nil && math.Abs(value) > math.MaxUint64 {
			err = fmt.Errorf("%g is no count", value)
		}
		if err != nil {
			return nil, fmt.Errorf("counters, byte %d: %w", decoder.InputOffset(), err)
		}
		name, _ := key.(string)
		// Only an LLVM with all its counters has the assembler's.
		if name == toolchain.AllCounters || strings.HasPrefix(name, "assembler.") {
			metrics[metricComplete] = 1
		}
		if name != toolchain.AllCounters && !strings.HasPrefix(name, "time.") {
			metrics[prefix+strings.ReplaceAll(name, "@", "_")] += value
		}
	}
	if _, err := decoder.Token(); err != nil {
		return nil, fmt.Errorf("counters, byte %d: %w", decoder.InputOffset(), err)
	}
	for key, value := range metrics {
		name, isCounter := strings.CutPrefix(key, prefix)
		if isCounter && slices.ContainsFunc(peaks, func(peak string) bool { return glob.Match(strings.TrimPrefix(peak, prefix), name) }) {
			metrics[snapshot.PeakKey(key)] = value
		}
	}
	return metrics, nil
}
