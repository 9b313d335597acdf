package dwarf

import (
	"testing"

	"github.com/digate/digate/internal/debuginfo/dwarf/expr"
	"github.com/digate/digate/internal/debuginfo/objfile"
)

// sevens is a frame in which every register and all memory hold 7.
type sevens struct{}

func (sevens) Fetch(expr.Op) (uint64, bool)    { return 7, true }
func (sevens) Load(uint64, int) (uint64, bool) { return 7, true }
func (sevens) AddressBits() int                { return 64 }

func evaluate(expression []byte) []expr.Place {
	unit := &Unit{data: &Data{File: &objfile.File{}}, sections: &sections{}}
	unit.addressSize = 8
	for i := range unit.sections {
		unit.sections[i].file = unit.data.File
	}
	return expr.Evaluate(nil, unit.Decode(expression), sevens{})
}

var expressions = map[string]struct {
	bytes []byte
	want  int64
}{
	"register plus 2, times 3":  {[]byte{0x70, 2, 0x33, 0x1e, 0x9f}, 27},
	"division has a sign":       {[]byte{0x11, 0x78, 0x32, 0x1b, 0x9f}, -4},
	"comparison has a sign":     {[]byte{0x11, 0x7f, 0x30, 0x2d, 0x9f}, 1},
	"a branch passes over code": {[]byte{0x35, 0x31, 0x28, 1, 0, 0x1f, 0x9f}, 5},
}

func TestExpressionsGiveWhatADebuggerShows(t *testing.T) {
	for name, e := range expressions {
		if places := evaluate(e.bytes); len(places) != 1 || places[0].Kind != expr.Computed || int64(places[0].Value.Bits) != e.want {
			t.Errorf("%s: %+v, want %d", name, places, e.want)
		}
	}
	if places := evaluate([]byte{0x2f, 0xfd, 0xff}); places[0].Kind != expr.Nowhere {
		t.Errorf("an endless loop gives %+v", places)
	}
}

func FuzzExpression(f *testing.F) {
	for _, e := range expressions {
		f.Add(e.bytes)
	}
	f.Fuzz(func(t *testing.T, expression []byte) {
		if len(evaluate(expression)) == 0 {
			t.Error("there is no place, not even Nowhere")
		}
	})
}
