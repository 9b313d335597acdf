package snapshot

import "strings"

// Metrics are counts by key. Values of the same key add up across units,
// except for peaks; ratios are derived from the totals by package gate.
type Metrics map[string]float64

const (
	passSeparator = "@"
	peakPrefix    = "max."
)

// PassKey is the key for one pass's share of a metric.
func PassKey(metric, pass string) string { return metric + passSeparator + pass }

// SplitKey undoes PassKey. The pass is empty for a metric that has none.
func SplitKey(key string) (metric, pass string) {
	metric, pass, _ = strings.Cut(key, passSeparator)
	return metric, pass
}

// PeakKey is the key under which a metric's largest value is kept in place of
// its sum.
func PeakKey(metric string) string { return peakPrefix + metric }

// Add accumulates value under key.
func (m Metrics) Add(key string, value float64) {
	if strings.HasPrefix(key, peakPrefix) {
		m[key] = max(m[key], value)
	} else {
		m[key] += value
	}
}

// AddAll accumulates every metric of other.
func (m Metrics) AddAll(other Metrics) {
	for key, value := range other {
		m.Add(key, value)
	}
}

// Totals are metrics by corpus group.
type Totals map[string]Metrics

// Add accumulates metrics into a group.
func (t Totals) Add(group string, metrics Metrics) {
	if t[group] == nil {
		t[group] = Metrics{}
	}
	t[group].AddAll(metrics)
}

// Summary is a snapshot without its units: small enough to keep for every
// commit.
type Summary struct {
	Manifest Manifest `json:"manifest"`
	Totals   Totals   `json:"totals"`
	// Failed counts, by measurement, the units that are missing from Totals
	// because that measurement failed.
	Failed map[string]int `json:"failed,omitempty"`
}

// Add accumulates a unit.
func (s *Summary) Add(unit Unit) {
	if s.Totals == nil {
		s.Totals = Totals{}
	}
	for name, m := range unit.Measurements {
		s.Totals.Add(unit.Group, m.Metrics)
		if m.Status == Failed {
			if s.Failed == nil {
				s.Failed = map[string]int{}
			}
			s.Failed[name]++
		}
	}
}
