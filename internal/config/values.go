package config

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"mvdan.cc/sh/v3/shell"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/textutil/glob"
)

// Mapping is a YAML mapping whose keys the user chooses, in the file's order.
type Mapping[V any] []Entry[V]

// Entry is a key of a Mapping with its value.
type Entry[V any] struct {
	Key   string
	Value V
}

func (Mapping[V]) isMapping() {}

type mapping interface{ isMapping() }

// choice is a string type with a fixed set of values.
type choice interface{ choices() []string }

// Level is a finding.Level.
type Level string

func (Level) choices() []string {
	return convert[string]([]finding.Level{finding.Fail, finding.Warn, finding.Note, finding.Off})
}

// Comparand is a gate.Comparand.
type Comparand string

func (Comparand) choices() []string {
	return convert[string]([]gate.Comparand{gate.AgainstBase, gate.AgainstBaseline, gate.AgainstPinned})
}

// CommentMode says when a pull request gets a comment.
type CommentMode string

// The modes. CommentAuto comments when there is something to say.
const (
	CommentAuto   CommentMode = "auto"
	CommentAlways CommentMode = "always"
	CommentNever  CommentMode = "never"
)

func (CommentMode) choices() []string {
	return convert[string]([]CommentMode{CommentAuto, CommentAlways, CommentNever})
}

// Name is safe in a file name, a status context and an HTML comment.
type Name string

var namePattern = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN_.+ -]*$`)

// UnmarshalText implements encoding.TextUnmarshaler.
func (n *Name) UnmarshalText(text []byte) error {
	if !namePattern.Match(text) || utf8.RuneCount(text) > 64 {
		return errors.New(`is not a name: use up to 64 letters, digits, spaces and "_.+-", starting with a letter or digit`)
	}
	*n = Name(text)
	return nil
}

// Glob is a pattern in which ** crosses folders.
type Glob string

// UnmarshalText implements encoding.TextUnmarshaler.
func (g *Glob) UnmarshalText(text []byte) error {
	*g = Glob(text)
	if strings.HasPrefix(string(text), "!") {
		return errors.New(`starts with "!"; list files to leave out under "exclude"`)
	}
	return glob.Check(string(text))
}

// Matches reports whether name fits the pattern.
func (g Glob) Matches(name string) bool { return glob.Match(string(g), name) }

// Command is a shell command line whose variables are expanded when it is used.
type Command string

// UnmarshalText implements encoding.TextUnmarshaler.
func (c *Command) UnmarshalText(text []byte) error {
	*c = Command(text)
	return new(Words).UnmarshalText(text)
}

// Words are written as a list, or as one string with a shell's quoting.
type Words []string

// UnmarshalText implements encoding.TextUnmarshaler.
func (w *Words) UnmarshalText(text []byte) (err error) {
	if *w, err = shell.Split(string(text)); err != nil {
		return fmt.Errorf("is not a list of shell words: %w", err)
	}
	return nil
}

// Amount is a number, perhaps followed by a percent sign.
type Amount gate.Amount

// UnmarshalText implements encoding.TextUnmarshaler.
func (a *Amount) UnmarshalText(text []byte) error {
	number, percent := strings.CutSuffix(strings.TrimSpace(string(text)), "%")
	value, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return errors.New("is not a number such as 12, 0.5 or 0.5%")
	}
	*a = Amount{Value: value, Percent: percent}
	return nil
}

// Duration is a positive length of time.
type Duration time.Duration

const hour = Duration(time.Hour)

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error {
	value, err := time.ParseDuration(strings.ToLower(string(text)))
	if err != nil || value <= 0 {
		return errors.New("is not a length of time such as 90s, 10m or 2h")
	}
	*d = Duration(value)
	return nil
}

// Size is a number of bytes.
type Size int64

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Size) UnmarshalText(text []byte) error {
	value, err := humanize.ParseBytes(string(text))
	// The library drops commas, which would read "1,5 GB" as 15.
	if err != nil || value < humanize.MByte || value > math.MaxInt64 || strings.Contains(string(text), ",") {
		return errors.New("is not a size of at least 1MB, such as 512MiB or 8GB")
	}
	*s = Size(value)
	return nil
}

// Date is a day.
type Date struct{ time.Time }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Date) UnmarshalText(text []byte) (err error) {
	if d.Time, err = time.Parse(time.DateOnly, string(text)); err != nil {
		return errors.New("is not a date written as YYYY-MM-DD")
	}
	return nil
}
