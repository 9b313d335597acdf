package counters

import (
	"math"
	"strings"
	"testing"

	"github.com/digate/digate/internal/testkit"
)

func FuzzCounters(f *testing.F) {
	testkit.FuzzText(f, func(t *testing.T, text string) {
		metrics, _ := read(strings.NewReader(text), []string{"*"})
		for name, value := range metrics {
			if strings.Contains(name, "@") || math.IsInf(value, 0) || math.IsNaN(value) {
				t.Errorf("a snapshot cannot hold %s = %v", name, value)
			}
		}
	}, `{"licm.a": 1, "x@y": 2, "time.b": 0.5, "licm.a": 3}`, `{"a": 1e308, "a": 1e308}`)
}
