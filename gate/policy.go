package gate

import (
	"time"

	"github.com/digate/digate/finding"
)

// Policy is how a repository wants evidence judged.
type Policy struct {
	Catalog Catalog
	// Rules caps the level of a rule's findings, or raises a Fixed rule's.
	Rules      map[string]finding.Level
	Thresholds []Threshold
	// Proposed are the thresholds in head's own file. They limit nothing yet, but
	// the passes that they name must exist.
	Proposed []Threshold
	Derived  []Derived
	Waivers  []Waiver
	// Accepted passes a regression, with its findings still shown.
	Accepted bool
	// Today is the day against which waivers expire.
	Today time.Time
}

// Threshold limits the metrics whose names match a glob.
//
// Without a Group it applies to the total of the groups that have no threshold
// of their own for that metric; likewise without a Pass. Group and Pass are
// globs, and apply to each match separately.
type Threshold struct {
	Metric string
	Group  string
	Pass   string
	// Min and Max bound head's value.
	Min, Max *float64
	// MaxDrop and MaxRise bound its change.
	MaxDrop, MaxRise *Amount
	// Against defaults to base and the stored baseline.
	Against []Comparand
	// Level defaults to Fail.
	Level finding.Level
}

// Amount is an allowed change. On a percentage it is in points, with or without
// Percent; on a count, Percent makes it relative to the earlier value.
type Amount struct {
	Value   float64
	Percent bool
}

// Comparand is what a change is measured from.
type Comparand string

// The comparands.
const (
	AgainstBase     Comparand = "base"
	AgainstBaseline Comparand = "baseline"
	AgainstPinned   Comparand = "pinned"
)

// Derived is a metric computed from others by an expression.
type Derived struct {
	Name       string
	Expression string
}

// Waiver accepts the findings that match all of its non-empty globs.
type Waiver struct {
	Rule     string
	Pass     string
	Function string
	Variable string
	File     string
	Reason   string
	// Expires is the last day on which it applies; zero for never.
	Expires time.Time
	// Added marks one that the change under test brings.
	Added bool
}
