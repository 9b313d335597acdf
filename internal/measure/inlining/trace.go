package inlining

import (
	"fmt"
	"slices"

	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/toolchain/llvm/remarks"
)

// Event is one thing that happened to a function, as a row of text.
type Event struct {
	Pass, What, Where, Detail string
}

// Trace lists in order what a remarks file says of the functions for which wanted
// holds: samples applied, calls considered, promoted, inlined and refused.
func Trace(path string, wanted func(symbol string) bool) ([]Event, error) {
	var events []Event
	err := readRemarks(path, func(remark *remarks.Remark) {
		decision, decided := decide(remark)
		if !wanted(remark.Function) && (decision.Callee == "" || !wanted(decision.Callee)) {
			return
		}
		call := objfile.Demangle(decision.Callee) + " in " + objfile.Demangle(remark.Function)
		event := Event{Pass: remark.Pass, Where: fmt.Sprintf("%s:%d", remark.Location.File, remark.Location.Line), Detail: call}
		switch {
		case remark.Name == "AppliedSamples":
			event.What, event.Detail = "profile applied", remark.Arg("NumSamples")+" samples"
		case remark.Name == "InlineAttempt":
			event.What = "candidate"
		case !decided:
			return
		case !decision.Taken:
			event.What = "refused"
		case decision.Indirect:
			event.What = "promoted"
		default:
			event.What = "inlined"
		}
		if decided && decision.Grounds != "" {
			event.Detail += " (" + decision.Grounds + ")"
		}
		if !slices.Contains(events, event) {
			events = append(events, event)
		}
	})
	return events, err
}
