package measure

import (
	"errors"
	"slices"

	"github.com/digate/digate/internal/debuginfo/dwarf"
	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/sys/parallel"
)

// EachUnit reads every DWARF unit of an object, a program or an archive, several at a time, and
// returns the results in order. They must not point into the file.
func EachUnit[T any](path string, read func(*dwarf.Unit) (T, error)) ([]T, error) {
	return EachUnitOf(path, func(*objfile.File) (func(*dwarf.Unit) (T, error), error) { return read, nil })
}

// EachUnitOf is EachUnit for a reader that needs something of each object first.
func EachUnitOf[T any](path string, prepare func(*objfile.File) (func(*dwarf.Unit) (T, error), error)) ([]T, error) {
	in, err := objfile.Open(path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	shares := make([][]T, len(in.Members))
	err = parallel.For(len(in.Members), func(_, member int) error {
		file, err := in.Members[member].Parse()
		if errors.Is(err, objfile.ErrNotObject) {
			return nil
		} else if err != nil {
			return err
		}
		data, err := dwarf.Load(file, dwarf.Options{})
		if errors.Is(err, dwarf.ErrNoDebugInfo) {
			return nil
		} else if err != nil {
			return err
		}
		defer data.Close()
		read, err := prepare(file)
		if err != nil {
			return err
		}
		shares[member] = make([]T, len(data.Units))
		return parallel.For(len(data.Units), func(_, index int) error {
			unit, err := data.Units[index].Split()
			if err == nil {
				defer unit.Release()
				shares[member][index], err = read(unit)
			}
			return err
		})
	})
	return slices.Concat(shares...), err
}
