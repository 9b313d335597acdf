package actions

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/digate/digate/internal/sys/secret"
)

// Level is the kind of an annotation.
type Level string

// The levels.
const (
	Error   Level = "error"
	Warning Level = "warning"
	Notice  Level = "notice"
)

// The runner drops a step's further annotations of one level.
const annotationsPerLevel = 10

// Annotation is a message on the run's page, and on a line if it has a File.
type Annotation struct {
	Level          Level
	File           string
	Line           int
	Title, Message string
}

// Log is a step's log. What is written to it stays text: the runner looks for
// commands anywhere in a line, so it is told to ignore them meanwhile.
type Log struct {
	mu  sync.Mutex
	out io.Writer
	// resume is the token that ends the stretch of text, if one has begun.
	resume    string
	pending   []byte
	annotated map[Level]int
}

// NewLog writes to out, without the job's tokens.
func NewLog(out io.Writer) *Log { return &Log{out: out, annotated: map[Level]int{}} }

// Write holds back an unfinished line, in which a secret could be cut in two.
func (l *Log) Write(data []byte) (int, error) {
	const longestLine = 1 << 20
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pending = append(l.pending, data...)
	if last := bytes.LastIndexAny(data, "\r\n"); last >= 0 {
		l.flush(len(l.pending) - len(data) + last + 1)
	} else if len(l.pending) > longestLine {
		l.endLine()
	}
	return len(data), nil
}

func (l *Log) flush(count int) {
	if l.resume == "" {
		l.resume = rand.Text()
		fmt.Fprintf(l.out, "::stop-commands::%s\n", l.resume)
	}
	fmt.Fprint(l.out, secret.Redact(string(l.pending[:count])))
	l.pending = slices.Delete(l.pending, 0, count)
}

func (l *Log) endLine() {
	if len(l.pending) > 0 {
		l.pending = append(l.pending, '\n')
		l.flush(len(l.pending))
	}
}

// Close lets the runner read commands again. The log can still be written to.
func (l *Log) Close() { l.command("") }

func (l *Log) command(line string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.endLine()
	if l.resume != "" {
		fmt.Fprintf(l.out, "\n::%s::\n", l.resume)
		l.resume = ""
	}
	fmt.Fprint(l.out, secret.Redact(line))
}

var (
	messageEscapes  = []string{"%", "%25", "\r", "%0D", "\n", "%0A"}
	escapeMessage   = strings.NewReplacer(messageEscapes...).Replace
	escapeParameter = strings.NewReplacer(append(messageEscapes, ":", "%3A", ",", "%2C")...).Replace
)

// Fold groups what is logged until end is called.
func (l *Log) Fold(title string) (end func()) {
	l.command("::group::" + escapeMessage(title) + "\n")
	return func() { l.command("::endgroup::\n") }
}

// Annotate adds an annotation, unless the runner would drop it.
func (l *Log) Annotate(a Annotation) {
	const longestMessage = 4000
	l.mu.Lock()
	l.annotated[a.Level]++
	full := l.annotated[a.Level] > annotationsPerLevel
	l.mu.Unlock()
	if full {
		return
	}
	parameters := "title=" + escapeParameter(a.Title)
	if a.File != "" {
		parameters += ",file=" + escapeParameter(a.File)
	}
	if a.File != "" && a.Line > 0 {
		parameters += fmt.Sprint(",line=", a.Line)
	}
	l.command(fmt.Sprintf("::%s %s::%s\n", a.Level, parameters, escapeMessage(fmt.Sprintf("%.*s", longestMessage, secret.Redact(a.Message)))))
}
