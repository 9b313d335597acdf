package lit

import (
	"regexp"
	"strings"
)

var (
	// outputOption only selects what is printed, or needs a build with assertions to print it.
	outputOption = regexp.MustCompile(`^--?(S|f|disable-output|stats|stats-json|debug|time-passes|` +
		`print-(after|before|changed|pipeline-passes|module-scope|pass-numbers).*|debug-pass-manager(=.*)?|` +
		`enable-debugify|debugify.*|check-debugify|verify-(each-)?debuginfo-preserve|thinlto-bc|thinlto-split-lto-unit|module-summary)$`)
	// outputOptionWithValue is an outputOption whose value may be the next word.
	outputOptionWithValue = regexp.MustCompile(`^--?(debug-only|filetype|print-after|print-before|debug-pass)(=|$)`)
	// secondaryOutputOption names a file that the tool writes in addition to its output.
	secondaryOutputOption = regexp.MustCompile(`^--?(pass-remarks-output|info-output-file|thin-link-bitcode-file|split-dwarf-output|` +
		`verify-di-preserve-export|debugify-export|[\w-]*-write-summary|[\w-]*dump-directory|[\w-]*-dot-[\w-]*prefix)(=|$)`)
	// joinedOption is normalised to one word, whichever way the test spells it.
	joinedOption = regexp.MustCompile(`^--?(o|p|passes|run-pass|stop-after|stop-before|start-after|start-before|x|split-dwarf-file)(=|$)`)
)

// arguments is the command line of an LLVM tool, separated by purpose.
type arguments struct {
	// options determine what the tool does to input.
	options []string
	// files are the temporary files that options name.
	files []TemporaryFile
	input Content
	// outputPath is the value of -o.
	outputPath       string
	secondaryOutputs []string
	unusable         Reason
}

func (s *interpreter) parseArguments(words []string, stdin Content) arguments {
	parsed := arguments{input: stdin}
	words = joinOptionValues(words)
	inputIndex := s.findInputOperand(words, stdin != unknown{NoInput})
	for i, word := range words {
		name, value, _ := strings.Cut(word, "=")
		name = strings.TrimLeft(name, "-")
		switch {
		case i == inputIndex:
			parsed.input = s.fs.read(word)
		case secondaryOutputOption.MatchString(word):
			parsed.secondaryOutputs = append(parsed.secondaryOutputs, value)
		case word == "-" || outputOption.MatchString(word) || outputOptionWithValue.MatchString(word):
		case !joinedOption.MatchString(word):
			s.addOption(&parsed, word)
		case name == "o":
			parsed.outputPath = value
		case name == "p":
			s.addOption(&parsed, "-passes="+value)
		default:
			s.addOption(&parsed, "-"+name+"="+value)
		}
	}
	return parsed
}

// joinOptionValues rewrites "-name value" as "-name=value", for the options that are known to have a value.
func joinOptionValues(words []string) []string {
	var joined []string
	for i := 0; i < len(words); i++ {
		word := words[i]
		hasValue := outputOptionWithValue.MatchString(word) || secondaryOutputOption.MatchString(word) || joinedOption.MatchString(word)
		if hasValue && !strings.Contains(word, "=") && i+1 < len(words) {
			i++
			word += "=" + words[i]
		}
		joined = append(joined, word)
	}
	return joined
}

// findInputOperand returns the index of the word that names the input file, or -1. A path after
// an option without "=" may be the value of that option.
func (s *interpreter) findInputOperand(words []string, hasStdin bool) int {
	candidate := -1
	for i, word := range words {
		isPath := strings.HasPrefix(word, placeholderPrefix) || s.fs.exists(word) || word == "/dev/null" ||
			isSourcePath(s.fs.workingDirectory) && moduleFileName.MatchString(word)
		if !isPath {
			continue
		}
		followsOption := i > 0 && strings.HasPrefix(words[i-1], "-") && !strings.Contains(words[i-1], "=") && !outputOption.MatchString(words[i-1])
		switch {
		case !followsOption || s.fs.resolve(word) == testFile && !strings.HasSuffix(words[i-1], "file"):
			return i
		case !hasStdin && !strings.HasSuffix(words[i-1], "file") && (candidate < 0 || moduleFileName.MatchString(word)):
			candidate = i
		}
	}
	return candidate
}

var moduleFileName = regexp.MustCompile(`^[^-].*\.(ll|bc|mir)$`)

// addOption adds option to parsed, with the temporary file that it reads, if any.
func (s *interpreter) addOption(parsed *arguments, option string) {
	prefix, name := splitPathOption(option)
	switch {
	case strings.HasPrefix(strings.TrimLeft(option, "-"), "load-pass-plugin") || strings.TrimLeft(prefix, "-") == "load=" || option == "-load":
		parsed.unusable = LoadsPlugin
	case strings.HasPrefix(name, "%"):
		parsed.unusable = UnknownSubstitution
	case name != "" && s.fs.exists(name) && isTemporaryPath(s.fs.resolve(name)):
		content := s.fs.read(name)
		if checkContent(content) != "" {
			parsed.unusable = GeneratedOptionFile
		}
		option = prefix + s.fs.resolve(name)
		parsed.files = append(parsed.files, TemporaryFile{s.fs.resolve(name), content})
	case isTemporaryPath(name) && s.fs.mayBeGenerated(s.fs.resolve(name)):
		parsed.unusable = GeneratedOptionFile
	case isTemporaryPath(name):
		parsed.secondaryOutputs = append(parsed.secondaryOutputs, name)
	}
	parsed.options = append(parsed.options, option)
}

// splitPathOption splits "-name=value" after the equals sign. Any other word is all value.
func splitPathOption(word string) (prefix, value string) {
	if name, value, found := strings.Cut(word, "="); found && strings.HasPrefix(name, "-") {
		return name + "=", value
	}
	return "", word
}
