package main

import (
	"cmp"
	"runtime/debug"
)

// In a release's build, the linker sets its version and the repository it is from.
var release, home string

// version falls back on the module's, which Go derives from the checkout.
func version() string {
	if info, known := debug.ReadBuildInfo(); known && info.Main.Version != "(devel)" {
		return cmp.Or(release, info.Main.Version, "devel")
	}
	return cmp.Or(release, "devel")
}
