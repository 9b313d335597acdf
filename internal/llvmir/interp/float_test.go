package interp

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestFloatEncodingRoundsLikeHardware(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		// Clearing low bits produces ties.
		x := math.Ldexp(math.Float64frombits(math.Float64bits(1+random.Float64())&^(1<<random.IntN(30)-1)), random.IntN(256)-125)
		if random.IntN(2) == 0 {
			x = -x
		}
		if actual, expected := floatFormats["float"].encode(x).n.Uint64(), math.Float32bits(float32(x)); actual != uint64(expected) {
			t.Fatalf("%g is encoded as %#x, expected %#x", x, actual, expected)
		}
	}
}

func TestFloatDecodingInvertsEncoding(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for name, format := range floatFormats {
		for range 2000 {
			// Every format has these numbers.
			x := math.Ldexp(float64(random.IntN(511)-255), random.IntN(20)-12)
			if decoded, isKnown := format.decode(format.encode(x).n); !isKnown || decoded != x {
				t.Fatalf("%s: %g is decoded as %g, known: %t", name, x, decoded, isKnown)
			}
		}
	}
}
