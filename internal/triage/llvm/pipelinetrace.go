package llvm

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/digate/digate/internal/llvmir"
	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/toolchain/llvm"
	"github.com/digate/digate/internal/triage/search"
)

// pipelineTrace holds the pass executions and IR dumps of one module in the middle end. It
// implements search.History and search.Prefetcher: state i is the input of steps[i].
type pipelineTrace struct {
	compiler  *compiler
	input     string
	steps     []llvm.Step
	optimized *llvmir.Module

	mutex sync.Mutex
	dumps map[int]string
}

func (c *compiler) tracePipeline(ctx context.Context, ir string) (*pipelineTrace, error) {
	return c.pipelineTraces.Do(cache.Digest(ir), func() (*pipelineTrace, error) {
		type pipelineRun struct {
			Steps     []llvm.Step
			Optimized string
		}
		run, err := cache.Memo(c.cache, cache.Key("steps", c.Digest, ir), func() (pipelineRun, error) {
			steps, optimized, err := c.Steps(ctx, ir)
			return pipelineRun{steps, optimized}, err
		})
		if err != nil {
			return nil, err
		}
		trace := &pipelineTrace{compiler: c, input: ir, steps: run.Steps, dumps: map[int]string{}}
		if c.RunsOpt() {
			// Clang, unlike opt, alters the module as it reads it.
			trace.dumps[0] = ir
		}
		trace.optimized, err = llvmir.Parse(run.Optimized)
		return trace, err
	})
}

func (t *pipelineTrace) StateCount() int { return len(t.steps) + 1 }

func (t *pipelineTrace) State(ctx context.Context, index int) (*llvmir.Module, error) {
	if index == len(t.steps) {
		return t.optimized, nil
	}
	if err := t.Prefetch(ctx, []int{index}); err != nil {
		return nil, err
	}
	t.mutex.Lock()
	dump := t.dumps[index]
	t.mutex.Unlock()
	return llvm.ParseCached(dump)
}

func (t *pipelineTrace) Prefetch(ctx context.Context, indexes []int) error {
	t.mutex.Lock()
	indexes = slices.DeleteFunc(slices.Sorted(slices.Values(indexes)), func(index int) bool { return index == len(t.steps) || t.dumps[index] != "" })
	t.mutex.Unlock()
	if len(indexes) == 0 {
		return nil
	}
	var steps []llvm.Step
	for _, index := range indexes {
		steps = append(steps, t.steps[index])
	}
	// A module contains no NUL, and the cache stores a single string without encoding it.
	const separator = "\x00"
	joined, err := cache.Memo(t.compiler.cache, cache.Key("before", t.compiler.Digest, t.input, fmt.Sprint(indexes)), func() (string, error) {
		dumps, err := t.compiler.Before(ctx, t.input, steps...)
		return strings.Join(dumps, separator), err
	})
	if err != nil {
		return err
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for i, dump := range strings.Split(joined, separator) {
		t.dumps[indexes[i]] = dump
	}
	return nil
}

// PrefetchDepth falls with the size of the module, as printing it comes to cost more than
// starting a process.
func (t *pipelineTrace) PrefetchDepth() int {
	switch size := len(t.input); {
	case !t.compiler.PrintsSeveral() || size > 4<<20:
		return 1
	case size > 100<<10:
		return 3
	}
	return 4
}

// maxSampledRuns bounds the runs of one pass that findRuns returns.
const maxSampledRuns = 10

// findRuns returns a sample of the steps at which a pass ran on a function, or on any if function is "".
func (t *pipelineTrace) findRuns(pass, function string) []int {
	var indexes []int
	for index, step := range t.steps {
		if step.Pass == pass && (step.Function == function || step.Function == "" || function == "") {
			indexes = append(indexes, index)
		}
	}
	return sampleEvenly(indexes, maxSampledRuns)
}

// sampleEvenly returns at most maxCount items, evenly spaced from the first to the last.
func sampleEvenly[T any](items []T, maxCount int) []T {
	if len(items) <= maxCount {
		return items
	}
	sample := make([]T, maxCount)
	for i := range sample {
		sample[i] = items[i*(len(items)-1)/(maxCount-1)]
	}
	return sample
}

// alignSteps pairs the inputs of the steps that are the same run of one pass on one function, and
// then the final states.
func alignSteps(base, head *pipelineTrace) search.Alignment {
	type passRun struct{ pass, function string }
	baseIndexes := map[passRun][]int{}
	for index, step := range base.steps {
		run := passRun{step.Pass, step.Function}
		baseIndexes[run] = append(baseIndexes[run], index)
	}
	alignment := search.Alignment{Base: base, Head: head}
	for index, step := range head.steps {
		if run := (passRun{step.Pass, step.Function}); len(baseIndexes[run]) > 0 {
			alignment.Pairs = append(alignment.Pairs, search.Pair{Base: baseIndexes[run][0], Head: index})
			baseIndexes[run] = baseIndexes[run][1:]
		}
	}
	alignment.Pairs = append(alignment.Pairs, search.Pair{Base: len(base.steps), Head: len(head.steps)})
	return alignment
}
