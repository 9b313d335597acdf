package finding

import "testing"

func TestRecoveryIsAvoidableUnavoidableOrOpen(t *testing.T) {
	for _, means := range []Means{Keep, Replace, Salvage, Remap, Locate} {
		if recovery := (Recovery{Means: means}); !recovery.Avoidable() || recovery.Unavoidable() {
			t.Errorf("%s is not only avoidable", means)
		}
	}
	for _, means := range []Means{Deleted, Moved, Created, Deliberate, Intact} {
		if recovery := (Recovery{Means: means}); recovery.Avoidable() || !recovery.Unavoidable() {
			t.Errorf("%s is not only unavoidable", means)
		}
	}
	for _, means := range []Means{"", Rewritten, Unexplained, "from a later release"} {
		if recovery := (Recovery{Means: means}); recovery.Avoidable() || recovery.Unavoidable() {
			t.Errorf("%q settles the question", means)
		}
	}
}

func TestRecoveryValue(t *testing.T) {
	for instruction, expected := range map[string]string{
		"%sum = add i32 %a, 1":      "%sum",
		"store i32 1, ptr %p":       "the store",
		"%2:_(s32) = G_ADD %0, %1":  "%2",
		`%"a:b" = load i32, ptr %p`: `%"a:b"`,
	} {
		if actual := (Recovery{Instruction: instruction}).Value(); actual != expected {
			t.Errorf("%s: got %q, expected %q", instruction, actual, expected)
		}
	}
}
