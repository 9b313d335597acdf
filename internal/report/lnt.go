package report

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/textutil/escape"
	"github.com/digate/digate/snapshot"
)

// LNTOptions place a run among others.
type LNTOptions struct {
	Catalog gate.Catalog
	// Machine names the series, and Order is the run's place in it.
	Machine string
	Order   uint64
	Time    time.Time
}

// lntOpenField holds the metrics that a suite cannot list, counters and derived
// ones, each as a test of its own.
const lntOpenField = "value"

// lntField is a metric's name as a column of LNT's database.
func lntField(metric string) string { return strings.NewReplacer(".", "_", "-", "_").Replace(metric) }

type lntRun struct {
	Start    string `json:"start_time"`
	End      string `json:"end_time"`
	Order    string `json:"revision"`
	Commit   string `json:"commit,omitempty"`
	Compiler string `json:"compiler,omitempty"`
}

type lntMachine struct {
	Name string `json:"name"`
}

// lntTest is written as one object, since LNT takes each metric as a key.
type lntTest struct {
	name   string
	values map[string]float64
}

func (t lntTest) MarshalJSON() ([]byte, error) {
	name, nameErr := json.Marshal(t.name)
	values, valuesErr := json.Marshal(t.values)
	if err := errors.Join(nameErr, valuesErr); err != nil {
		return nil, err
	}
	return slices.Concat([]byte(`{"name":`), name, []byte(","), values[1:]), nil
}

// LNT writes head's metrics as a report for the suite of LNTSuite.
func LNT(w io.Writer, result gate.Result, options LNTOptions) error {
	tests := lntTests(result, options.Catalog)
	if len(tests) == 0 {
		return errors.New("no metric was measured over the whole corpus, so there is nothing for LNT. " + Headline(result))
	}
	when := options.Time.UTC().Format("2006-01-02T15:04:05")
	return escape.JSON(w, struct {
		Version string     `json:"format_version"`
		Machine lntMachine `json:"machine"`
		Run     lntRun     `json:"run"`
		Tests   []lntTest  `json:"tests"`
	}{"2", lntMachine{cmp.Or(options.Machine, result.Configuration, "digate")},
		lntRun{when, when, strconv.FormatUint(options.Order, 10), result.Head.Commit, result.Head.Compiler}, tests}, " ")
}

func lntTests(result gate.Result, catalog gate.Catalog) []lntTest {
	values := map[string]map[string]float64{}
	for _, d := range result.Deltas {
		metric, known := catalog.Metric(d.Metric)
		// A total over part of the corpus would show in LNT as a change. A derived
		// metric may rest on any measurement.
		if d.Head == nil || slices.ContainsFunc(result.Gaps, func(gap gate.Gap) bool {
			return gap.Status != snapshot.Unsupported && (!known || gap.Measurement == metric.Measurement)
		}) {
			continue
		}
		test, field := "corpus", lntField(d.Metric)
		if !slices.ContainsFunc(catalog.Metrics, func(m gate.Metric) bool { return m.Name == d.Metric }) {
			test, field = "metric/"+escape.Plain(d.Metric), lntOpenField
		} else if d.Pass != "" {
			test = "pass/" + escape.Plain(d.Pass)
		}
		if values[test] == nil {
			values[test] = map[string]float64{}
		}
		values[test][field] = *d.Head
	}
	var tests []lntTest
	for _, name := range slices.Sorted(maps.Keys(values)) {
		tests = append(tests, lntTest{name, values[name]})
	}
	return tests
}

// LNTSuite writes the definition that an LNT server needs to accept reports.
func LNTSuite(w io.Writer, catalog gate.Catalog) error {
	type field struct {
		Name           string `yaml:"name"`
		Type           string `yaml:"type,omitempty"`
		DisplayName    string `yaml:"display_name,omitempty"`
		BiggerIsBetter bool   `yaml:"bigger_is_better,omitempty"`
		Order          bool   `yaml:"order,omitempty"`
	}
	var metrics []field
	for _, metric := range catalog.Metrics {
		if !strings.HasSuffix(metric.Name, "*") {
			metrics = append(metrics, field{Name: lntField(metric.Name), Type: "Real", DisplayName: metric.Name, BiggerIsBetter: metric.Better == gate.Higher})
		}
	}
	return yaml.NewEncoder(w).Encode(struct {
		Version string  `yaml:"format_version"`
		Name    string  `yaml:"name"`
		Metrics []field `yaml:"metrics"`
		Run     []field `yaml:"run_fields"`
		Machine []field `yaml:"machine_fields"`
	}{"2", "digate", append(metrics, field{Name: lntOpenField, Type: "Real"}), []field{{Name: "revision", Order: true}}, nil})
}
