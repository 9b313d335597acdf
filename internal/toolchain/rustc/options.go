package rustc

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/sys/disk"
	"github.com/digate/digate/internal/toolchain"
)

// options is a rustc command in which each option is one word with its value.
type options []string

var (
	mainFunction = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^(pub )?fn main\(`) })
	ownCrateType = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^#!\[crate_type\b`) })
)

// driver is the command for a unit, less its input and what to produce. rustc
// refuses most options twice, so a default is added only where none is given.
func (r *Rustc) driver(unit corpus.Unit) options {
	words := r.withDebugInfo(unit.Flags)
	words = r.withDefault(r.withDefault(words, "-Copt-level=", "3"), "--edition=", "2021")
	if source, _ := os.ReadFile(unit.Path()); !mainFunction().Match(source) && !ownCrateType().Match(source) {
		words = r.withDefault(words, "--crate-type=", "lib")
	}
	return words
}

func (r *Rustc) withDebugInfo(flags []string) options {
	return r.withDefault(withoutSideOutputs(slices.Concat(r.command, r.withoutPlainG(flags))), "-Cdebuginfo=", "2")
}

func withoutSideOutputs(words []string) options {
	return slices.DeleteFunc(joinOptions(words), func(word string) bool {
		return strings.HasPrefix(word, "--emit=") || strings.HasPrefix(word, "-Cincremental=")
	})
}

// wrappedOption is an option that digate must know of, wherever it comes from.
var wrappedOption = regexp.MustCompile(`^(-C(opt-level|debuginfo|llvm-args|split-debuginfo)=|-Zllvm-plugins=|--edition=|-L)`)

// all is a command with what a wrapper adds to it.
func (r *Rustc) all(words options) options { return slices.Concat(r.wrapped, words) }

// withoutPlainG drops a -g, which only repeats the default, if the command asks for
// another amount.
func (r *Rustc) withoutPlainG(flags []string) []string {
	asked := len(r.all(joinOptions(r.command)).values("-Cdebuginfo=")) > 0
	return slices.DeleteFunc(slices.Clone(flags), func(flag string) bool { return asked && flag == "-g" })
}

// listOption is a code generation option whose values add up.
var listOption = regexp.MustCompile(`^-C(llvm-args|link-args?|target-feature|passes|metadata|remark)=`)

func (o options) settings() toolchain.Settings {
	return toolchain.ReadSettings(o, func(word string) string {
		if !strings.HasPrefix(word, "-C") || listOption.MatchString(word) {
			return ""
		}
		name, _, _ := strings.Cut(word, "=")
		return name
	})
}

func (r *Rustc) checkAgreement(flags []string) error {
	return toolchain.CheckAgreement(joinOptions(r.command).settings(), joinOptions(r.withoutPlainG(flags)).settings())
}

// check refuses what one object cannot be compiled with.
func (r *Rustc) check(unit corpus.Unit) error {
	settings := r.all(r.driver(unit)).settings()
	isOn := func(name string) bool {
		_, value, _ := strings.Cut(settings[name], "=")
		return settings[name] != "" && !slices.Contains([]string{"off", "no", "n", "false"}, value)
	}
	switch {
	case isOn("-Clinker-plugin-lto"):
		return toolchain.RefuseLTO(settings["-Clinker-plugin-lto"])
	case isOn("-Csplit-debuginfo"):
		return fmt.Errorf("with %s rustc keeps the debug info only when it links; leave the flag out, or build a project", settings["-Csplit-debuginfo"])
	case isOn("-Ccodegen-units") && settings["-Ccodegen-units"] != "-Ccodegen-units=1":
		return fmt.Errorf("with %s a crate is several objects; leave the flag out, or build a project", settings["-Ccodegen-units"])
	}
	return r.checkAgreement(unit.Flags)
}

func (r *Rustc) withDefault(o options, prefix, value string) options {
	if len(r.all(o).values(prefix)) > 0 {
		return o
	}
	return append(o, prefix+value)
}

// joinOptions gives each option one spelling. It also takes C's -O2 and the like.
func joinOptions(words []string) options {
	var joined options
	for i := 0; i < len(words); i++ {
		word := words[i]
		if i+1 < len(words) && slices.Contains([]string{"-C", "-Z", "-L", "--codegen", "--edition", "--crate-type", "--target", "--sysroot", "--emit"}, word) {
			if len(word) > 2 {
				word += "="
			}
			i++
			word += words[i]
		}
		if option, long := strings.CutPrefix(word, "--codegen="); long {
			word = "-C" + option
		}
		if name, value, found := strings.Cut(word, "="); found && strings.HasPrefix(word, "-C") {
			word = strings.ReplaceAll(name, "_", "-") + "=" + value
		}
		switch {
		case word == "-g":
			word = "-Cdebuginfo=2"
		case word == "-O":
			word = "-Copt-level=3"
		case corpus.IsLevel(word):
			word = "-Copt-level=" + word[2:]
		}
		joined = append(joined, word)
	}
	return joined
}

func (o options) values(prefix string) []string {
	var values []string
	for _, word := range o {
		if value, found := strings.CutPrefix(word, prefix); found {
			values = append(values, value)
		}
	}
	return values
}

// list is the words of an option that takes several.
func (o options) list(prefix string) []string {
	return strings.Fields(strings.Join(o.values(prefix), " "))
}

func (o options) plugins() []string { return o.list("-Zllvm-plugins=") }

func (o options) level() string {
	levels := o.values("-Copt-level=")
	return levels[len(levels)-1]
}

// libraries are the crates that rustc may find through -L.
func (o options) libraries(dir string) []string {
	var files []string
	for _, folder := range o.values("-L") {
		files = append(files, filesIn(disk.Resolve(dir, folder[strings.IndexByte(folder, '=')+1:]), "lib")...)
	}
	return files
}
