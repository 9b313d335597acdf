//go:build unix

package workflow_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gopkg.in/yaml.v3"

	"github.com/digate/digate/internal/ci/github/githubtest"
	"github.com/digate/digate/internal/ci/workflow"
	"github.com/digate/digate/internal/command"
	"github.com/digate/digate/internal/config"
	"github.com/digate/digate/internal/sys/git/gittest"
	"github.com/digate/digate/internal/testkit"
)

type actionDefinition struct {
	Inputs  map[string]struct{ Description, Default string }
	Outputs map[string]struct{ Description string }
	Runs    struct {
		Args  []string
		Steps []struct {
			Run string
			Env map[string]string
		}
	}
}

func readFile(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(testkit.Path(name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func readAction(t *testing.T, name string) (action actionDefinition) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(readFile(t, name)), &action); err != nil {
		t.Fatal(err)
	}
	return action
}

func TestBothActionsDeclareWhatTheBinaryReads(t *testing.T) {
	container, host := readAction(t, "action.yml"), readAction(t, "host/action.yml")
	delete(host.Inputs, "binary")
	if diff := cmp.Diff(container.Inputs, host.Inputs) + cmp.Diff(container.Outputs, host.Outputs); diff != "" {
		t.Error(diff)
	}
	t.Setenv("GITHUB_TOKEN", "")
	absent, _ := workflow.ReadInputs()
	for name, input := range container.Inputs {
		variable := "INPUT_" + strings.ToUpper(name)
		if mapped := host.Runs.Steps[1].Env[variable]; mapped != "${{ inputs."+name+" }}" {
			t.Errorf("the host action sets %s to %q", variable, mapped)
		}
		expectText(t, readFile(t, "docs/action.md"), "`"+name+"`")
		t.Setenv(variable, "other")
		if read, err := workflow.ReadInputs(); err == nil && reflect.DeepEqual(read, absent) {
			t.Errorf("the input %s has no effect", name)
		}
		t.Setenv(variable, strings.TrimSuffix(input.Default, "${{ github.token }}"))
		if read, err := workflow.ReadInputs(); err != nil || !reflect.DeepEqual(read, absent) {
			t.Errorf("the default of %s is not the binary's: %v", name, err)
		}
	}
}

func TestTheHostActionsStepsRun(t *testing.T) {
	t.Parallel()
	f := newFakeForge(t)
	f.commit("main", quickRepository())
	head := f.commit("topic", regression(t))
	j, steps := f.pullJob(1, own, "topic"), readAction(t, "host/action.yml").Runs.Steps
	j.env["RUNNER_TEMP"] = t.TempDir()

	build := exec.Command("bash", "-eo", "pipefail", "-c", steps[0].Run)
	build.Env = append(os.Environ(), "RUNNER_TEMP="+j.env["RUNNER_TEMP"], "GITHUB_ACTION_PATH="+testkit.Path("host"))
	for name, value := range steps[0].Env {
		build.Env = append(build.Env, name+"="+value)
	}
	if log, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	j.runCommand(j.command("bash", "-eo", "pipefail", "-c", steps[1].Run)).expect(1, "fail")
	f.expectStatus(head, "failure")
}

// actionlint checks a local action's inputs, so the examples are pointed at this
// one.
func TestWorkflowsPassActionlint(t *testing.T) {
	t.Parallel()
	project := files{"action.yml": readFile(t, "action.yml"), "host/action.yml": readFile(t, "host/action.yml"), "Dockerfile": ""}
	local := strings.NewReplacer("OWNER/digate@v1", "./", "OWNER/digate/host@v1", "./host")
	for _, folder := range []string{"examples", ".github/workflows"} {
		paths, _ := filepath.Glob(testkit.Path(folder, "*.yml"))
		for _, path := range paths {
			if !strings.HasSuffix(path, ".digate.yml") {
				project[".github/workflows/"+filepath.Base(path)] = local.Replace(readFile(t, folder+"/"+filepath.Base(path)))
			}
		}
	}
	repo := gittest.New(t)
	project.Write(t, repo.Dir)
	lint := exec.Command(githubtest.Tool(t, "bin/actionlint"), "-verbose")
	lint.Dir = repo.Dir
	log, err := lint.CombinedOutput()
	if expectText(t, string(log), "simple.yml", "fork-safe.yml", "matrix.yml", "llvm.yml"); err != nil {
		t.Errorf("%v\n%s", err, log)
	}
}

var yamlBlock = regexp.MustCompile("(?s)```yaml\n(.*?)```")

func TestExampleConfigurationsLoad(t *testing.T) {
	texts := []string{readFile(t, "examples/llvm.digate.yml"), readFile(t, "examples/plugin/digate.yml")}
	for _, block := range yamlBlock.FindAllStringSubmatch(readFile(t, "docs/configuration.md")+readFile(t, "docs/baselines.md"), -1) {
		texts = append(texts, "version: 1\n"+strings.TrimPrefix(block[1], "version: 1\n"))
	}
	for _, text := range texts {
		if _, err := config.Parse("example", []byte(text), command.Catalog()); err != nil {
			t.Errorf("%v\n%s", err, text)
		}
	}
}
