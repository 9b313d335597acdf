package littest

import (
	"context"
	"errors"
	"slices"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/measure/coverage"
	"github.com/digate/digate/snapshot"
)

// DWARF is the location coverage of a run's object.
type DWARF struct {
	Coverage *coverage.Detail `json:"coverage,omitempty"`
	// Unreadable says why there is an object but no Coverage.
	Unreadable string `json:"unreadable,omitempty"`
}

// Validate checks the invariants that a comparison relies on.
func (d *DWARF) Validate() error {
	if d.Coverage == nil {
		return nil
	}
	return d.Coverage.Validate()
}

func collectDWARF(_ context.Context, job measure.Job) (snapshot.Metrics, *DWARF, error) {
	if job.Outputs.Object == "" || job.Outputs.FailureMessage != "" || !writesObject(job) {
		return nil, &DWARF{}, nil
	}
	return nil, readDWARF(job.Outputs.Object), nil
}

// readDWARF returns no error, because tests write objects of any format, and malformed ones on purpose.
func readDWARF(objectPath string) *DWARF {
	_, detail, err := coverage.Read(objectPath)
	switch {
	case errors.Is(err, coverage.ErrNoDebugInfo):
		return &DWARF{Unreadable: "its object has no DWARF"}
	case err != nil:
		return &DWARF{Unreadable: reasonUnreadableObject}
	}
	return &DWARF{Coverage: detail}
}

// compareDWARF reports the losses in functions whose machine code is the same. For other code,
// no rule says what a back end could have kept.
func compareDWARF(base, head *DWARF) measure.Difference {
	switch {
	case base.Coverage != nil && head.Unreadable != "":
		return measure.Difference{Lacking: head.Unreadable}
	case base.Coverage == nil || head.Coverage == nil:
		// The comparison of the outcomes gives the reason.
		return measure.Difference{}
	}
	findings := coverage.CompareSameSources(base.Coverage, head.Coverage).Findings
	return measure.Difference{Findings: slices.DeleteFunc(findings, func(f finding.Finding) bool { return !f.SameCode })}
}

func hasCodeView(objectPath string) bool {
	input, file, err := objfile.OpenOne(objectPath)
	if err != nil {
		return false
	}
	defer input.Close()
	// A COFF object may have a .debug$S section without debug info, but only CodeView adds type records.
	return file.Section(".debug$T") >= 0
}
