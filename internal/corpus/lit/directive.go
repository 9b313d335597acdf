package lit

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Keyword is the name of a directive.
type Keyword string

// The keywords of conditions. If and IfElse are not directives: they mark the condition of a run
// inside %if. With IfElse, the RUN line runs a tool whichever branch is taken.
const (
	Requires    Keyword = "REQUIRES"
	Unsupported Keyword = "UNSUPPORTED"
	XFail       Keyword = "XFAIL"
	If          Keyword = "%if"
	IfElse      Keyword = "%if-else"
)

const keywordRun Keyword = "RUN"

// directive is one directive, with its continuation lines joined.
type directive struct {
	keyword Keyword
	line    int
	text    string
}

func (d directive) isCondition() bool {
	return d.keyword == Requires || d.keyword == Unsupported || d.keyword == XFail
}

var (
	directivePattern = regexp.MustCompile(`(RUN|DEFINE|REDEFINE|REQUIRES|UNSUPPORTED|XFAIL):(.*)|END\.\s*$`)
	// directiveMarkers reject most lines much faster than directivePattern does.
	directiveMarkers  = []string{"RUN:", "DEFINE:", "REQUIRES:", "UNSUPPORTED:", "XFAIL:", "END."}
	lineNumberPattern = regexp.MustCompile(`%\(line *(?:([-+]) *(\d+))?\)`)
)

// parseDirectives returns the directives of text that precede "END.".
func parseDirectives(text string) ([]directive, error) {
	var directives []directive
	// unfinished has the index of the directive that the next line with a keyword continues.
	unfinished := map[Keyword]int{}
	lineNumber := 0
	for line := range strings.Lines(text) {
		lineNumber++
		if !slices.ContainsFunc(directiveMarkers, func(marker string) bool { return strings.Contains(line, marker) }) {
			continue
		}
		match := directivePattern.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		keyword := Keyword(match[1])
		if keyword == "" {
			break
		}
		index, isContinuation := unfinished[keyword]
		if !isContinuation {
			index = len(directives)
			directives = append(directives, directive{keyword: keyword, line: lineNumber})
		}
		fragment, continues := strings.CutSuffix(strings.TrimRight(match[2], " \t\r"), `\`)
		current := &directives[index]
		current.text += substituteLineNumber(fragment, lineNumber)
		if len(current.text) > maxCommandBytes {
			return nil, fmt.Errorf("line %d: the directive is over the limit of %d bytes", current.line, maxCommandBytes)
		}
		if continues {
			unfinished[keyword] = index
		} else {
			delete(unfinished, keyword)
		}
	}
	for index, d := range directives {
		if pending, found := unfinished[d.keyword]; found && pending == index {
			return nil, fmt.Errorf("line %d: the directive continues past the end of the test", d.line)
		}
	}
	return directives, nil
}

// substituteLineNumber expands %(line), %(line+N) and %(line-N).
func substituteLineNumber(text string, lineNumber int) string {
	return lineNumberPattern.ReplaceAllStringFunc(text, func(reference string) string {
		match := lineNumberPattern.FindStringSubmatch(reference)
		offset, _ := strconv.Atoi(match[1] + match[2])
		return strconv.Itoa(lineNumber + offset)
	})
}
