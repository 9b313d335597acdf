package executed

import (
	"context"
	"debug/elf"
	"errors"
	"slices"
	"time"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/measure/wrong"
	"github.com/digate/digate/internal/toolchain"
)

// This file excludes the values that the source does not determine: those that depend on
// addresses or on the clock, and those that are indeterminate after a longjmp.

// paddings are the displacements, in bytes, of the -O0 programs that confirm a claim. They
// have complementary bits, so that each low bit of an address is likely to change in one.
var paddings = []int{0x1555, 0x2aab, 0x3ff1}

// checkAndConfirm is check, less the claims that depend on addresses or on the time. While
// there are claims, it observes a new -O0 program with a different layout, and checks again.
// A claim is kept if the -O0 values are equal in all layouts, and every check makes it.
func (t *truth) checkAndConfirm(ctx context.Context, job measure.Job, linker toolchain.Linker, path string) (*wrong.Detail, error) {
	detail, err := t.check(ctx, job, path)
	for _, padding := range paddings {
		if err != nil || len(detail.Claims) == 0 {
			break
		}
		if err = t.observeDisplaced(ctx, job, linker, padding); err != nil {
			break
		}
		previous := detail
		if detail, err = t.check(ctx, job, path); err == nil {
			detail.Claims = intersectClaims(detail.Claims, previous.Claims)
		}
	}
	return detail, err
}

// observeDisplaced runs the unit at -O0 with its code, data and stack displaced by padding
// bytes, and discards the values of t that differ there.
func (t *truth) observeDisplaced(ctx context.Context, job measure.Job, linker toolchain.Linker, padding int) error {
	dir, remove, err := job.Exec.Scratch.Dir()
	if err != nil {
		return err
	}
	defer remove()
	built, err := linker.Link(ctx, job.Unit, toolchain.LinkRequest{Dir: dir, Unoptimized: true, Padding: padding})
	if err != nil {
		return err
	}
	program, err := load(job, built.Path)
	if err != nil {
		return err
	}
	displaced, err := observeOnce(ctx, job, built.Path, padding, program)
	if err != nil {
		return err
	}
	return t.discardUnstable(displaced)
}

// intersectClaims returns the claims whose subject and line are also in others.
func intersectClaims(claims, others []wrong.Claim) []wrong.Claim {
	type claimKey struct {
		finding.Key
		line int
	}
	known := map[claimKey]bool{}
	for _, claim := range others {
		known[claimKey{claim.Finding().Key(), claim.At}] = true
	}
	return slices.DeleteFunc(claims, func(claim wrong.Claim) bool { return !known[claimKey{claim.Finding().Key(), claim.At}] })
}

// clockFunctions give the time with a resolution that may be too coarse for two consecutive
// runs to differ.
var clockFunctions = []string{
	"time", "ftime", "times", "clock", "gettimeofday", "clock_gettime", "timespec_get",
	"_ZNSt6chrono3_V212system_clock3nowEv", "_ZNSt6chrono3_V212steady_clock3nowEv",
	"_ZNSt3__16chrono12system_clock3nowEv", "_ZNSt3__16chrono12steady_clock3nowEv",
}

// importsClock reports whether the executable at path imports one of clockFunctions.
func importsClock(path string) (bool, error) {
	file, err := elf.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	symbols, err := file.DynamicSymbols()
	if errors.Is(err, elf.ErrNoSymbols) {
		return false, nil
	}
	return slices.ContainsFunc(symbols, func(symbol elf.Symbol) bool { return slices.Contains(clockFunctions, symbol.Name) }), err
}

func waitForNextSecond() {
	// time(2) reads a clock that is updated once in each tick of the kernel.
	const maxTick = 20 * time.Millisecond
	time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second + maxTick)))
}

// returnsTwice are the functions after whose second return a modified local is indeterminate
// (C17 7.13.2.1).
var returnsTwice = []string{"setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp", "getcontext"}

// discardSetjmpLocals marks as unknown the variables of each function of object that calls
// one of returnsTwice. Such a function is never inlined.
func (t *truth) discardSetjmpLocals(object string) error {
	functions, err := objfile.ListReferrers(object, returnsTwice)
	for key, fields := range t.Cells {
		if slices.Contains(functions, key.Of.Symbol) {
			doubt(fields)
		}
	}
	return err
}
