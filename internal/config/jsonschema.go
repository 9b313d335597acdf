package config

import (
	"encoding"
	"encoding/json"
	"reflect"
)

// schemaNode is the part of JSON Schema that the configuration needs.
type schemaNode struct {
	Schema      string                `json:"$schema,omitempty"`
	Description string                `json:"description,omitempty"`
	Type        []string              `json:"type,omitempty"`
	Enum        []string              `json:"enum,omitempty"`
	Properties  map[string]schemaNode `json:"properties,omitempty"`
	Required    []string              `json:"required,omitempty"`
	Additional  json.RawMessage       `json:"additionalProperties,omitempty"`
	Items       *schemaNode           `json:"items,omitempty"`
	AnyOf       []schemaNode          `json:"anyOf,omitempty"`
}

// JSONSchema describes the file to editors.
func JSONSchema() []byte {
	root := describe(reflect.TypeFor[Config]())
	root.Schema = "http://json-schema.org/draft-07/schema#"
	return append(root.encode(), '\n')
}

func (n schemaNode) encode() []byte {
	// A schemaNode holds nothing that JSON cannot encode.
	text, _ := json.MarshalIndent(n, "", "  ")
	return text
}

func describe(t reflect.Type) schemaNode {
	value := reflect.New(t).Interface()
	_, parses := value.(encoding.TextUnmarshaler)
	_, isMapping := value.(mapping)
	options, limited := value.(choice)
	switch {
	case t.Kind() == reflect.Pointer:
		return describe(t.Elem())
	case limited:
		return schemaNode{Enum: options.choices()}
	case isMapping:
		return schemaNode{Type: []string{"object"}, Additional: describe(t.Elem().Field(1).Type).encode()}
	case t.Kind() == reflect.Slice:
		item := describe(t.Elem())
		return schemaNode{AnyOf: []schemaNode{{Type: []string{"array"}, Items: &item}, item}}
	case parses || t.Kind() == reflect.String:
		return schemaNode{Type: []string{"string", "number"}}
	case t.Kind() == reflect.Bool:
		return schemaNode{Type: []string{"boolean"}}
	case t.Kind() == reflect.Int:
		return schemaNode{Type: []string{"integer"}}
	}
	node := schemaNode{Type: []string{"object"}, Properties: map[string]schemaNode{}, Additional: json.RawMessage("false")}
	for _, field := range fieldsOf(t) {
		property := describe(field.valueType)
		property.Description = field.help
		node.Properties[field.key] = property
		if field.required {
			node.Required = append(node.Required, field.key)
		}
	}
	return node
}
