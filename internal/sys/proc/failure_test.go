package proc

import "testing"

func TestComplaintIsTheFirstError(t *testing.T) {
	failure := &Failure{Stderr: []byte("warning: unused\nerror[E0658]: unstable\nerror: aborting due to previous error\n")}
	if got := failure.Complaint(); got != "error[E0658]: unstable" {
		t.Error(got)
	}
}
