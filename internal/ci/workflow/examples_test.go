//go:build unix

package workflow_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/digate/digate/internal/ci/workflow"
)

func TestEveryCheckingWorkflowServesAMergeQueue(t *testing.T) {
	for _, name := range []string{"simple", "fork-safe", "llvm", "matrix"} {
		var definition struct {
			On   map[string]yaml.Node
			Jobs map[string]struct {
				If          string
				Permissions map[string]string
			}
		}
		if err := yaml.Unmarshal([]byte(readFile(t, "examples/"+name+".yml")), &definition); err != nil {
			t.Fatal(err)
		}
		setsStatus := false
		for _, job := range definition.Jobs {
			forOtherEvent := strings.Contains(job.If, "event_name ==") && !strings.Contains(job.If, "merge_group")
			setsStatus = setsStatus || !forOtherEvent && job.Permissions["statuses"] == "write"
		}
		if _, triggered := definition.On["merge_group"]; !triggered || !setsStatus {
			t.Errorf("%s.yml: runs for a merge group: %v; sets its status: %v", name, triggered, setsStatus)
		}
	}
}

func TestAnotherLabelNeitherStartsNorCancelsACheck(t *testing.T) {
	expectText(t, readFile(t, "examples/simple.yml"), "github.event.label.name == '"+workflow.AcceptLabel+"'", "\n    concurrency:", "!\nconcurrency:")
}

func TestTheLLVMExampleBuildsWhatAReproducerNeeds(t *testing.T) {
	expectText(t, readFile(t, "examples/llvm.digate.yml"), " opt llc llvm-dwarfdump llvm-reduce FileCheck", "!llvm-extract")
}

func TestTheStepReportsBeforeTheJobIsCancelled(t *testing.T) {
	t.Parallel()
	const jobLimit = 6 * time.Hour
	if defaults, _ := workflow.ReadInputs(); defaults.Timeout <= 0 || defaults.Timeout >= jobLimit {
		t.Errorf("the default timeout is %v", defaults.Timeout)
	}
	f := newFakeForge(t)
	f.commit("main", quickRepository())
	head := f.commit("topic", files{".digate.yml": strings.Replace(quickConfig, "mkdir -p out", "sleep 600", 1)})
	f.pullJob(1, own, "topic").with(inputs{"timeout": "2s"}).run().expect(3, "error", "stopped after 2s")
	f.expectStatus(head, "error")
}

func TestABuildGetsNoCommandFile(t *testing.T) {
	t.Parallel()
	f := newFakeForge(t)
	f.commit("main", quickRepository())
	f.commit("topic", files{".digate.yml": strings.Replace(quickConfig, "mkdir -p out", `echo "error: got[$GITHUB_ARTIFACTS$GITHUB_OUTPUT]"; exit 1`, 1)})
	j := f.pullJob(1, own, "topic")
	j.env["GITHUB_ARTIFACTS"] = filepath.Join(j.temp, "artifacts")
	j.run().expect(3, "error", "got[]")
}
