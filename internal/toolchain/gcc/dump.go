package gcc

import (
	"bufio"
	"bytes"
	"io"
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"
)

// body is a function in a GIMPLE or RTL dump, reduced to what decides where its
// variables have a value.
type body struct {
	symbol string
	// parameters are declarations, which RTL does not list.
	parameters []string
	// blocks starts with one for whatever is printed outside any.
	blocks []block
	// tracked means that var-tracking has run, so that the bindings hold in the
	// order printed, whatever the control flow.
	tracked bool
	// code digests the statements, or for RTL their kinds.
	code uint64
}

type block struct {
	number       int
	predecessors []int
	events       []event
}

// entry is the number that GCC gives the block before a function's first.
const entry = 0

type eventKind int

const (
	instruction eventKind = iota
	statement
	inlineEntry
	binding
)

type position struct {
	file string
	line int
}

type event struct {
	kind eventKind
	// at is zero if the dump gives no position.
	at position
	// declaration is what a binding is of: a name with its number, as in
	// "sumD.1990", or a temporary, as in "D#1".
	declaration string
	// value is a binding's expression; empty if the value is gone.
	value string
}

type dumpSyntax struct{ function, declaration, gimple, rtl, rtlPosition, temporary *regexp.Regexp }

var syntax = sync.OnceValue(func() dumpSyntax {
	return dumpSyntax{
		function:    regexp.MustCompile(`^;; Function .*\((\S+), funcdef_no`),
		declaration: regexp.MustCompile(`[\w$]+D\.\d+`),
		gimple:      regexp.MustCompile(`^ *(?:\[(.+?):(\d+):\d+[^\]]*\] )?# DEBUG (\S+)(?: s?=> (.*))?`),
		rtl:         regexp.MustCompile(`\(var_location(?::\w+)? (\S+) (.*)`),
		rtlPosition: regexp.MustCompile(`"([^"]+)":(\d+)|(\S+):(\d+) NOTE_INSN_`),
		temporary:   regexp.MustCompile(`D#\d+`),
	}
})

// dumpReader gathers one function at a time.
type dumpReader struct {
	body
	// insn is a debug instruction or note, which may take several lines.
	insn           []byte
	inPredecessors bool
}

// readDump visits each function of a dump made with -lineno-uid-blocks.
func readDump(r io.Reader, visit func(*body)) error {
	const longestLine = 64 << 20
	scanner := bufio.NewScanner(r)
	scanner.Buffer(make([]byte, 1<<16), longestLine)
	reader := dumpReader{body: body{blocks: []block{{}}}}
	finish := func() {
		if reader.endInsn(); len(reader.blocks) > 1 {
			visit(&reader.body)
		}
	}
	for scanner.Scan() {
		line := scanner.Bytes()
		if !bytes.HasPrefix(line, []byte(";; Function ")) {
			reader.read(line)
		} else if match := syntax().function.FindSubmatch(line); match != nil {
			finish()
			reader = dumpReader{body: body{symbol: string(match[1]), blocks: []block{{}}}}
		}
	}
	finish()
	return scanner.Err()
}

func (d *dumpReader) read(line []byte) {
	has := func(prefix string) bool { return bytes.HasPrefix(line, []byte(prefix)) }
	if len(d.insn) > 0 && has(" ") {
		d.insn = append(d.insn, line...)
		return
	}
	d.endInsn()
	switch {
	case has(";;"):
		d.readComment(strings.TrimSpace(string(line[2:])))
	case has("(debug_insn") || has("(note"):
		d.insn = append(d.insn, line...)
	case has("(insn") || has("(call_insn") || has("(jump_insn"):
		d.code = xxh3.HashSeed(line[:len("(insn")], d.code)
		d.add(event{kind: instruction})
	case has("  ") && bytes.Contains(line, []byte("# DEBUG ")):
		d.readGimple(string(line))
	case has("  ") && !has("   ") && !has("  #") && !bytes.Contains(line, []byte("] # ")):
		d.code = xxh3.HashSeed(line, d.code)
		d.add(event{kind: instruction})
	case !has(" ") && len(d.blocks) == 1 && bytes.HasSuffix(line, []byte(")")):
		// The signature is the last such line before the code.
		d.parameters = syntax().declaration.FindAllString(string(line), -1)
	}
}

func (d *dumpReader) readComment(text string) {
	if heading, found := strings.CutPrefix(text, "basic block "); found {
		digits, _, _ := strings.Cut(heading, ",")
		number, _ := strconv.Atoi(digits)
		// A pass may print a function several times, and the last is its result.
		if len(d.blocks) > 1 && d.blocks[1].number == number {
			d.blocks, d.code = []block{{}}, 0
		}
		d.blocks = append(d.blocks, block{number: number})
	}
	text, starts := strings.CutPrefix(text, "pred:")
	first, _, _ := strings.Cut(strings.TrimSpace(text), " ")
	number, err := strconv.Atoi(first)
	if d.inPredecessors = (starts || d.inPredecessors) && (err == nil || first == "ENTRY"); d.inPredecessors {
		current := &d.blocks[len(d.blocks)-1]
		current.predecessors = append(current.predecessors, number)
	}
}

func (d *dumpReader) add(e event) {
	current := &d.blocks[len(d.blocks)-1]
	if last := len(current.events) - 1; e.kind != instruction || last >= 0 && current.events[last].kind != instruction {
		current.events = append(current.events, e)
	}
}

func positionOf(file, line string) position {
	number, err := strconv.Atoi(line)
	if err != nil {
		return position{}
	}
	return position{path.Base(file), number}
}

func (d *dumpReader) readGimple(line string) {
	match := syntax().gimple.FindStringSubmatch(line)
	if match == nil {
		return
	}
	e := event{kind: binding, at: positionOf(match[1], match[2]), declaration: match[3], value: match[4]}
	switch {
	case e.declaration == "BEGIN_STMT":
		e.kind = statement
	case e.declaration == "INLINE_ENTRY":
		e.kind = inlineEntry
	case e.value == "NULL":
		e.value = ""
	}
	d.add(e)
}

func (d *dumpReader) endInsn() {
	if len(d.insn) == 0 {
		return
	}
	text := string(d.insn)
	d.insn = d.insn[:0]
	var e event
	switch {
	case strings.Contains(text, "(debug_marker)") || strings.Contains(text, "NOTE_INSN_BEGIN_STMT"):
		e.kind = statement
	case strings.Contains(text, "(debug_marker:") || strings.Contains(text, "NOTE_INSN_INLINE_ENTRY"):
		e.kind = inlineEntry
	default:
		match := syntax().rtl.FindStringSubmatch(text)
		if match == nil {
			return
		}
		e = event{kind: binding, declaration: match[1], value: match[2]}
		if strings.HasPrefix(e.value, "(clobber (const_int 0") || strings.HasPrefix(e.value, "(nil)") {
			e.value = ""
		}
	}
	d.tracked = d.tracked || strings.HasPrefix(text, "(note")
	if match := syntax().rtlPosition.FindStringSubmatch(text); match != nil {
		e.at = positionOf(match[1]+match[3], match[2]+match[4])
	}
	d.add(e)
}
