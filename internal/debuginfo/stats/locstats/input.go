package locstats

import (
	"cmp"
	"errors"
	"sync"

	"github.com/digate/digate/internal/debuginfo/dwarf"
	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/sys/parallel"
)

// Each calls visit for every object of an input, several at a time. Data is nil
// for an object without debug info, which is an error only if none has any and
// one has code or data. What visit reads stays valid until the input is closed.
func Each(in *objfile.Input, options dwarf.Options, visit func(member int, f *objfile.File, data *dwarf.Data) error) error {
	var mutex sync.Mutex
	absences, anyDebugInfo := make([]error, len(in.Members)), false
	err := parallel.For(len(in.Members), func(_, member int) error {
		if len(in.Members) > 1 {
			defer in.Members[member].Evict()
		}
		f, err := in.Members[member].Parse()
		if errors.Is(err, objfile.ErrNotObject) && len(in.Members) > 1 {
			absences[member] = err // Archives hold metadata too.
			return nil
		} else if err != nil {
			return err
		}
		data, err := dwarf.Load(f, options)
		switch {
		case err == nil:
			mutex.Lock()
			anyDebugInfo = true
			in.CloseWith(data.Closer())
			mutex.Unlock()
		case !errors.Is(err, dwarf.ErrNoDebugInfo):
			return err
		case !f.IsEmpty():
			absences[member] = err
		}
		return visit(member, f, data)
	})
	if err != nil || anyDebugInfo {
		return err
	}
	return cmp.Or(absences...)
}
