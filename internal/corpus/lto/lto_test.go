package lto_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/digate/digate/internal/corpus/input"
	"github.com/digate/digate/internal/corpus/lto"
)

func TestLastFlagDecidesTheMode(t *testing.T) {
	for flags, expected := range map[string]string{"-O2": "", "-flto": "full", "-flto -flto=thin": "thin", "-flto=thin -fno-lto": "", "-flto-jobs=2": ""} {
		if actual := lto.Mode(strings.Fields(flags)); actual != expected {
			t.Errorf("%s: got %q, expected %q", flags, actual, expected)
		}
	}
}

func TestJoinLinksFilesOfOneLevel(t *testing.T) {
	var units []input.Unit
	for _, command := range []string{"a.c -flto -O2", "b.c -O2", "c.cpp -flto -O2", "d.c -flto -O1", "e.ll -flto -O2"} {
		words := strings.Fields(command)
		units = append(units, input.NewUnit(".", words[0], words[1:], ""))
	}
	var actual []string
	for _, unit := range lto.Join(units) {
		actual = append(actual, fmt.Sprint(unit.Source, " ", len(unit.Members)))
	}
	if diff := cmp.Diff([]string{"a.c 2", "b.c 0", "d.c 1", "e.ll 0"}, actual); diff != "" {
		t.Error(diff)
	}
}
