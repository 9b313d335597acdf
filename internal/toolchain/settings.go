package toolchain

import (
	"fmt"
	"maps"
	"slices"
)

// Settings maps what flags set, such as the optimisation level, to the last flag
// that sets it.
type Settings map[string]string

// ReadSettings goes by setting, which names what a flag sets or is empty.
func ReadSettings(flags []string, setting func(flag string) string) Settings {
	settings := Settings{}
	for _, flag := range flags {
		if name := setting(flag); name != "" {
			settings[name] = flag
		}
	}
	return settings
}

// CheckAgreement refuses a command and corpus flags that set one thing in two ways,
// since either choice would override a flag that the user gave.
func CheckAgreement(command, corpus Settings) error {
	for _, name := range slices.Sorted(maps.Keys(command)) {
		if other := corpus[name]; other != "" && other != command[name] {
			return fmt.Errorf("the compiler's command has %s, which the corpus's %s would override; give only one of them", command[name], other)
		}
	}
	return nil
}

// RefuseLTO is the error for a flag that leaves code generation to the linker.
func RefuseLTO(flag string) error {
	return fmt.Errorf("with %s a file has no machine code until it is linked; give the flag to clang with the files or their group, build a project, or leave it out", flag)
}
