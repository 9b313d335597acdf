package objfile

import (
	"slices"
	"strings"
)

// ListReferrers returns the functions of the relocatable object at path that refer to a
// symbol with one of names.
func ListReferrers(path string, names []string) ([]string, error) {
	in, f, err := OpenOne(path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	code, err := f.Code()
	if err != nil {
		return nil, err
	}
	var referrers []string
	for section, references := range code.references {
		for _, r := range references {
			if !slices.Contains(names, r.symbol.Name) {
				continue
			}
			if function := code.symbols.containing(section, r.offset); function != nil {
				referrers = append(referrers, strings.Clone(function.Name))
			}
		}
	}
	return referrers, nil
}
