package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strconv"

	"gopkg.in/yaml.v3"

	"github.com/digate/digate/gate"
)

// MaxBytes bounds the size of a configuration file.
const MaxBytes = 512 << 10

// Load reads the file at path, and calls it name in faults.
func Load(path, name string, catalog gate.Catalog) (Config, error) {
	file, err := os.Open(path)
	if err != nil {
		return Config{}, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	if err != nil {
		return Config{}, err
	}
	return Parse(name, text, catalog)
}

// Parse decodes and checks a configuration, whose metrics and rules must be in
// the catalog. The error is of type Faults, and has all of them.
func Parse(name string, text []byte, catalog gate.Catalog) (Config, error) {
	root, fault := parseDocument(text)
	if fault != nil {
		fault.File = name
		return Config{}, Faults{*fault}
	}
	config := Default()
	d := &decoder{file: name, nodes: map[any]*yaml.Node{}}
	d.decode("the file", root, reflect.ValueOf(&config).Elem())
	if d.exhausted() {
		return Config{}, Faults{{File: name, Message: "too large once its aliases are expanded"}}
	}
	d.validate(&config, catalog)
	if len(d.faults) > 0 {
		slices.SortStableFunc(d.faults, func(a, b Fault) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
		return Config{}, d.faults
	}
	return config, nil
}

var syntaxError = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)

func parseDocument(text []byte) (*yaml.Node, *Fault) {
	if len(text) > MaxBytes {
		return nil, &Fault{Message: fmt.Sprintf("larger than the limit of %d KiB", MaxBytes>>10)}
	}
	var root *yaml.Node
	for stream := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		switch err := stream.Decode(&document); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, &Fault{Message: `it is empty; start it with "version: 1"`}
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			parts := syntaxError.FindStringSubmatch(err.Error())
			line, _ := strconv.Atoi(parts[1])
			fault := &Fault{Line: line, Message: "not valid YAML: " + parts[2]}
			// Quoting shows the tab or the no-break space that the eye misses.
			if lines := bytes.Split(text, []byte("\n")); line > 0 && line <= len(lines) {
				fault.Message += ", near " + quote(string(lines[line-1]))
			}
			return nil, fault
		case isNull(document.Content[0]):
		case root != nil:
			return nil, &Fault{Line: document.Line, Column: document.Column, Message: `a second document starts here; remove the "---"`}
		default:
			root = document.Content[0]
		}
	}
}
