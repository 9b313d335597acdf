package llvm

import (
	"regexp"
	"slices"
	"strings"
)

// Scope is what a pass runs on.
type Scope string

// The scopes of a pass.
const (
	ModuleScope   Scope = "module"
	SCCScope      Scope = "call-graph"
	FunctionScope Scope = "function"
	LoopScope     Scope = "loop"
	MachineScope  Scope = "machine"
)

// Pass is one place in a pipeline.
type Pass struct {
	// Name is the pipeline name, or the class name of a pass that has none.
	Name  string
	Scope Scope
	// Runnable is false for a pass that opt cannot be asked for by name, such as
	// one that a plugin only hooks into the default pipeline.
	Runnable bool
	// text has the parameters, and adaptor is the loop pass manager it needs.
	text, adaptor string
}

// Alone is a module pipeline that runs just this pass.
func (p Pass) Alone() string {
	switch p.Scope {
	case SCCScope:
		return "cgscc(" + p.text + ")"
	case FunctionScope:
		return "function(" + p.text + ")"
	case LoopScope:
		return "function(" + p.adaptor + "(" + p.text + "))"
	default:
		return p.text
	}
}

// bookkeeping passes only manage analyses, check or print.
func (p Pass) bookkeeping() bool {
	return slices.Contains([]string{"require", "invalidate", "verify", "print", "BitcodeWriterPass", "PrintModulePass"}, p.Name)
}

// containers matches the classes that only run other passes.
var containers = regexp.MustCompile(`(PassManager|PassAdaptor|WrapperPass|RepeatedPass)$`)

var anonymousNamespace = strings.NewReplacer("(anonymous namespace)::", "", "{anonymous}::", "", "`anonymous-namespace'::", "")

// className is a class as people write it, less template arguments.
func className(printed string) string {
	name, _, _ := strings.Cut(anonymousNamespace.Replace(printed), "<")
	return name
}

// flatten lists the passes of a pipeline as -print-pipeline-passes prints it,
// with every pass inside the adaptors it needs.
func flatten(pipeline string) []Pass {
	type level struct {
		scope   Scope
		adaptor string
	}
	var passes []Pass
	stack := []level{{scope: ModuleScope}}
	pipeline = anonymousNamespace.Replace(strings.TrimSpace(pipeline)) + ","
	start, angles := 0, 0
	for i, c := range pipeline {
		switch {
		case c == '<':
			angles++
		case c == '>':
			angles--
		case angles == 0 && (c == '(' || c == ')' || c == ','):
			text, current := pipeline[start:i], stack[len(stack)-1]
			start = i + 1
			switch name := className(text); {
			case c == '(' && name == "cgscc":
				stack = append(stack, level{scope: SCCScope})
			case c == '(' && name == "function":
				stack = append(stack, level{scope: FunctionScope})
			case c == '(' && (name == "loop" || name == "loop-mssa"):
				stack = append(stack, level{LoopScope, name})
			case c == '(':
				stack = append(stack, current)
			case text != "":
				passes = append(passes, Pass{Name: name, Scope: current.scope, Runnable: true, text: text, adaptor: current.adaptor})
			}
			if c == ')' && len(stack) > 1 {
				stack = stack[:len(stack)-1]
			}
		}
	}
	return slices.DeleteFunc(passes, Pass.bookkeeping)
}

// sequence is a module pipeline that runs passes in order. Neighbouring function
// passes share an adaptor, and so their analyses.
func sequence(passes []Pass) string {
	var text string
	for i, pass := range passes {
		if i > 0 && pass.Scope == FunctionScope && passes[i-1].Scope == FunctionScope {
			text = strings.TrimSuffix(text, ")") + "," + pass.text + ")"
		} else {
			text += "," + pass.Alone()
		}
	}
	return strings.TrimPrefix(text, ",")
}
