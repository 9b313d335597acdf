// Package remarks streams LLVM's optimisation remarks.
//
// The files are YAML, but of one fixed layout and up to gigabytes long, and a
// general YAML decoder takes as long over them as the compiler did.
package remarks

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// Remark is one document of a remarks file.
type Remark struct {
	// Kind is Passed, Missed or Analysis.
	Kind, Pass, Name, Function string
	Location                   Location
	Args                       []Arg
}

// Location is a position in the source.
type Location struct {
	File         string
	Line, Column int
}

// Arg is a named part of a remark's message.
type Arg struct {
	Key, Value string
	// Located is whether what it names has debug info.
	Located bool
}

// Arg is the first value with a key, or empty.
func (r *Remark) Arg(key string) string {
	for _, arg := range r.Args {
		if arg.Key == key {
			return arg.Value
		}
	}
	return ""
}

// Int is a numeric argument, or 0.
func (r *Remark) Int(key string) int {
	number, _ := strconv.Atoi(r.Arg(key))
	return number
}

// Limits on one remark.
const (
	maxLine = 16 << 20
	maxArgs = 1 << 20
)

// Read calls visit with each remark, which is valid only during the call.
func Read(r io.Reader, visit func(*Remark)) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 256<<10), maxLine)
	var remark Remark
	var flow []byte
	number := 0
	for lines.Scan() {
		number++
		line := lines.Bytes()
		if flow != nil {
			// LLVM folds a long location.
			if flow = append(append(flow, ' '), bytes.TrimSpace(line)...); !bytes.HasSuffix(flow, []byte("}")) && len(flow) <= maxLine {
				continue
			}
			line, flow = flow, nil
		}
		switch {
		case bytes.HasPrefix(line, []byte("--- !")):
			remark = Remark{Kind: string(line[len("--- !"):]), Args: remark.Args[:0]}
		case remark.Kind == "" && len(line) > 0 || len(remark.Args) > maxArgs || len(line) > maxLine:
			return fmt.Errorf("remarks, line %d: not a remark: %.40q", number, line)
		case string(line) == "...":
			visit(&remark)
			remark.Kind = ""
		case bytes.HasPrefix(line, []byte("DebugLoc:")) && !bytes.HasSuffix(line, []byte("}")):
			flow = bytes.Clone(line)
		case bytes.HasPrefix(line, []byte("  - ")):
			key, value, _ := bytes.Cut(line[len("  - "):], []byte(":"))
			remark.Args = append(remark.Args, Arg{Key: string(key), Value: scalar(value)})
		case bytes.HasPrefix(line, []byte("    DebugLoc:")) && len(remark.Args) > 0:
			remark.Args[len(remark.Args)-1].Located = true
		default:
			remark.set(line)
		}
	}
	if lines.Err() != nil {
		return fmt.Errorf("remarks, line %d: %w", number+1, lines.Err())
	}
	if remark.Kind != "" {
		return fmt.Errorf("remarks, line %d: the last remark is cut short", number)
	}
	return nil
}

func (r *Remark) set(line []byte) {
	switch key, value, _ := bytes.Cut(line, []byte(":")); string(key) {
	case "Pass":
		r.Pass = scalar(value)
	case "Name":
		r.Name = scalar(value)
	case "Function":
		r.Function = scalar(value)
	case "DebugLoc":
		// The file comes first, and may hold anything, so the numbers are cut from the right.
		number := func(label string) int {
			index := max(0, bytes.LastIndex(value, []byte(label)))
			parsed, _ := strconv.Atoi(string(bytes.Trim(bytes.TrimPrefix(value[index:], []byte(label)), " ,}")))
			value = value[:index]
			return parsed
		}
		r.Location.Column = number("Column:")
		r.Location.Line = number("Line:")
		_, file, _ := bytes.Cut(value, []byte("File:"))
		r.Location.File = scalar(bytes.TrimRight(file, " ,"))
	}
}

func scalar(text []byte) string {
	text = bytes.TrimSpace(text)
	switch {
	case len(text) >= 2 && text[0] == '\'':
		return strings.ReplaceAll(string(text[1:len(text)-1]), "''", "'")
	case len(text) >= 2 && text[0] == '"':
		var decoded string
		if yaml.Unmarshal(text, &decoded) == nil {
			return decoded
		}
	}
	return string(text)
}
