package interp_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/digate/digate/internal/llvmir/interp"
)

func formatFunction(signature string, body ...string) string {
	return "declare void @use(i32)\ndeclare i32 @abs(i32)\ndefine " + signature + " {\n  " + strings.Join(body, "\n  ") + "\n}\n"
}

func TestChangedBehaviorIsMiscompileAndNoWrongValue(t *testing.T) {
	for _, c := range []struct{ text, old, replacement, subject string }{
		{formatFunction("i32 @f(i32 %x)", "%v = sdiv i32 %x, 2", "ret i32 %v"), "sdiv i32 %x, 2", "ashr i32 %x, 1", "the result"},
		{formatFunction("void @f(i32 %x)", "%v = add i32 %x, 1", "call void @use(i32 %v)", "ret void"), "add", "sub", "argument 1 of @use() #1"},
		{formatFunction("void @f(ptr %p, i64 %i)", "%j = and i64 %i, 0", "%q = getelementptr i8, ptr %p, i64 %j", "store i8 1, ptr %q", "ret void"),
			"and i64 %i, 0", "and i64 %i, 1", "the byte at %p+0"},
	} {
		claims := checkReplacements(t, c.text, c.old, c.replacement).claims
		if len(claims) != 1 || claims[0].Kind != interp.Miscompile || claims[0].Statement != c.subject || claims[0].Inputs == "" {
			t.Errorf("%s: claims are %+v", c.subject, claims)
		}
	}
}

func TestRefinementIsNoMiscompile(t *testing.T) {
	for name, c := range map[string]struct{ text, old, replacement string }{
		"poison":              {formatFunction("i1 @f(i8 %x)", "%s = add nsw i8 %x, 100", "%v = icmp sgt i8 %s, %x", "ret i1 %v"), "ret i1 %v", "ret i1 true"},
		"undef":               {formatFunction("i8 @f(i8 %x)", "%v = and i8 %x, undef", "ret i8 %v"), "ret i8 %v", "ret i8 0"},
		"freeze":              {formatFunction("i8 @f()", "%v = freeze i8 poison", "ret i8 %v"), "ret i8 %v", "ret i8 9"},
		"division":            {formatFunction("i8 @f(i8 %x)", "%v = udiv i8 %x, %x", "ret i8 %v"), "ret i8 %v", "ret i8 1"},
		"signed zero":         {formatFunction("i32 @f(float %x)", "%z = fmul fast float %x, 0.0", "%v = bitcast float %z to i32", "ret i32 %v"), "ret i32 %v", "ret i32 0"},
		"NaN payload":         {formatFunction("i64 @f(double %x)", "%n = fadd double %x, 0x7FF8000000000001", "%v = bitcast double %n to i64", "ret i64 %v"), "ret i64 %v", "ret i64 -1"},
		"library call":        {formatFunction("i1 @f(i32 %x)", "%a = call i32 @abs(i32 %x)", "%v = icmp sge i32 %a, 0", "ret i1 %v"), "ret i1 %v", "ret i1 true"},
		"libm":                {formatFunction("double @f()", "%v = call double @llvm.cos.f64(double 0.0)", "ret double %v"), "ret double %v", "ret double 1.0"},
		"address":             {formatFunction("i64 @f()", "%p = alloca i8", "%v = ptrtoint ptr %p to i64", "%w = lshr i64 %v, 12", "ret i64 %w"), "ret i64 %w", "ret i64 5"},
		"dead store":          {formatFunction("void @f(ptr dead_on_return %p)", "store i8 1, ptr %p", "ret void"), "store i8 1, ptr %p", "fence acquire"},
		"nonnull result":      {formatFunction("nonnull ptr @f(i1 %c, ptr %p)", "%v = select i1 %c, ptr %p, ptr null", "ret ptr %v"), "ret ptr %v", "ret ptr %p"},
		"aligned result":      {formatFunction("align 2 ptr @f(ptr %p)", "%v = getelementptr i8, ptr %p, i64 1", "ret ptr %v"), "ret ptr %v", "ret ptr %p"},
		"store to a constant": {"@c = external constant i8\n" + formatFunction("void @f()", "store i8 1, ptr @c", "ret void"), "store i8 1, ptr @c", "fence acquire"},
		"alias scope": {formatFunction("i8 @f(ptr %p)", "store i8 1, ptr %p", "store i8 2, ptr %p, !noalias !{}", "%v = load i8, ptr %p, !alias.scope !{}", "ret i8 %v"),
			"ret i8 %v", "ret i8 1"},
	} {
		claims := checkReplacements(t, c.text, c.old, c.replacement).claims
		if slices.ContainsFunc(claims, func(claim interp.Claim) bool { return claim.Kind == interp.Miscompile }) {
			t.Errorf("%s: claims are %+v", name, claims)
		}
	}
}
