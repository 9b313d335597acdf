package lit

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// filter is an invocation of sed or grep. It supports sed's commands s and d, with an optional
// regular expression as the address.
type filter struct {
	// args is the command line without files and without -i.
	args    []string
	files   []string
	inPlace bool
	edits   []lineEdit
}

// lineEdit is one command of a sed script.
type lineEdit struct {
	// address selects the lines to edit; nil selects all. isNegated inverts it.
	address   *regexp.Regexp
	isNegated bool
	// pattern is nil for a command that deletes the line.
	pattern *regexp.Regexp
	// template is the replacement, in the syntax of regexp.Expand.
	template string
	isGlobal bool
}

// parseFilter parses a command line that starts with sed or grep.
func parseFilter(words []string) (filter, error) {
	program := words[0]
	f := filter{args: []string{program}}
	var scripts []string
	var isExtended, isInverted, isFixed bool
	for i := 1; i < len(words); i++ {
		switch word := words[i]; {
		case word == "-e" && i+1 < len(words):
			i++
			scripts = append(scripts, words[i])
			continue
		case word == "-i" && program == "sed":
			f.inPlace = true
			continue
		case word == "-" || !strings.HasPrefix(word, "-"):
			f.files = append(f.files, word)
			continue
		case word == "-E" || word == "-r" && program == "sed":
			isExtended = true
		case word == "-v" && program == "grep":
			isInverted = true
		case word == "-F" && program == "grep":
			isFixed = true
		default:
			return filter{}, fmt.Errorf("the option %s of %s is not supported", word, program)
		}
		f.args = append(f.args, words[i])
	}
	if len(scripts) == 0 && len(f.files) > 0 {
		scripts, f.files = f.files[:1], f.files[1:]
	}
	if len(scripts) == 0 || program == "grep" && len(scripts) > 1 {
		return filter{}, fmt.Errorf("%s has %d scripts", program, len(scripts))
	}
	for _, script := range scripts {
		f.args = append(f.args, "-e", script)
	}
	if program == "sed" {
		var err error
		f.edits, err = parseSedScript(strings.Join(scripts, "\n"), isExtended)
		return f, err
	}
	pattern := scripts[0]
	if isFixed {
		pattern, isExtended = regexp.QuoteMeta(pattern), true
	}
	address, err := compilePOSIX(pattern, isExtended)
	f.edits = []lineEdit{{address: address, isNegated: !isInverted}}
	return f, err
}

// apply edits each line of text.
func (f filter) apply(text string) (string, error) {
	var output strings.Builder
	for line := range strings.Lines(text) {
		line, hasNewline := strings.CutSuffix(line, "\n")
		isDeleted := false
		for _, edit := range f.edits {
			if edit.address != nil && edit.address.MatchString(line) == edit.isNegated {
				continue
			}
			if isDeleted = edit.pattern == nil; isDeleted {
				break
			}
			var err error
			if line, err = edit.substitute(line, maxFileBytes-output.Len()); err != nil {
				return "", err
			}
		}
		if isDeleted {
			continue
		}
		output.WriteString(line)
		if hasNewline {
			output.WriteByte('\n')
		}
	}
	return output.String(), nil
}

func (e lineEdit) substitute(line string, maxBytes int) (string, error) {
	matchLimit := 1
	if e.isGlobal {
		matchLimit = -1
	}
	var edited []byte
	offset := 0
	for _, match := range e.pattern.FindAllStringSubmatchIndex(line, matchLimit) {
		edited = append(edited, line[offset:match[0]]...)
		edited = e.pattern.ExpandString(edited, e.template, line, match)
		offset = match[1]
		if len(edited) > maxBytes {
			return "", errTooLarge
		}
	}
	return string(edited) + line[offset:], nil
}

var errUnsupportedSed = errors.New("only the commands s and d of sed are supported")

func parseSedScript(script string, isExtended bool) ([]lineEdit, error) {
	var edits []lineEdit
	for {
		if script = strings.TrimLeft(script, "; \t\n"); script == "" {
			return edits, nil
		}
		edit, rest, err := parseSedCommand(script, isExtended)
		if err != nil {
			return nil, err
		}
		if script = strings.TrimLeft(rest, " \t"); script != "" && script[0] != ';' && script[0] != '\n' {
			return nil, errUnsupportedSed
		}
		edits = append(edits, edit)
	}
}

// parseSedCommand parses the first command of script.
func parseSedCommand(script string, isExtended bool) (edit lineEdit, rest string, err error) {
	if script[0] == '/' {
		address, afterAddress, found := cutDelimited(script[1:], '/')
		if !found {
			return edit, "", errUnsupportedSed
		}
		if edit.address, err = compilePOSIX(address, isExtended); err != nil {
			return edit, "", err
		}
		script, edit.isNegated = strings.CutPrefix(strings.TrimLeft(afterAddress, " "), "!")
	}
	if rest, isDelete := strings.CutPrefix(script, "d"); isDelete {
		return edit, rest, nil
	}
	if len(script) < 2 || script[0] != 's' {
		return edit, "", errUnsupportedSed
	}
	delimiter := script[1]
	pattern, rest, _ := cutDelimited(script[2:], delimiter)
	replacement, rest, found := cutDelimited(rest, delimiter)
	if !found {
		return edit, "", errUnsupportedSed
	}
	rest, edit.isGlobal = strings.CutPrefix(rest, "g")
	edit.template = convertReplacement(replacement)
	edit.pattern, err = compilePOSIX(pattern, isExtended)
	return edit, rest, err
}

// cutDelimited splits text at the first unescaped delimiter, and unescapes the earlier ones.
func cutDelimited(text string, delimiter byte) (field, rest string, found bool) {
	var unescaped []byte
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == delimiter:
			return string(unescaped), text[i+1:], true
		case text[i] == '\\' && i+1 < len(text):
			if i++; text[i] != delimiter {
				unescaped = append(unescaped, '\\')
			}
		}
		unescaped = append(unescaped, text[i])
	}
	return "", "", false
}

var replacementToken = regexp.MustCompile(`\\.|[&$]`)

// convertReplacement translates sed's replacement text to a template for regexp.Expand.
func convertReplacement(replacement string) string {
	return replacementToken.ReplaceAllStringFunc(replacement, func(token string) string {
		switch last := token[len(token)-1]; {
		case token == "&":
			return "${0}"
		case last == '$':
			return "$$"
		case last >= '0' && last <= '9':
			return "${" + token[1:] + "}"
		case last == 'n':
			return "\n"
		case last == 't':
			return "\t"
		}
		return token[1:]
	})
}
