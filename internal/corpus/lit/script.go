package lit

import (
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// interpreter tracks the data flow of a test's RUN lines, through pipes and temporary files.
type interpreter struct {
	fs *fileSystem
	// line is the number of the RUN line that is being interpreted.
	line int
	runs []Run
}

var toolInvocation = regexp.MustCompile(`(^|[\s|;(])(opt|llc)\s`)

// interpretScript returns the runs of opt and llc in script. isTrue evaluates its %if expressions.
func interpretScript(test testInfo, script []directive, isTrue func(expression string) bool) []Run {
	state := interpreter{fs: newFileSystem(test)}
	substitutions := substitutions{fileName: test.fileName}
	parser := syntax.NewParser()
	for _, d := range script {
		if d.keyword != keywordRun {
			substitutions.define(d.text)
			continue
		}
		state.line = d.line
		commandLine := substitutions.expand(expandConditionals(d.text, isTrue))
		file, err := parser.Parse(strings.NewReader(escapeWordParentheses(commandLine)), "")
		if err == nil {
			state.interpretStatements(file.Stmts, unknown{NoInput})
		} else if toolInvocation.MatchString(commandLine) {
			state.runs = append(state.runs, Run{Line: d.line, Unusable: InvalidSyntax})
		}
	}
	return state.runs
}

// pipelineOption matches a quoted string, or an unquoted -passes option that has parentheses.
var pipelineOption = regexp.MustCompile(`'[^']*'|"(?:[^"\\]|\\.)*"|\s--?(?:passes|p)[= ][^\s'"|;&\\]*\([^\s'"|;&\\]*`)

// escapeWordParentheses escapes the parentheses in -passes=function(gvn), which lit's own shell
// accepts without quotes.
func escapeWordParentheses(commandLine string) string {
	if !strings.Contains(commandLine, "(") {
		return commandLine
	}
	return pipelineOption.ReplaceAllStringFunc(commandLine, func(match string) string {
		if match[0] == '\'' || match[0] == '"' {
			return match
		}
		return strings.NewReplacer("(", `\(`, ")", `\)`).Replace(match)
	})
}

// interpretStatements returns the standard output of a sequence of statements.
func (s *interpreter) interpretStatements(statements []*syntax.Stmt, stdin Content) Content {
	var outputs Concatenation
	for _, statement := range statements {
		outputs = append(outputs, s.interpretStatement(statement, stdin))
	}
	if len(outputs) == 1 {
		return outputs[0]
	}
	return simplifyContent(outputs)
}

// interpretStatement returns the standard output of statement.
func (s *interpreter) interpretStatement(statement *syntax.Stmt, stdin Content) Content {
	for _, redirect := range statement.Redirs {
		if redirect.Op == syntax.RdrIn {
			stdin = s.fs.read(unquoteWord(redirect.Word))
		}
	}
	stdout := s.interpretCommand(statement.Cmd, stdin, statement.Negated)
	for _, redirect := range statement.Redirs {
		target := unquoteWord(redirect.Word)
		isStdout := redirect.N == nil || redirect.N.Value == "1"
		switch {
		case redirect.Op != syntax.RdrOut && redirect.Op != syntax.AppOut && redirect.Op != syntax.RdrAll:
		case !isStdout:
			s.fs.write(target, unknown{GeneratedInput})
		case redirect.Op == syntax.AppOut:
			s.fs.appendTo(target, stdout)
			stdout = Literal{}
		default:
			s.fs.write(target, stdout)
			stdout = Literal{}
		}
	}
	return stdout
}

func (s *interpreter) interpretCommand(command syntax.Command, stdin Content, isNegated bool) Content {
	switch command := command.(type) {
	case *syntax.BinaryCmd:
		if command.Op == syntax.Pipe || command.Op == syntax.PipeAll {
			return s.interpretStatement(command.Y, s.interpretStatement(command.X, stdin))
		}
		return s.interpretStatements([]*syntax.Stmt{command.X, command.Y}, stdin)
	case *syntax.Block:
		return s.interpretStatements(command.Stmts, stdin)
	case *syntax.Subshell:
		directory := s.fs.workingDirectory
		defer func() { s.fs.workingDirectory = directory }()
		return s.interpretStatements(command.Stmts, stdin)
	case *syntax.CallExpr:
		words := make([]string, len(command.Args))
		for i, word := range command.Args {
			words[i] = unquoteWord(word)
		}
		return simplifyContent(s.interpretProgram(words, stdin, isNegated))
	case nil:
		return Literal{}
	}
	// A loop or a conditional statement is not emulated.
	if toolInvocation.MatchString(printNode(command)) {
		s.runs = append(s.runs, Run{Line: s.line, Unusable: InvalidSyntax})
	}
	return unknown{GeneratedInput}
}

var (
	unquotedEscape = regexp.MustCompile(`\\(.)`)
	quotedEscape   = regexp.MustCompile(`\\(["\\])`)
)

// unquoteWord removes the quotes of word. Lit expands no variable and no command substitution.
func unquoteWord(word *syntax.Word) string {
	var text strings.Builder
	for _, part := range word.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(unquotedEscape.ReplaceAllString(part.Value, "$1"))
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			quoted := printNode(part)
			text.WriteString(quotedEscape.ReplaceAllString(quoted[1:len(quoted)-1], "$1"))
		default:
			text.WriteString(printNode(part))
		}
	}
	return text.String()
}

func printNode(node syntax.Node) string {
	var text strings.Builder
	_ = syntax.NewPrinter().Print(&text, node) // Writing to a strings.Builder cannot fail.
	return text.String()
}
