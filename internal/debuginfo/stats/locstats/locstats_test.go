package locstats_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/digate/digate/internal/debuginfo/dwarf"
	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/debuginfo/stats/locstats"
	"github.com/digate/digate/internal/debuginfo/stats/walk"
)

type silentObserver struct{}

func (silentObserver) Enter(*locstats.Copy) error           { return nil }
func (silentObserver) Leave() error                         { return nil }
func (silentObserver) Variable(*locstats.Variable) error    { return nil }
func (silentObserver) Global(*dwarf.Entry, dwarf.Ref) error { return nil }
func (silentObserver) End(walk.Part) error                  { return nil }

// The expected counts are those of llvm-dwarfdump-22 --statistics, which is right on this object.
func TestCountOfAnObjectWithOneInlinedCall(t *testing.T) {
	input, err := objfile.Open("../../../measure/coverage/testdata/seeds/clang.bin")
	if err != nil {
		t.Fatal(err)
	}
	defer input.Close()
	var totals locstats.Totals
	err = locstats.Each(input, dwarf.Options{}, func(_ int, _ *objfile.File, data *dwarf.Data) error {
		_, err := locstats.Count(&totals, data, func() silentObserver { return silentObserver{} })
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	actual := map[string]uint64{
		"inlined copies": totals.Inlined, "call sites": totals.CallSites,
		"parameter scope": totals.Params.ScopeBytes, "parameter entry values": totals.Params.EntryValueBytes,
		"local scope": totals.Locals.ScopeBytes, "local covered": totals.Locals.CoveredBytes,
	}
	expected := map[string]uint64{
		"inlined copies": 1, "call sites": 2, "parameter scope": 88, "parameter entry values": 18, "local scope": 222, "local covered": 198,
	}
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Error(diff)
	}
}
