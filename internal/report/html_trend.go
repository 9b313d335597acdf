package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/digate/digate/gate"
)

// trendChart is one metric over the stored commits, ending with head.
type trendChart struct {
	Metric, Low, High string
	Points            []chartPoint
	// Movers are the commits that moved it most.
	Movers []chartPoint
}

type chartPoint struct {
	// X and Y are percentages of the plot, from its top left.
	X, Y                 float64
	Commit, Label, Value string
	Change               numberCell
}

// Line is the points in the form that a polyline takes.
func (c trendChart) Line() string {
	var line strings.Builder
	for _, point := range c.Points {
		fmt.Fprintf(&line, "%g,%g ", point.X, point.Y)
	}
	return line.String()
}

func trendCharts(result gate.Result) (headline, others []trendChart) {
	subjects := commitSubjects(result)
	for _, delta := range result.Deltas {
		if len(delta.Trend) == 0 || delta.Head == nil {
			continue
		}
		if chart := newTrendChart(delta, append(slices.Clone(delta.Trend), gate.TrendPoint{Commit: "head", Value: *delta.Head}), subjects); delta.Headline {
			headline = append(headline, chart)
		} else if len(chart.Movers) > 0 {
			others = append(others, chart)
		}
	}
	return headline, others
}

func commitSubjects(result gate.Result) map[string]string {
	subjects := map[string]string{}
	for _, reference := range result.History {
		subjects[reference.Commit] = reference.Label
	}
	return subjects
}

func newTrendChart(delta gate.Delta, trend []gate.TrendPoint, subjects map[string]string) trendChart {
	const moversShown = 3
	low, high := trend[0].Value, trend[0].Value
	for _, point := range trend {
		low, high = min(low, point.Value), max(high, point.Value)
	}
	chart := trendChart{Metric: delta.Metric, Low: gate.FormatValue(low, delta.Percent), High: gate.FormatValue(high, delta.Percent)}
	percentage := func(share float64) float64 { return math.Round(1000*share) / 10 }
	for i, at := range trend {
		point := chartPoint{X: percentage(float64(i) / float64(max(1, len(trend)-1))), Y: 50,
			Commit: shortCommit(at.Commit), Label: subjects[at.Commit], Value: gate.FormatValue(at.Value, delta.Percent)}
		if high > low {
			point.Y = percentage((high - at.Value) / (high - low))
		}
		if i > 0 && at.Value != trend[i-1].Value {
			delta.Head = &at.Value
			point.Change = changeCell(delta, &trend[i-1].Value)
			chart.Movers = append(chart.Movers, point)
		}
		chart.Points = append(chart.Points, point)
	}
	slices.SortStableFunc(chart.Movers, func(a, b chartPoint) int { return cmp.Compare(math.Abs(*b.Change.Value), math.Abs(*a.Change.Value)) })
	chart.Movers = chart.Movers[:min(len(chart.Movers), moversShown)]
	return chart
}
