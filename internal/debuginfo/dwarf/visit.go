package dwarf

import "github.com/digate/digate/internal/debuginfo/objfile"

// WalkFile is Walk over the one object at path. An object with no code and no
// data has no entries.
func WalkFile(path string, visit func(e *Entry, depth int) error) error {
	input, file, err := objfile.OpenOne(path)
	if err != nil {
		return err
	}
	defer input.Close()
	if file.IsEmpty() {
		return nil
	}
	data, err := Load(file, Options{})
	if err != nil {
		return err
	}
	defer data.Close()
	return data.Walk(visit)
}
