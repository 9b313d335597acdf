package config

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/sys/proc"
)

var catalog = gate.Catalog{
	Rules: []gate.Rule{{Name: "variable-lost"}, {Name: "location-dropped"}},
	Metrics: []gate.Metric{
		{Name: "coverage", Measurement: "m", Of: "covered", Per: "scope"},
		{Name: "covered", Measurement: "m"}, {Name: "scope", Measurement: "m"},
		{Name: "dropped", Measurement: "m", ByPass: true}, {Name: "counter.*", Measurement: "m"},
	},
}

const complete = `version: 1
name: x86 release
build:
  run: |
    make
    make install
  cc: out/bin/clang -mllvm '-name=a b'
  timeout: 2h
corpus:
  - &hot
    name: hot
    files: ["bench/**/*.c"]
    exclude: bench/slow.c
    flags: -O3 '-DNAME="é b"'
  - <<: *hot
    name: levels
    levels: [-O0, -O3]
    profile: hot.prof
thresholds:
  - {metric: coverage, group: hot, min: 60, max-drop: 0.5%, against: [base, pinned], level: warn}
  - {metric: dropped, pass: "loop-*", max-rise: 3}
  - {metric: counter.licm.*, level: off}
rules:
  location-dropped: note
metrics:
  uncovered: scope - covered
counters:
  max: ["*.Max*"]
waivers:
  - {rule: variable-lost, function: "emit(int)", reason: the location was wrong, expires: 2027-03-01}
baseline: {repository: owner/data, keep: 5, branches: ["release/*"]}
comment: always
review-comments: false
limits: {timeout: 90s, memory: 2GiB}
`

