//go:build slow

package test

import (
	"testing"

	"github.com/digate/digate/finding"
)

func TestSlowGCCPassesMoreInliningOfRealCode(t *testing.T) {
	w := newWorkspace(t, "image.c", "#define STB_IMAGE_IMPLEMENTATION\n#include <stb/stb_image.h>\n")
	result := w.check(0, "gcc", "gcc --param max-inline-insns-auto=40", "image.c")
	w.finding(result, finding.Finding{Rule: "variable-lost", Level: finding.Note, Pass: "rtl-vartrack", Origin: finding.Unavoidable})
	named := 0
	for _, f := range result.Findings {
		if f.Pass != "" {
			named++
		}
	}
	t.Logf("%d variables worse, %d better, %d traced to a pass", result.Balance.Worse, result.Better, named)
}
