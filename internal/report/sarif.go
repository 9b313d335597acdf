package report

import (
	"cmp"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/textutil/escape"
)

// SARIFOptions supply what a result does not hold.
type SARIFOptions struct {
	Version string
	// ConfigPath is the place of findings that have no file, since code scanning
	// refuses a result without one.
	ConfigPath string
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name    string      `json:"name"`
			Version string      `json:"version"`
			Rules   []sarifRule `json:"rules,omitempty"`
		} `json:"driver"`
	} `json:"tool"`
	Invocations []sarifInvocation `json:"invocations"`
	// Results are absent, not empty, where nothing could be compared.
	Results []sarifResult `json:"results,omitzero"`
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifRule struct {
	ID          string    `json:"id"`
	Description sarifText `json:"shortDescription"`
}

type sarifInvocation struct {
	Successful    bool          `json:"executionSuccessful"`
	Notifications []sarifNotice `json:"toolExecutionNotifications,omitempty"`
}

type sarifNotice struct {
	Level   string    `json:"level"`
	Message sarifText `json:"message"`
}

type sarifResult struct {
	Rule string `json:"ruleId"`
	sarifNotice
	Locations    [1]sarifLocation `json:"locations"`
	Fingerprints struct {
		Identity string `json:"digate/v1"`
	} `json:"partialFingerprints"`
	Suppressions []sarifSuppression `json:"suppressions,omitempty"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			Line int `json:"startLine"`
		} `json:"region,omitzero"`
	} `json:"physicalLocation"`
}

type sarifSuppression struct {
	Kind          string `json:"kind"`
	Justification string `json:"justification"`
}

var sarifLevels = map[finding.Level]string{finding.Fail: "error", finding.Warn: "warning", finding.Note: "note"}

// SARIF writes a result in SARIF 2.1.0.
func SARIF(w io.Writer, result gate.Result, options SARIFOptions) error {
	run := sarifRun{Invocations: []sarifInvocation{{Successful: len(result.Unmet) == 0 && result.Verdict != gate.Error}}}
	driver, invocation := &run.Tool.Driver, &run.Invocations[0]
	driver.Name, driver.Version = "digate", options.Version
	notify := func(level finding.Level, texts []string) {
		for _, text := range texts {
			invocation.Notifications = append(invocation.Notifications, sarifNotice{sarifLevels[level], sarifMessage(text)})
		}
	}
	notify(finding.Fail, result.Unmet)
	notify(finding.Warn, result.Alerts)
	notify(finding.Note, footnotes(result))
	if invocation.Successful {
		run.Results = []sarifResult{}
	}
	for _, f := range listFindings(result) {
		if !slices.ContainsFunc(driver.Rules, func(rule sarifRule) bool { return rule.ID == f.Rule }) {
			driver.Rules = append(driver.Rules, sarifRule{f.Rule, sarifMessage(title(result, f.Rule))})
		}
		run.Results = append(run.Results, newSARIFResult(f, result.Accepted, options.ConfigPath))
	}
	return escape.JSON(w, struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}}, " ")
}

func newSARIFResult(f finding.Finding, accepted bool, configPath string) sarifResult {
	text := sentence(f)
	if f.Pass != "" {
		text += "; pass " + f.Pass
	}
	entry := sarifResult{Rule: f.Rule, sarifNotice: sarifNotice{cmp.Or(sarifLevels[f.Level], "warning"), sarifMessage(text)}}
	// Lines are left out, so that an alert follows code that moves.
	entry.Fingerprints.Identity = cache.Digest(f.Rule, f.Group, f.Unit, f.Function, f.Variable, f.Subject, f.Pass)
	if f.Waived != "" || accepted && f.Level == finding.Fail {
		entry.Suppressions = []sarifSuppression{{"external", escape.Plain(cmp.Or(f.Waived, "accepted by a maintainer"))}}
	}
	place := &entry.Locations[0].Physical
	place.Artifact.URI, place.Region.Line = fileURI(cmp.Or(f.File, f.Unit, configPath)), max(0, firstLine(f))
	return entry
}

func firstLine(f finding.Finding) int {
	if len(f.Lines) > 0 {
		return f.Lines[0]
	}
	return f.Line
}

func fileURI(path string) string {
	uri := url.URL{Path: filepath.ToSlash(path)}
	if filepath.IsAbs(path) || strings.HasPrefix(uri.Path, "/") {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimLeft(uri.Path, "/")
	}
	return uri.String()
}

// sarifMessage keeps text from being read as a placeholder or a link.
func sarifMessage(text string) sarifText {
	return sarifText{strings.NewReplacer("{", "{{", "}", "}}", "](", "]\u2060(").Replace(escape.Plain(text))}
}
