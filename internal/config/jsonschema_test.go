package config

import (
	"bytes"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"gopkg.in/yaml.v3"
)

func TestJSONSchemaAgreesWithTheDecoder(t *testing.T) {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(JSONSchema()))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("digate.json", document); err != nil {
		t.Fatal(err)
	}
	schema := compiler.MustCompile("digate.json")
	// Editors read a date as a string, and yaml.v3 as a time.
	valid := strings.Replace(complete, "2027-03-01", `"2027-03-01"`, 1)
	for _, edit := range [][2]string{{}, {"keep:", "kept:"}, {"always", "often"}, {"dropped: note", "dropped: x"}, {"reason:", "file:"}} {
		text := []byte(strings.Replace(valid, edit[0], edit[1], 1))
		var value any
		if err := yaml.Unmarshal(text, &value); err != nil {
			t.Fatal(err)
		}
		_, decoderErr := Parse("c.yml", text, catalog)
		if schemaErr, wantValid := schema.Validate(value), edit[0] == ""; (schemaErr == nil) != wantValid || (decoderErr == nil) != wantValid {
			t.Errorf("%q: the schema says %v, the decoder %v", edit, schemaErr, decoderErr)
		}
	}
}
