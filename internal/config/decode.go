package config

import (
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

const (
	mostFaults = 100
	// Aliases can repeat a node without bound, so each visit spends its text's
	// length and nodeCost from a budget.
	budget   = 16 * MaxBytes
	nodeCost = 64
)

// decoder fills the schema's types from YAML nodes. Unlike yaml.Unmarshal, it
// goes on after a fault and remembers where each value was written.
type decoder struct {
	file   string
	faults Faults
	// nodes is keyed by pointers to the decoded values.
	nodes map[any]*yaml.Node
	spent int
}

func (d *decoder) fault(at *yaml.Node, format string, args ...any) {
	fault := Fault{d.file, at.Line, at.Column, fmt.Sprintf(format, args...)}
	if len(d.faults) < mostFaults && !slices.Contains(d.faults, fault) {
		d.faults = append(d.faults, fault)
	}
}

func (d *decoder) exhausted() bool { return d.spent > budget }

// visit follows an alias. It returns nil once the budget is spent.
func (d *decoder) visit(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if d.spent += nodeCost + len(node.Value); d.exhausted() {
		return nil
	}
	return node
}

// decode stores node in target, which the key names in messages. A key with no
// value leaves its default.
func (d *decoder) decode(key string, node *yaml.Node, target reflect.Value) {
	if node = d.visit(node); node == nil {
		return
	}
	pointer := target.Addr().Interface()
	d.nodes[pointer] = node
	parser, parses := pointer.(encoding.TextUnmarshaler)
	_, isMapping := pointer.(mapping)
	switch {
	case !strings.HasPrefix(node.ShortTag(), "!!"):
		d.fault(node, `%s: %s is a YAML tag; quote a value that starts with "!"`, key, quote(node.Tag))
	case isNull(node) && target.Kind() != reflect.Slice && target.Kind() != reflect.Struct:
		d.fault(node, "%s has no value", key)
	case isNull(node) && target.Kind() == reflect.Slice:
		target.SetZero()
	case isNull(node):
	case target.Kind() == reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		d.decode(key, node, target.Elem())
	case parses && node.Kind == yaml.ScalarNode:
		if err := parser.UnmarshalText([]byte(node.Value)); err != nil {
			d.fault(node, "%s: %s %v", key, quote(node.Value), err)
		}
	case isMapping:
		d.decodeMapping(key, node, target)
	case target.Kind() == reflect.Slice:
		d.decodeList(key, node, target)
	case target.Kind() == reflect.Struct && !parses:
		d.decodeStruct(key, node, target)
	case node.Kind != yaml.ScalarNode:
		d.fault(node, "%s takes a single value", key)
	default:
		d.decodeScalar(key, node, target)
	}
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

func (d *decoder) decodeScalar(key string, node *yaml.Node, target reflect.Value) {
	options, limited := reflect.TypeAssert[choice](target)
	switch {
	case limited:
		chosen, valid := lookUp(node.Value, options.choices())
		if !valid {
			d.fault(node, "%s: %s", key, unknown("value", node.Value, options.choices()))
		}
		target.SetString(chosen)
	case target.Kind() == reflect.String:
		target.SetString(node.Value)
	default:
		unquoted := yaml.Node{Kind: yaml.ScalarNode, Value: node.Value}
		truncates := target.Kind() == reflect.Int && unquoted.ShortTag() != "!!int"
		if truncates || unquoted.Decode(target.Addr().Interface()) != nil {
			wanted := map[reflect.Kind]string{reflect.Bool: "true or false", reflect.Int: "a whole number"}
			d.fault(node, "%s: %s is not %s", key, quote(node.Value), wanted[target.Kind()])
		}
	}
}

// decodeList takes a lone item as a list of one.
func (d *decoder) decodeList(key string, node *yaml.Node, target reflect.Value) {
	items := listed(node)
	target.Set(reflect.MakeSlice(target.Type(), len(items), len(items)))
	for i, item := range items {
		if isNull(item) {
			d.fault(item, "%s has an empty item", key)
		} else {
			d.decode(key, item, target.Index(i))
		}
	}
}

func listed(node *yaml.Node) []*yaml.Node {
	if node.Kind == yaml.SequenceNode {
		return node.Content
	}
	return []*yaml.Node{node}
}

func (d *decoder) decodeMapping(key string, node *yaml.Node, target reflect.Value) {
	pairs := d.pairs(key, node)
	target.Set(reflect.MakeSlice(target.Type(), len(pairs), len(pairs)))
	for i, pair := range pairs {
		d.nodes[target.Index(i).Addr().Interface()] = pair.key
		d.decode(key, pair.key, target.Index(i).Field(0))
		d.decode(key, pair.value, target.Index(i).Field(1))
	}
}

func (d *decoder) decodeStruct(key string, node *yaml.Node, target reflect.Value) {
	fields := fieldsOf(target.Type())
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.key
	}
	given := map[string]bool{}
	for _, pair := range d.pairs(key, node) {
		name, valid := lookUp(pair.key.Value, names)
		if !valid {
			d.fault(pair.key, "%s", unknown("key", name, names))
			continue
		}
		given[name] = true
		d.decode(name, pair.value, target.Field(slices.Index(names, name)))
	}
	for _, field := range fields {
		if field.required && !given[field.key] && node.Kind == yaml.MappingNode {
			d.fault(node, "%s lacks the key %q", key, field.key)
		}
	}
}

type pair struct{ key, value *yaml.Node }

// pairs lists a mapping's own keys, then those it merges in with "<<".
func (d *decoder) pairs(key string, node *yaml.Node) []pair {
	if node.Kind != yaml.MappingNode {
		d.fault(node, `%s takes "key: value" pairs`, key)
		return nil
	}
	var own, merged []pair
	seen := map[string]*yaml.Node{}
	for both := range slices.Chunk(node.Content, 2) {
		name := d.visit(both[0])
		switch {
		case name == nil:
			return nil
		case name.ShortTag() == "!!merge":
			for _, source := range listed(both[1]) {
				if source = d.visit(source); source != nil {
					merged = append(merged, d.pairs(key, source)...)
				}
			}
		case seen[strings.ToLower(name.Value)] != nil:
			d.fault(name, "the key %s was already given on line %d", quote(name.Value), seen[strings.ToLower(name.Value)].Line)
		default:
			seen[strings.ToLower(name.Value)] = name
			own = append(own, pair{name, both[1]})
		}
	}
	for _, inherited := range merged {
		if name := strings.ToLower(inherited.key.Value); seen[name] == nil && !d.exhausted() {
			seen[name] = inherited.key
			own = append(own, inherited)
		}
	}
	return own
}

// field is a key of the schema.
type field struct {
	key, help string
	required  bool
	valueType reflect.Type
}

func fieldsOf(structure reflect.Type) []field {
	var fields []field
	for declared := range structure.Fields() {
		key, required := strings.CutSuffix(declared.Tag.Get("yaml"), ",required")
		fields = append(fields, field{key, declared.Tag.Get("help"), required, declared.Type})
	}
	return fields
}
