package githubtest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Fields are values by their dotted paths in a payload.
type Fields map[string]any

// Payload writes a payload that GitHub has really sent for an event, with some
// of its fields replaced, and returns the file's path.
func Payload(t testing.TB, event string, fields Fields) string {
	t.Helper()
	var events []struct {
		Name     string
		Examples []json.RawMessage
	}
	text, err := os.ReadFile(Tool(t, "github-webhooks.json"))
	if err == nil {
		err = json.Unmarshal(text, &events)
	}
	payload := object{}
	for _, described := range events {
		if described.Name == strings.TrimSuffix(event, "_target") {
			err = json.Unmarshal(described.Examples[0], &payload)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	for path, value := range fields {
		parent, names := payload, strings.Split(path, ".")
		for _, name := range names[:len(names)-1] {
			parent, _ = parent[name].(object)
		}
		if _, present := parent[names[len(names)-1]]; !present {
			t.Fatalf("a %s payload has no %s", event, path)
		}
		parent[names[len(names)-1]] = value
	}
	path := filepath.Join(t.TempDir(), "event.json")
	if text, err = json.Marshal(payload); err == nil {
		err = os.WriteFile(path, text, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}