func mustParse(t *testing.T, text string) Config {
	t.Helper()
	config, err := Parse(".digate.yml", []byte(text), catalog)
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func TestEveryKeyReachesItsUser(t *testing.T) {
	config := mustParse(t, complete)
	today := time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC)
	want := gate.Policy{
		Catalog: catalog, Today: today,
		Rules:   map[string]finding.Level{"location-dropped": finding.Note},
		Derived: []gate.Derived{{Name: "uncovered", Expression: "scope - covered"}},
		Thresholds: []gate.Threshold{
			{Metric: "coverage", Group: "hot", Min: new(60.0), MaxDrop: &gate.Amount{Value: 0.5, Percent: true},
				Against: []gate.Comparand{gate.AgainstBase, gate.AgainstPinned}, Level: finding.Warn},
			{Metric: "dropped", Pass: "loop-*", MaxRise: &gate.Amount{Value: 3}},
			{Metric: "counter.licm.*", Level: finding.Off},
		},
		Waivers: []gate.Waiver{{Rule: "variable-lost", Function: "emit(int)", Reason: "the location was wrong",
			Expires: time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)}},
	}
	want.Proposed = want.Thresholds
	if diff := cmp.Diff(want, Pair{Head: config, Catalog: catalog}.Policy(today)); diff != "" {
		t.Error(diff)
	}
	got := fmt.Sprintf("%v", config.Groups()[1])
	if want := `{levels [bench/**/*.c] [bench/slow.c]  false [] [-O3 -DNAME="é b"]  false [-O0 -O3] [] hot.prof   []}`; got != want {
		t.Errorf("merged group = %s, want %s", got, want)
	}
	if limits := (Pair{Head: config}).Limits(); limits != (proc.Limits{Timeout: 90 * time.Second, MaxOutput: proc.DefaultMaxOutput, MaxMemory: 2 << 30}) {
		t.Errorf("limits = %v", limits)
	}
	if b := config.Baseline; b.Ref != Default().Baseline.Ref || b.Keep != 5 || !b.RepositoryIsName() || config.ReviewComments {
		t.Errorf("baseline = %+v, review comments = %v", b, config.ReviewComments)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(complete)
	if err != nil {
		t.Fatal(err)
	}
	recased := strings.NewReplacer("version:", "Version:", "max-drop", "MAX-DROP", "level: warn", "Level: Warn", "metric: coverage",
		"metric: Coverage", "group: hot", "group: HOT", "location-dropped", "Location-Dropped", "false", "False", "2h", "2H")
	for name, text := range map[string]string{
		"crlf":     strings.ReplaceAll(complete, "\n", "\r\n"),
		"bom":      "\ufeff" + complete,
		"utf-16":   utf16,
		"case":     recased.Replace(complete),
		"quoted":   strings.NewReplacer("version: 1", `version: "1"`, "min: 60", "min: '60'", "0.5%", "0.5 %").Replace(complete),
		"document": "---\n" + complete + "---\n",
	} {
		if diff := cmp.Diff(mustParse(t, complete), mustParse(t, text)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestAllFaultsAtOnce(t *testing.T) {
	_, err := Parse("c.yml", []byte(`version: 2
biuld: {cc: clang}
corpus:
  - files: ["a[.c", "!b.c", !c.c ]
    levels: [O2]
  - flags: "'open"
thresholds:
  - metric: covrage
    max-drop: "0,5"
    level: error
  - {metric: coverage, pass: licm, group: cold, min: 150}
  - {metric: covered, min: 5%, max-rise: -1}
  - {metric: covered}
rules: {variable-loss: off}
metrics: {a: scop + 1, covered: "1"}
waivers:
  - {pass: licm, expires: 01/02/2027}
  - {reason: all}
baseline: {folder: ../out, keep: 1.5, ref: main, repository: "https://me:secret@host/x"}
comment: [always]
Comment: never
limits: {memory: "1,5GB", timeout: 10}
`), catalog)
	want := `c.yml:1:10: version 2 is not one that this digate reads; it reads version 1
c.yml:2:1: unknown key "biuld"; did you mean "build"?
c.yml:4:13: files: "a[.c" is not a valid glob
c.yml:4:21: files: "!b.c" starts with "!"; list files to leave out under "exclude"
c.yml:4:29: files: "!c.c" is a YAML tag; quote a value that starts with "!"
c.yml:5:14: unknown level "O2"; did you mean "-O2"?
c.yml:6:5: a corpus group needs "files", "lit", "compile-commands", "project" or "starter: true"
c.yml:6:12: flags: "'open" is not a list of shell words: 1:1: reached EOF without closing quote ` + "`'`" + `
c.yml:8:13: unknown metric "covrage"; did you mean "coverage"?
c.yml:9:15: max-drop: "0,5" is not a number such as 12, 0.5 or 0.5%
c.yml:10:12: level: unknown value "error"; did you mean "warn"? (valid: fail, warn, note, off)
c.yml:11:30: coverage is not measured by pass
c.yml:11:43: unknown corpus group "cold"; none is defined
c.yml:11:54: coverage is a percentage, from 0 to 100
c.yml:12:28: covered is a count, so its floor or ceiling cannot be a percentage
c.yml:12:42: an allowed change cannot be negative
c.yml:13:5: a threshold needs "min", "max", "max-drop" or "max-rise"
c.yml:14:9: unknown rule "variable-loss"; did you mean "variable-lost"?
c.yml:15:14: a: unknown metric "scop"; did you mean "scope"?
c.yml:15:24: there is already a metric named "covered"
c.yml:17:5: waivers lacks the key "reason"
c.yml:17:27: expires: "01/02/2027" is not a date written as YYYY-MM-DD
c.yml:18:5: this waiver would accept everything; give it a rule, pass, function, variable or file
c.yml:19:20: "../out" is not a folder inside the work tree; for one elsewhere, use --store
c.yml:19:34: keep: "1.5" is not a whole number
c.yml:19:44: "main" is not a full ref name such as refs/digate/baselines
c.yml:19:62: repository is neither OWNER/NAME nor an https or ssh URL without a password
c.yml:20:10: comment takes a single value
c.yml:21:1: the key "Comment" was already given on line 20
c.yml:22:18: memory: "1,5GB" is not a size of at least 1MB, such as 512MiB or 8GB
c.yml:22:36: timeout: "10" is not a length of time such as 90s, 10m or 2h`
	if diff := cmp.Diff(want, fmt.Sprint(err)); diff != "" {
		t.Error(diff)
	}
}

func TestFilesThatAreRefusedWhole(t *testing.T) {
	var bomb strings.Builder
	bomb.WriteString("version: 1\na0: &a0 {cc: x}\n")
	for i := 1; i < 30; i++ {
		fmt.Fprintf(&bomb, "a%d: &a%[1]d {<<: [*a%d, *a%[2]d, *a%[2]d]}\n", i, i-1)
	}
	for text, want := range map[string]string{
		"# nothing\n":                     "c.yml: it is empty",
		"version: 1\nbuild:\n\trun: x\n":  `c.yml:3: not valid YAML: found character that cannot start any token, near "\trun: x"`,
		"version: 1\n---\nversion: 1\n":   "c.yml:2:1: a second document",
		"build: {cc: x}\n":                `c.yml:1:1: the file lacks the key "version"`,
		"just words\n":                    `c.yml:1:1: the file takes "key: value" pairs`,
		bomb.String() + "build: *a29\n":   "c.yml: too large once its aliases are expanded",
		"version: 1\nbuild: &a {<<: *a}":  "c.yml: too large once its aliases are expanded",
		strings.Repeat("# .\n", MaxBytes): "c.yml: larger than the limit of 512 KiB",
	} {
		if _, err := Parse("c.yml", []byte(text), catalog); !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

func TestAnEmptyCorpusIsNotTheStarter(t *testing.T) {
	for text, want := range map[string]int{"version: 1": 1, "version: 1\ncorpus: []": 0, "version: 1\ncorpus:": 0} {
		if got := len(mustParse(t, text).Groups()); got != want {
			t.Errorf("%q has %d groups, want %d", text, got, want)
		}
	}
}

func TestDamagedFilesGiveFaultsInsideTheFile(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := complete
		for range rapid.IntRange(1, 4).Draw(t, "edits") {
			at := rapid.IntRange(0, len(text)).Draw(t, "at")
			cut := min(len(text), at+rapid.IntRange(0, 12).Draw(t, "cut"))
			text = text[:at] + rapid.SampledFrom([]string{"", "[", "{", ": ", "- ", "*hot", "~", "\n", "<<: ", "!", "? "}).Draw(t, "put") + text[cut:]
		}
		config, err := Parse("c.yml", []byte(text), catalog)
		faults, _ := errors.AsType[Faults](err)
		if err == nil && config.Version != 1 || err != nil && len(faults) == 0 {
			t.Fatalf("version %d, error %v", config.Version, err)
		}
		for _, fault := range faults {
			if fault.Line > strings.Count(text, "\n")+2 || fault.Message == "" {
				t.Fatalf("fault %q in\n%s", fault, text)
			}
		}
	})
}

func TestAmountsRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := Amount{Value: rapid.Float64Range(0, 1e12).Draw(t, "value"), Percent: rapid.Bool().Draw(t, "percent")}
		text := strconv.FormatFloat(want.Value, rapid.SampledFrom([]byte("efg")).Draw(t, "format"), -1, 64)
		if want.Percent {
			text += "%"
		}
		config, err := Parse("c.yml", []byte("version: 1\nthresholds:\n- metric: covered\n  max-drop: "+text), catalog)
		if err != nil || *config.Thresholds[0].MaxDrop != want {
			t.Fatalf("%s: %+v, %v", text, config.Thresholds, err)
		}
	})
}

