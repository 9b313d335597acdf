package database

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestFlagsOmitOutputsAndSetAsideLinkTimeOptions(t *testing.T) {
	command := compileCommand{Command: `ccache cc -DNAME='a b' -MD -MF a.d -Werror=unused -flto=thin -g1 -O2 -o a.o -c a.c`}
	flags, setAside, err := command.flags(func(argument string) bool { return argument == "a.c" })
	if diff := cmp.Diff([][]string{{"-DNAME=a b", "-O2"}, {"-flto=thin"}}, [][]string{flags, setAside}); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestSourcesOfABuildCommand(t *testing.T) {
	for name, testCase := range map[string]struct{ arguments, expected []string }{
		"two sources and an object": {[]string{"a.c", "b.cpp", "c.o", "-o", "program"}, []string{"a.c", "b.cpp"}},
		"an output named as source": {[]string{"-c", "a.c", "-o", "out.c"}, []string{"a.c"}},
		"preprocessing":             {[]string{"-E", "a.c"}, nil},
	} {
		root := t.TempDir()
		var actual []string
		for _, unit := range Sources(root, root, testCase.arguments, nil) {
			actual = append(actual, unit.Source)
		}
		if diff := cmp.Diff(testCase.expected, actual); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}
