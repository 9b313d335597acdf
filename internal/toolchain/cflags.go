package toolchain

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/corpus/input"
)

// CCommand is a clang or GCC command. It settles whose flags count: digate's
// defaults and a build system's flags give way to the user's.
type CCommand struct {
	// Words are as the user gave them, less the flags that only write other files.
	Words []string
	// passed is all that the driver is given, also by a wrapper or a configuration file.
	passed []string
	// savesTemps is set if a wrapper adds -save-temps, which writes where it runs.
	savesTemps bool
}

// NewCCommand is given a way to ask the driver of a command for its flags.
func NewCCommand(command []string, ask func(words []string) []string) CCommand {
	words := withoutSideOutputs(command)
	passed := slices.Concat(words, ask(words))
	return CCommand{words, passed, slices.ContainsFunc(passed, func(flag string) bool { return strings.HasPrefix(flag, "-save-temps") })}
}

// The settings that have more than an on and an off.
const (
	debugSetting = "-g"
	ltoSetting   = "-flto"
	splitSetting = "-gsplit-dwarf"
)

var (
	valuedSettings = []struct {
		name  string
		flags *regexp.Regexp
	}{
		{debugSetting, regexp.MustCompile(`^-g([0-3]?|gdb[0-3]|mlt|line-(tables|directives)-only)$`)},
		{"-gdwarf-", regexp.MustCompile(`^-gdwarf-\d$`)},
		{"-std=c++", regexp.MustCompile(`^-std=\w+\+\+`)},
	}
	// soleValue is an option whose last value replaces the others.
	soleValue = regexp.MustCompile(`^(-std|--target|-flto|-gsplit-dwarf|-fdebug-compilation-dir|-frandom-seed)=`)
	onOrOff   = regexp.MustCompile(`^(-[fgm])(?:no-)?([\w+-]{2,})$`)

	sideOutput = regexp.MustCompile(`^(--?save-(temps|stats)(=.*)?|-MM?D|-MP|-M[FTQJ].+|-Wp,-MM?D,.*|-ftime-trace(=.*)?|` +
		`-f(dump-(tree|rtl|ipa|lang)|opt-info)[\w-]*=.*)$`)
	sideOutputWithValue = []string{"-MF", "-MT", "-MQ", "-MJ", "--serialize-diagnostics", "-aux-info"}
)

func cSetting(flag string) string {
	for _, valued := range valuedSettings {
		if valued.flags.MatchString(flag) {
			return valued.name
		}
	}
	if match := soleValue.FindStringSubmatch(flag); match != nil {
		return match[1]
	}
	if match := onOrOff.FindStringSubmatch(flag); match != nil && flag != "-mllvm" {
		return match[1] + match[2]
	}
	if corpus.IsLevel(flag) {
		return "-O"
	}
	return ""
}

// isForwarded reports whether a word is for another tool than the driver.
func isForwarded(words []string, index int) bool {
	return index > 0 && (strings.HasPrefix(words[index-1], "-X") || words[index-1] == "-mllvm")
}

// cSettings passes over a plain -g, which only repeats the default.
func cSettings(words []string) Settings {
	var flags []string
	for i, word := range words {
		if word != "-g" && !isForwarded(words, i) {
			flags = append(flags, word)
		}
	}
	return ReadSettings(flags, cSetting)
}

// withoutSideOutputs drops the flags that would write into the user's folders, and
// have no bearing on the object.
func withoutSideOutputs(words []string) []string {
	var kept []string
	for i := 0; i < len(words); i++ {
		switch {
		case isForwarded(words, i):
			kept = append(kept, words[i])
		case slices.Contains(sideOutputWithValue, words[i]):
			i++
		case !sideOutput.MatchString(words[i]):
			kept = append(kept, words[i])
		}
	}
	return kept
}

// Flags are what follows the command for a unit: -g and the defaults, then the
// unit's own.
func (c CCommand) Flags(unit corpus.Unit, defaults ...string) []string {
	defaults = append([]string{"-g"}, defaults...)
	own, all := cSettings(c.passed), slices.Concat(defaults, withoutSideOutputs(unit.Flags))
	var flags []string
	for i, flag := range all {
		givesWay := i < len(defaults) || flag == "-g" || slices.Contains(unit.Implied, flag)
		if !givesWay || isForwarded(all, i) || own[cSetting(flag)] == "" {
			flags = append(flags, flag)
		}
	}
	if c.savesTemps {
		flags = append(flags, "-save-temps=obj")
	}
	return flags
}

// enables returns the flag that turns a setting on for a unit, or is empty.
func (c CCommand) enables(unit corpus.Unit, setting string) string {
	flag := cSettings(slices.Concat(c.passed, c.Flags(unit)))[setting]
	if !strings.HasPrefix(flag, setting) {
		return ""
	}
	return flag
}

// SplitsDWARF reports whether the user asks for split DWARF.
func (c CCommand) SplitsDWARF(unit corpus.Unit) bool { return c.enables(unit, splitSetting) != "" }

// Check refuses flags that cannot be honoured.
func (c CCommand) Check(unit corpus.Unit) error {
	if flag := c.enables(unit, ltoSetting); flag != "" && !unit.InProgram {
		return RefuseLTO(flag)
	}
	return CheckAgreement(cSettings(c.Words), cSettings(unit.Chosen()))
}

// Tools are how a project's build runs cc and cxx, which are forms of the command.
// The build's flags replace the defaults, and the user's replace both.
func (c CCommand) Tools(cc, cxx []string, dir string, flags []string) ([]Tool, error) {
	typed, passed := cSettings(c.Words), cSettings(c.passed)
	after := []string{"-fno-ident", "-gno-split-dwarf"}
	for _, name := range slices.Sorted(maps.Keys(passed)) {
		// A standard suits only one of the two languages.
		if typed[name] != "" && !strings.HasPrefix(name, "-std") || slices.Contains([]string{"-O", debugSetting, splitSetting}, name) {
			after = append(after, passed[name])
		}
	}
	if passed[debugSetting] != "" {
		flags = slices.DeleteFunc(slices.Clone(flags), func(flag string) bool { return flag == "-g" })
	}
	// A binary finds its .dwo files by the folder that it records.
	hideFolder := "-ffile-prefix-map="
	if c.SplitsDWARF(corpus.Unit{Flags: flags}) {
		hideFolder = "-fmacro-prefix-map="
	}
	after = slices.Concat(after, flags, []string{hideFolder + dir + "=."})
	defaults := []string{"-g", input.DefaultLevel}
	return []Tool{
		{Name: "cc", Variable: "CC", Before: slices.Concat(cc, defaults), After: after},
		{Name: "c++", Variable: "CXX", Before: slices.Concat(cxx, defaults), After: after},
	}, CheckAgreement(typed, cSettings(flags))
}