func TestAChangeCannotLoosenItsOwnGate(t *testing.T) {
	loosened := strings.NewReplacer("min: 60", "min: 1", "the location was wrong", "new reason", "-O3 '", "-O1 '").Replace(complete)
	pair := pairOf(t, complete, loosened, "hot.prof", "bench/a/b.c", "bench/slow.c", "lib/x.c")
	policy := pair.Policy(time.Time{})
	if *policy.Thresholds[0].Min != 60 || policy.Waivers[0].Reason != "new reason" {
		t.Errorf("floor %v, waiver %q", *policy.Thresholds[0].Min, policy.Waivers[0].Reason)
	}
	want := []string{
		"This change edits the corpus in c.yml; both sides compile the new one.",
		"This change edits the thresholds in c.yml; base's apply until it is merged.",
		"This change edits the waivers in c.yml.",
		"This change edits the corpus (bench/a/b.c and 1 more); both sides compile the new one.",
	}
	if diff := cmp.Diff(want, pair.Alerts()); diff != "" {
		t.Error(diff)
	}

	pair.Head = mustParse(t, "# only a comment\n"+complete)
	pair.Changed = []string{"c.yml"}
	if alerts := pair.Alerts(); alerts != nil {
		t.Errorf("a comment raised %q", alerts)
	}
	broken := pairOf(t, "version: x", loosened)
	if floor := *broken.Policy(time.Time{}).Thresholds[0].Min; floor != 1 || !strings.Contains(broken.Alerts()[0], "has faults") {
		t.Errorf("with a faulty base: floor %v, alerts %q", floor, broken.Alerts())
	}
}

func pairOf(t *testing.T, base, head string, changed ...string) Pair {
	t.Helper()
	pair := Pair{Path: "c.yml", Catalog: catalog, Head: mustParse(t, head), Changed: changed}
	if err := pair.ReadBase(func(string) ([]byte, error) { return []byte(base), nil }); err != nil {
		t.Fatal(err)
	}
	return pair
}
