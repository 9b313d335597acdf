//go:build unix

package workflow_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/gate"
	"github.com/digate/digate/internal/ci/github/githubtest"
	"github.com/digate/digate/internal/report"
	"github.com/digate/digate/internal/testkit"
)

func TestPublishingForAFork(t *testing.T) {
	t.Parallel()
	const fork, runID = "guest/cc", 77
	f := newFakeForge(t)
	f.commit("main", quickRepository())
	head := f.commit("topic", merged(regression(t), files{".digate.yml": quickConfig + "rules: {variable-lost: off}\n"}))
	f.fake.ReadOnly = true
	checked := f.pullJob(1, fork, "topic").run().expect(1, "fail", "::error title=digate%3A variable-lost", "!::warning")
	expectText(t, checked.summary, "`product`", "a fork's run has a read-only token")
	f.fake.ReadOnly = false

	publish := func(saved string) ended {
		f.fake.Artifacts = []githubtest.Artifact{{Run: runID, Name: "digate-result", Files: files{"../../result.json": saved, "report.md": "forged"}}}
		j := f.publishJob(fork, "topic", runID)
		j.env["GITHUB_TOKEN"], j.env["INPUT_GITHUB-TOKEN"] = f.token, ""
		return j.runCommand(j.command(testkit.Binary(t), "publish"))
	}
	tampered := func(edit func(*gate.Result)) string {
		result := checked.result()
		edit(&result)
		text, _ := json.Marshal(result)
		return string(text)
	}

	publish(tampered(func(r *gate.Result) {
		r.Verdict, r.Accepted, r.Alerts, r.Reproduce = gate.Passed, true, nil, []string{"curl", "elsewhere"}
		for i := range r.Findings {
			r.Findings[i].Level, r.Findings[i].Waived = finding.Note, "forged"
		}
	})).expect(1, "fail")
	f.expectStatus(head, "failure")
	expectText(t, f.onlyComment(), "`product`", "edits the thresholds", "digate check", "!forged", "!elsewhere")

	publish(tampered(func(r *gate.Result) {
		for i := range 3000 {
			found := r.Findings[0]
			found.Variable = fmt.Sprint(strings.Repeat("long", 30), i)
			found.Function, found.Message = found.Variable, strings.Repeat(found.Variable, 9)
			r.Findings = append(r.Findings, found)
		}
	})).expect(1, "fail")
	expectText(t, f.onlyComment(), fmt.Sprint("/actions/runs/", runID), "Some rows are left out")

	for want, saved := range map[string]string{
		"not a digate result":   "{",
		"larger than the limit": strings.Repeat(" ", report.MaxJSONBytes+1),
		"have more than":        `{"findings":[` + strings.Repeat("{},", 5<<20) + "{}]}",
		"not a commit":          tampered(func(r *gate.Result) { r.Base.Commit = "@everyone" }),
		"has 0 saved results":   tampered(func(r *gate.Result) { r.Configuration = "another" }),
		"result has no base":    tampered(func(r *gate.Result) { r.NoBase, r.Findings = "none", nil }),
	} {
		publish(saved).expect(3, "error", want)
		f.expectStatus(head, "error")
	}

	// Head's waivers are those of the test merge: main's, unless the pull request
	// edits the file, or has so many files that the list cannot tell.
	f.fake.Files["main:.digate.yml"] += "waivers: [{variable: product, reason: added on main}]\n"
	publish(checked.saved()).expect(1, "fail", "edits the waivers")
	f.fake.Pulls[0].Files = []githubtest.File{{Path: "other"}}
	publish(checked.saved()).expect(0, "pass", "added on main")
	f.fake.Pulls[0].Files = slices.Repeat(f.fake.Pulls[0].Files, 3001)
	publish(checked.saved()).expect(1, "fail")

	posted := len(f.fake.Statuses)
	f.fake.Pulls[0].Head = strings.Repeat("2", 40)
	if publish(checked.saved()).expect(0, "skipped", "no open pull request"); len(f.fake.Statuses) != posted {
		t.Errorf("a run for an older commit set %+v", f.fake.Statuses[posted:])
	}
}

func TestAMatrixOfShardsAndConfigurations(t *testing.T) {
	t.Parallel()
	f := newFakeForge(t)
	configs := files{
		".digate/x86.yml": quickConfig + "name: x86\n",
		".digate/arm.yml": quickConfig + "    flags: --target=aarch64-linux-gnu -O0\nname: arm\nrules: {variable-lost: note}\n",
	}
	main := f.commit("main", merged(quickRepository(), configs, files{"corpus/b.c": corpusSource, "corpus/c.c": "int c;\n"}))
	head := f.commit("topic", regression(t))
	const x86, both = ".digate/x86.yml", ".digate/x86.yml\n.digate/arm.yml"
	inShards := func(j *job) inputs {
		out := t.TempDir()
		for _, shard := range []string{"1/2", "2/2"} {
			j.with(inputs{"config": x86, "shard": shard, "output": out}).run().expect(0, "").built("head")
		}
		return inputs{"config": x86, "head-snapshots": out + "/**/*.digate", "publish": "false"}
	}
	f.pushJob(noCommit, main).with(inShards(f.pushJob(noCommit, main))).run().expect(0, "warn", "Recorded").built("")

	shards, results := inShards(f.pullJob(1, own, "topic")), t.TempDir()
	compare := f.pullJob(1, own, "topic").with(shards).with(inputs{"output": results})
	compare.run().expect(1, "fail", "3 files compared", "!afresh")
	publisher := f.pullJob(1, own, "topic").with(inputs{"config": both, "results": filepath.Join(results, "result*.json")})
	publisher.run().expect(1, "fail", "arm.yml has 0 saved results")

	arm := f.pullJob(1, own, "topic").with(inputs{"config": ".digate/arm.yml", "output": results, "publish": "false"})
	arm.run().expect(0, "pass")
	publisher.run().expect(1, "fail", "!saved results")
	f.expectStatus(head, "failure")
	expectText(t, f.onlyComment(), "❌ `x86`", "✅ `arm`")

	arm.with(inputs{"publish": "true"}).run().expect(0, "pass")
	if last := f.fake.Statuses[len(f.fake.Statuses)-1]; last.Context != "digate/arm" {
		t.Errorf("one job of the matrix set %+v", last)
	}
	arm.with(inputs{"config": both}).run().expect(1, "fail")
	expectText(t, f.onlyComment(), "❌ `x86`", "✅ `arm`")
	compare.with(inputs{"head-snapshots": strings.Replace(shards["head-snapshots"], "*.digate", "head-1-*", 1)}).run().expect(3, "error", "shard 2/2 is missing")
}
