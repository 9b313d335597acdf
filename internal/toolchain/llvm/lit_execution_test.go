package llvm

import "testing"

func TestNumberNodeAddresses(t *testing.T) {
	for input, expected := range map[string]string{
		"--- |\nDBG_VALUE <0x55fca8>, <0x55fc10>, <0x55fca8>": "--- |\nDBG_VALUE <0x1>, <0x2>, <0x1>",
		"\x7fELF <0x55fca8>": "\x7fELF <0x55fca8>",
	} {
		if actual := numberNodeAddresses(input); actual != expected {
			t.Errorf("numberNodeAddresses(%q) = %q, expected %q", input, actual, expected)
		}
	}
}
