package lit

import (
	"fmt"
	"iter"
)

// Content is the contents of a pipe or a file, as an expression over the test's own files.
type Content interface {
	// operands returns the contents that it is computed from.
	operands() []Content
}

type (
	// WholeTest is the text of the test.
	WholeTest struct{}
	// Part is the section of the test that split-file writes to the file Name.
	Part struct{ Name string }
	// File is a file in the source tree. Path contains placeholders.
	File struct{ Path string }
	// Literal is text from a RUN line. It may contain placeholders.
	Literal struct{ Text string }
	// Concatenation is its elements, in order.
	Concatenation []Content
	// Filtered is Input after sed or grep.
	Filtered struct {
		Args  []string
		Input Content
	}
	// ToolOutput is the module that opt or llc writes for Input.
	ToolOutput struct {
		Command Command
		Input   Content
	}
	// unknown is content that cannot be reproduced.
	unknown struct{ reason Reason }
)

func (WholeTest) operands() []Content       { return nil }
func (Part) operands() []Content            { return nil }
func (File) operands() []Content            { return nil }
func (Literal) operands() []Content         { return nil }
func (unknown) operands() []Content         { return nil }
func (c Concatenation) operands() []Content { return c }
func (f Filtered) operands() []Content      { return []Content{f.Input} }

func (t ToolOutput) operands() []Content {
	operands := []Content{t.Input}
	for _, file := range t.Command.Files {
		operands = append(operands, file.Content)
	}
	return operands
}

// walkContent yields root and everything that it is computed from.
func walkContent(root Content) iter.Seq[Content] {
	return func(yield func(Content) bool) {
		for stack := []Content{root}; len(stack) > 0; {
			content := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			if content == nil {
				continue
			}
			if !yield(content) {
				return
			}
			stack = append(stack, content.operands()...)
		}
	}
}

// checkContent returns why content cannot be reproduced, or an empty Reason.
func checkContent(root Content) Reason {
	const maxNodes, maxToolRuns = 200, 8
	nodeCount, toolRunCount := 0, 0
	for content := range walkContent(root) {
		switch content := content.(type) {
		case unknown:
			return content.reason
		case ToolOutput:
			toolRunCount++
		}
		if nodeCount++; nodeCount > maxNodes || toolRunCount > maxToolRuns {
			return TooManyCommands
		}
	}
	return ""
}

// simplifyContent replaces content that cannot be reproduced by the reason, which bounds its size.
func simplifyContent(content Content) Content {
	if reason := checkContent(content); reason != "" {
		return unknown{reason}
	}
	return content
}

// Key is equal for two runs of a test if they have the same command and input.
func (r Run) Key() string { return fmt.Sprintf("%#v %#v", r.Command, r.Input) }

// ListSourceFiles returns the paths, other than the test's own, that the run names in the source tree.
// Some may not exist.
func (r Run) ListSourceFiles(paths Paths) []string {
	var files []string
	for content := range walkContent(ToolOutput{r.Command, r.Input}) {
		switch content := content.(type) {
		case File:
			files = append(files, paths.Expand(content.Path))
		case ToolOutput:
			for _, arg := range content.Command.Args {
				if _, path := splitPathOption(arg); isSourcePath(path) && path != testFile {
					files = append(files, paths.Expand(path))
				}
			}
		}
	}
	return files
}
