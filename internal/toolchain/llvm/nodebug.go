package llvm

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/digate/digate/internal/corpus"
)

var identifier = regexp.MustCompile(`[A-Za-z_]\w*`)

// NoDebugFunctions lists the linkage names of a unit's functions that are marked
// nodebug. The IR has no such mark, and the syntax tree can run to gigabytes, so
// it is read only if a name near the attribute is one for which wanted holds, or
// if wanted is nil.
func (c *Clang) NoDebugFunctions(ctx context.Context, unit corpus.Unit, wanted func(name string) bool) ([]string, error) {
	if wanted != nil {
		source, err := c.frontEnd(ctx, unit, "-E", "-P", "-o", "-")
		if err != nil || !mayMark(source.Stdout, wanted) {
			return nil, err
		}
	}
	reader, writer := io.Pipe()
	var group errgroup.Group
	group.Go(func() error {
		_, err := c.streamFrontEnd(ctx, unit, writer, "-fsyntax-only", "-Xclang", "-ast-dump=json", "-o", "-")
		return errors.Join(err, writer.Close())
	})
	symbols, err := readNoDebug(reader)
	return symbols, errors.Join(err, reader.Close(), group.Wait())
}

// mayMark reports whether any declaration that has the attribute has a wanted name.
func mayMark(source []byte, wanted func(string) bool) bool {
	for offset := 0; ; {
		index := bytes.Index(source[offset:], []byte("nodebug"))
		if index < 0 {
			return false
		}
		index += offset
		start := bytes.LastIndexAny(source[:index], ";{}") + 1
		offset = len(source)
		if length := bytes.IndexAny(source[index:], ";{"); length >= 0 {
			offset = index + length
		}
		for _, name := range identifier.FindAll(source[start:offset], -1) {
			// A pragma marks a whole region, and an operator's name is no identifier.
			if word := string(name); word == "pragma" || word == "operator" || wanted(word) {
				return true
			}
		}
	}
}

// readNoDebug scans clang's JSON dump, which has one member on a line and indents
// a node's attributes two levels below its own members.
func readNoDebug(dump io.Reader) ([]string, error) {
	const attributeIndent = 4
	var symbols []string
	functionAt := map[int]bool{}
	symbolAt := map[int]string{}
	lines := bufio.NewScanner(dump)
	lines.Buffer(nil, 1<<28)
	for lines.Scan() {
		member := bytes.TrimLeft(lines.Bytes(), " ")
		indent := len(lines.Bytes()) - len(member)
		if kind, found := bytes.CutPrefix(member, []byte(`"kind": "`)); found {
			name, _, _ := strings.Cut(string(kind), `"`)
			functionAt[indent] = name == "FunctionDecl" || strings.HasPrefix(name, "CXX") && strings.HasSuffix(name, "Decl") && name != "CXXRecordDecl"
			symbolAt[indent] = ""
			if symbol := symbolAt[indent-attributeIndent]; name == "NoDebugAttr" && symbol != "" {
				symbols = append(symbols, symbol)
			}
		} else if quoted, found := bytes.CutPrefix(member, []byte(`"mangledName": `)); found && functionAt[indent] {
			var symbol string
			if err := json.Unmarshal(bytes.TrimSuffix(quoted, []byte(",")), &symbol); err != nil {
				return nil, err
			}
			symbolAt[indent] = symbol
		}
	}
	return symbols, lines.Err()
}
