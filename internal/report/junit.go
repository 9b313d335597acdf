package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/textutil/escape"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Failure *junitOutcome `xml:"failure"`
	Error   *junitOutcome `xml:"error"`
	Skipped *junitOutcome `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit writes a test case for the verdict, one for each cause, and a skipped one
// for each measurement that is missing.
func JUnit(w io.Writer, result gate.Result) error {
	suite := junitSuite{Name: strings.TrimSuffix("digate."+escape.Plain(result.Configuration), ".")}
	verdict := junitCase{Name: "verdict", Output: escape.PlainLines(strings.Join(append([]string{Headline(result)}, result.Alerts...), "\n"))}
	switch outcome := (&junitOutcome{Headline(result), escape.PlainLines(strings.Join(result.Unmet, "\n"))}); result.Verdict {
	case gate.Passed, gate.Warned, gate.Audited:
	case gate.Regressed:
		verdict.Failure = outcome
	default:
		verdict.Error = outcome
	}
	suite.add(verdict)
	for _, cause := range Causes(result) {
		suite.add(causeCase(cause, result.Accepted))
	}
	for _, gap := range result.Gaps {
		suite.add(junitCase{Name: escape.Plain(fmt.Sprintf("measure %s (%s)", gap.Measurement, gap.Status)),
			Skipped: &junitOutcome{Message: escape.Plain(countUnits(result, gap.Units) + ": " + gap.Reason)}})
	}
	text, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}

func causeCase(cause Cause, accepted bool) junitCase {
	var lines strings.Builder
	for _, f := range cause.Findings {
		lines.WriteString(sentence(f) + "\n")
	}
	// The name has no count, so that a test's history can follow it.
	name := string(cause.Level) + ": " + Cause{Title: cause.Title, Pass: cause.Pass}.heading(unquoted)
	if cause.Example.Unit == "" {
		name += " " + cause.Example.Subject
	} else if why := standing(cause.Example); why != "" {
		name += " (" + why + ")"
	}
	test := junitCase{Name: strings.TrimSpace(escape.Plain(name))}
	if cause.Level == finding.Fail && !accepted {
		test.Failure = &junitOutcome{sentence(cause.Example), lines.String()}
	} else {
		test.Output = lines.String()
	}
	return test
}

func (s *junitSuite) add(test junitCase) {
	test.Class = s.Name
	s.Cases, s.Tests = append(s.Cases, test), s.Tests+1
	switch {
	case test.Failure != nil:
		s.Failures++
	case test.Error != nil:
		s.Errors++
	case test.Skipped != nil:
		s.Skipped++
	}
}
