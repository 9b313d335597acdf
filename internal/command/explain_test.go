//go:build unix

package command_test

import (
	"testing"
)

func TestExplainFindsLossInBaseVersionOfFile(t *testing.T) {
	t.Parallel()
	d, _ := newDesk(t)
	change := regression(t)
	change["corpus é/a b.c"] = "int identity(int x) { return x; }\n"
	change.Write(t, d.Dir)
	d.digate("explain --variable product", 0, "product in scaled")
}
