package gate

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"
)

// formula is a compiled Derived expression.
type formula struct {
	program *vm.Program
	uses    []string
}

// metricNames turns a.b.c and metric("a.b-c") into plain identifiers.
type metricNames struct{}

func (metricNames) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.MemberNode:
		owner, named := n.Node.(*ast.IdentifierNode)
		if property, literal := n.Property.(*ast.StringNode); named && literal {
			ast.Patch(node, &ast.IdentifierNode{Value: owner.Value + "." + property.Value})
		}
	case *ast.CallNode:
		if callee, named := n.Callee.(*ast.IdentifierNode); named && callee.Value == "metric" && len(n.Arguments) == 1 {
			if name, literal := n.Arguments[0].(*ast.StringNode); literal {
				ast.Patch(node, &ast.IdentifierNode{Value: name.Value})
			}
		}
	}
}

// identifiers lists the metrics in an expression, and finds what is not arithmetic.
// With loops, variables or strings, a short one could run for ever or fill memory.
type identifiers struct {
	names   []string
	refused bool
}

var functions = []string{"abs", "ceil", "floor", "round", "min", "max"}

func (i *identifiers) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.IdentifierNode:
		if !slices.Contains(i.names, n.Value) {
			i.names = append(i.names, n.Value)
		}
	case *ast.BinaryNode:
		i.refused = i.refused || n.Operator == ".."
	case *ast.BuiltinNode:
		i.refused = i.refused || !slices.Contains(functions, n.Name)
	case *ast.IntegerNode, *ast.FloatNode, *ast.UnaryNode, *ast.ConditionalNode:
	default:
		i.refused = true
	}
}

func compileFormula(expression string) (formula, error) {
	tree, err := parser.Parse(expression)
	if err != nil {
		return formula{}, firstLine(err)
	}
	var used identifiers
	ast.Walk(&tree.Node, metricNames{})
	ast.Walk(&tree.Node, &used)
	if used.refused {
		return formula{}, errors.New("an expression has only metrics, numbers, operators and the functions " + strings.Join(functions, ", "))
	}
	environment := map[string]float64{}
	for _, name := range used.names {
		environment[name] = 0
	}
	program, err := expr.Compile(expression, expr.Env(environment), expr.Patch(metricNames{}), expr.AsFloat64())
	return formula{program, used.names}, firstLine(err)
}

// firstLine drops the drawing of the expression that follows expr's messages.
func firstLine(err error) error {
	if err == nil {
		return nil
	}
	message, _, _ := strings.Cut(err.Error(), "\n")
	return errors.New(message)
}

// CheckExpression returns the names of the metrics that a Derived expression
// uses, or what is wrong with it.
func CheckExpression(expression string) ([]string, error) {
	compiled, err := compileFormula(expression)
	return compiled.uses, err
}

// evaluate is nil if an operand is missing or the result is not a number.
func (f formula) evaluate(value func(name string) *float64) *float64 {
	environment := map[string]float64{}
	for _, name := range f.uses {
		operand := value(name)
		if operand == nil {
			return nil
		}
		environment[name] = *operand
	}
	output, err := expr.Run(f.program, environment)
	if number, ok := output.(float64); err == nil && ok && !math.IsNaN(number) && !math.IsInf(number, 0) {
		return &number
	}
	return nil
}
