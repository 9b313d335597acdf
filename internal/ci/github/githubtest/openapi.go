// Package githubtest has what tests need in place of github.com: a strict fake
// of its API, a real Gitea, and the payloads of its events.
package githubtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/digate/digate/internal/testkit"
)

// Tool is the path of something that scripts/test installs.
func Tool(t testing.TB, name string) string {
	t.Helper()
	testkit.SkipIfShort(t)
	path := toolPath(name)
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("%v; scripts/test installs it", err)
	}
	return path
}

func toolPath(name string) string {
	return filepath.Join(cmp.Or(os.Getenv("DIGATE_TOOLS"), "/var/cache/digate-tools"), name)
}

var componentReference = regexp.MustCompile(`"#/components/(\w+)/([^"]+)"`)

// description is GitHub's OpenAPI description, cut down to the fake's paths,
// since the whole takes many seconds to load.
var description = sync.OnceValues(func() (*openapi3.T, error) {
	type components map[string]map[string]json.RawMessage
	var whole, kept struct {
		OpenAPI    string                     `json:"openapi"`
		Paths      map[string]json.RawMessage `json:"paths"`
		Components components                 `json:"components"`
	}
	text, err := os.ReadFile(toolPath("github-openapi.json"))
	if err == nil {
		err = json.Unmarshal(text, &whole)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; scripts/test installs it", err)
	}
	kept.OpenAPI, kept.Paths, kept.Components = whole.OpenAPI, map[string]json.RawMessage{}, components{}
	for _, route := range routes {
		kept.Paths[route.path] = whole.Paths[route.path]
	}
	for queue := slices.Collect(maps.Values(kept.Paths)); len(queue) > 0; queue = queue[1:] {
		for _, match := range componentReference.FindAllStringSubmatch(string(queue[0]), -1) {
			kind, name := match[1], match[2]
			if kept.Components[kind] == nil {
				kept.Components[kind] = map[string]json.RawMessage{}
			}
			if kept.Components[kind][name] == nil {
				kept.Components[kind][name] = whole.Components[kind][name]
				queue = append(queue, whole.Components[kind][name])
			}
		}
	}
	if text, err = json.Marshal(kept); err != nil {
		return nil, err
	}
	return openapi3.NewLoader().LoadFromData(text)
})

const someTime = "2027-01-01T00:00:00Z"

// object is JSON whose shape the description gives.
type object = map[string]any

// conform completes a value with the fields that its schema requires and the
// fake does not model. It refuses a field that the schema does not have.
func conform(schema *openapi3.Schema, value any) (result any, err error) {
	for _, alternative := range slices.Concat(schema.OneOf, schema.AnyOf) {
		if result, err = conform(alternative.Value, value); err == nil {
			return result, nil
		}
	}
	switch given := value.(type) {
	case nil:
		return placeholder(schema)
	case []any:
		if schema.Items == nil {
			return nil, fmt.Errorf("%q is not a list", schema.Title)
		}
		items := make([]any, len(given))
		for i := range given {
			if items[i], err = conform(schema.Items.Value, given[i]); err != nil {
				return nil, err
			}
		}
		return items, nil
	case object:
		fields := object{}
		for _, name := range slices.AppendSeq(slices.Clone(schema.Required), maps.Keys(given)) {
			switch property := schema.Properties[name]; {
			case property != nil:
				fields[name], err = conform(property.Value, given[name])
			case given[name] != nil:
				err = fmt.Errorf("%q has no field %q", schema.Title, name)
			default:
				// The description requires a few fields that it does not define.
				fields[name] = nil
			}
			if err != nil {
				return nil, err
			}
		}
		return fields, nil
	}
	return value, nil
}

func placeholder(schema *openapi3.Schema) (any, error) {
	switch {
	case schema.Nullable:
		return nil, nil
	case len(schema.Enum) > 0:
		return schema.Enum[0], nil
	case schema.Format == "date-time":
		return someTime, nil
	case schema.Type.Is("object"):
		return conform(schema, object{})
	}
	return map[string]any{"string": "", "integer": 0, "number": 0, "boolean": false, "array": []any{}}[schema.Type.Slice()[0]], nil
}
