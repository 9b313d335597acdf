package report

import (
	"fmt"
	"io"

	"github.com/digate/digate/internal/command"
	"github.com/digate/digate/internal/textutil/phrase"
)

// Culprit writes what a bisection found.
func Culprit(w io.Writer, culprit command.Culprit) error {
	const most = 5
	t := &textWriter{}
	t.line("", culprit.Sentence())
	if culprit.Change != "" {
		t.line("", indent+culprit.Change)
	}
	for _, f := range culprit.Findings[:min(len(culprit.Findings), most)] {
		t.line("", indent+sentence(f))
	}
	if left := len(culprit.Findings) - most; left > 0 {
		t.line("", indent+"and "+phrase.Count(left, "more finding"))
	}
	t.paragraph("", fmt.Sprintf("For the pass and the evidence, check out %[1]s and run: digate check --base-rev %[1]s~%d", shortCommit(culprit.Commit), 1+len(culprit.Untestable)))
	_, err := io.WriteString(w, t.String())
	return err
}
