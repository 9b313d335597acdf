package lit

import (
	"errors"
	"fmt"
	"strings"
)

// Evaluator computes the contents of one test.
type Evaluator struct {
	Paths Paths
	// RunTool returns the module that command writes for input.
	RunTool func(command Command, input string) (string, error)
}

// Source is evaluated content.
type Source struct {
	Text string
	// FirstLine is the line of the test at which Text starts. It is 0 for text from elsewhere.
	FirstLine int
}

// ErrInputUnavailable is wrapped by errors that are the same with every compiler: a missing
// file or part, or content over the size limit.
var ErrInputUnavailable = errors.New("its input cannot be read")

var errTooLarge = fmt.Errorf("%w: it is over the limit of %d MiB", ErrInputUnavailable, maxFileBytes>>20)

// Evaluate computes content.
func (e Evaluator) Evaluate(content Content) (Source, error) {
	switch content := content.(type) {
	case WholeTest:
		text, err := Read(e.Paths.Test)
		return Source{text, 1}, err
	case Part:
		text, err := Read(e.Paths.Test)
		if err != nil {
			return Source{}, err
		}
		return extractPart(text, content.Name)
	case File:
		text, err := Read(e.Paths.Expand(content.Path))
		if err != nil {
			return Source{}, fmt.Errorf("%w: a file is missing or too large", ErrInputUnavailable)
		}
		return Source{Text: text}, nil
	case Literal:
		return Source{Text: e.Paths.Expand(content.Text)}, nil
	case Concatenation:
		return e.concatenate(content)
	case Filtered:
		return e.filter(content)
	case ToolOutput:
		input, err := e.Evaluate(content.Input)
		if err != nil {
			return Source{}, err
		}
		text, err := e.RunTool(content.Command, input.Text)
		return Source{Text: text}, err
	}
	return Source{}, fmt.Errorf("%w: %s", ErrInputUnavailable, GeneratedInput)
}

func (e Evaluator) concatenate(elements Concatenation) (Source, error) {
	var text strings.Builder
	firstLine := 0
	for i, element := range elements {
		source, err := e.Evaluate(element)
		if err != nil {
			return Source{}, err
		}
		if text.Len()+len(source.Text) > maxFileBytes {
			return Source{}, errTooLarge
		}
		if i == 0 {
			firstLine = source.FirstLine
		}
		text.WriteString(source.Text)
	}
	return Source{text.String(), firstLine}, nil
}

func (e Evaluator) filter(content Filtered) (Source, error) {
	source, err := e.Evaluate(content.Input)
	if err != nil {
		return Source{}, err
	}
	args := make([]string, len(content.Args))
	for i, arg := range content.Args {
		args[i] = e.Paths.Expand(arg)
	}
	filter, err := parseFilter(args)
	if err != nil {
		return Source{}, fmt.Errorf("%w: %w", ErrInputUnavailable, err)
	}
	source.Text, err = filter.apply(source.Text)
	return source, err
}
