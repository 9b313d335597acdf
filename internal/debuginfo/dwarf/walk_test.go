package dwarf_test

import (
	stddwarf "debug/dwarf"
	"debug/elf"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/digate/digate/internal/debuginfo/dwarf"
	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/debuginfo/objfile/objtest"
)

const source = `namespace geometry {
struct Point { int x, y; int length() const { return x * x + y * y; } };
}
int opaque(int);
int measure(int x) { geometry::Point p = {x, opaque(x)}; return opaque(p.length()) + 1; }
`

// The standard library's decoder is the independent reader here.
func TestWalkSeesEveryEntry(t *testing.T) {
	for _, compiler := range []string{"gcc", "gcc -gdwarf-2", "clang-19", "clang-19 -gdwarf-4 --target=s390x-linux-gnu"} {
		dir := objtest.New(t, map[string]string{"a.cpp": source})
		dir.Run(compiler + " -O2 -g -c a.cpp")
		if diff := cmp.Diff(standardEntries(t, dir.Path("a.o")), entries(t, dir.Path("a.o"))); diff != "" {
			t.Errorf("%s: %s", compiler, diff)
		}
	}
}

func entries(t *testing.T, path string) (list []string) {
	in, f, err := objfile.OpenOne(path)
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	data, err := dwarf.Load(f, dwarf.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer data.Close()
	err = data.Walk(func(e *dwarf.Entry, depth int) error {
		name, err := e.String(dwarf.AttrName)
		list = append(list, fmt.Sprint(e.Offset, depth, int(e.Tag), e.Number(dwarf.AttrDeclLine), " ", name))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return list
}

func standardEntries(t *testing.T, path string) (list []string) {
	f, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	data, err := f.DWARF()
	if err != nil {
		t.Fatal(err)
	}
	for reader, depth := data.Reader(), 0; ; {
		e, err := reader.Next()
		switch {
		case err != nil:
			t.Fatal(err)
		case e == nil:
			return list
		case e.Tag == 0:
			depth--
			continue
		}
		name, _ := e.Val(stddwarf.AttrName).(string)
		line, _ := e.Val(stddwarf.AttrDeclLine).(int64)
		if list = append(list, fmt.Sprint(uint32(e.Offset), depth, int(e.Tag), line, " ", name)); e.Children {
			depth++
		}
	}
}
