//go:build unix

package workflow_test

import (
	"strings"
	"testing"

	"github.com/digate/digate/internal/ci/github/githubtest"
	"github.com/digate/digate/internal/testkit"
)

func TestOnlyTrustedPushesRecord(t *testing.T) {
	t.Parallel()
	f := newFakeForge(t)
	first := f.commit("main", merged(quickRepository(), files{".digate.yml": quickConfig + "baseline: {branches: [release/*]}\n"}))
	f.commit("topic", files{"one": ""})
	topic := f.commit("topic", files{"two": ""})
	onRef := func(ref string) *job {
		j := f.pushJob(noCommit, topic)
		j.env["GITHUB_REF"] = ref
		return j
	}
	if base := onRef("refs/heads/topic").run().expect(0, "pass", "!Recorded").result().Base.Commit; base != first {
		t.Errorf("a new branch was compared with %s, want %s", base, first)
	}
	onRef("refs/tags/main").run().expect(0, "pass", "!Recorded")
	patched := onRef("refs/heads/main")
	files{"one": "patched"}.Write(t, patched.workspace)
	patched.run().expect(0, "pass", "the checkout is not exactly")
	f.job("push", "", fields{"deleted": true, "after": noCommit}).run().expect(0, "skipped")
	if refs := f.work.Git("ls-remote", f.url, "refs/digate/*"); refs != "" {
		t.Errorf("recorded %s", refs)
	}
	onRef("refs/heads/release/1").run().expect(0, "pass", "Recorded")
}

func TestAScheduledRunNamesTheFirstBadCommit(t *testing.T) {
	t.Parallel()
	f := newFakeForge(t)
	f.pushJob(noCommit, f.commit("main", quickRepository())).run().expect(0, "warn", "Recorded")
	f.commit("main", files{"before": ""})
	bad := f.commit("main", regression(t))
	last := f.commit("main", files{"after": ""})
	alerts := f.job("schedule", last, fields{}).run().expect(1, "fail").result().Alerts
	if want := "The first bad commit is " + bad[:10]; !strings.Contains(strings.Join(alerts, "\n"), want) {
		t.Errorf("alerts %q lack %q", alerts, want)
	}
}

func TestTheBaseOfEachEvent(t *testing.T) {
	t.Parallel()
	f := newFakeForge(t)
	expectBase := func(e ended, want string) {
		t.Helper()
		if got := e.result().Base.Commit; got != want {
			t.Errorf("%s: base is %s, want %s", e.env["GITHUB_EVENT_NAME"], got, want)
		}
	}
	first := f.commit("main", quickRepository())
	f.pushJob(noCommit, first).run().expect(0, "warn", "Recorded").built("head")
	second := f.commit("main", files{"two": ""})
	third := f.commit("main", files{"three": ""})

	unrecorded := inputs{"record": "false"}
	expectBase(f.job("schedule", third, fields{}).with(unrecorded).run().expect(0, "pass").built("head"), first)
	dispatched := f.job("workflow_dispatch", third, fields{}).with(unrecorded).with(inputs{"base-ref": second}).run()
	expectBase(dispatched.expect(0, "pass", "its ancestor "+first[:10]+" is a substitute").built("head base"), second)
	expectBase(f.pushJob(first, third).run().expect(0, "pass", "Recorded").built("head"), first)

	f.work.Git("reset", "-q", "--hard", first)
	f.commit("main", files{"redone": ""})
	forced := f.commit("main", regression(t))
	expectBase(f.pushJob(third, forced).run().expect(1, "fail", "Recorded"), first)
	f.expectStatus(forced, "failure")

	// A regression that was accepted on its pull request stays accepted.
	parent := f.work.Git("rev-parse", "HEAD~")
	f.fake.Pulls = []githubtest.Pull{{Number: 9, Labels: []string{"digate-accept"}, Merge: forced}}
	expectBase(f.pushJob(strings.Repeat("1", 40), forced).run().expect(0, "warn", "The push replaced"), parent)
	queued := f.job("merge_group", forced, fields{
		"merge_group.head_sha": forced, "merge_group.base_sha": first, "merge_group.head_ref": "refs/heads/gh-readonly-queue/main/pr-9-" + first})
	expectBase(queued.run().expect(0, "warn", "accepted", "!Recorded"), first)
	if f.expectStatus(forced, "success"); len(f.fake.Comments) > 0 {
		t.Errorf("comments %+v", f.fake.Comments)
	}
}

func TestAStoredSnapshotStandsInOnlyForWhatItIs(t *testing.T) {
	t.Parallel()
	f := newFakeForge(t)
	// MACHINE is what differs from one runner image to the next, unseen in the script's text.
	config := strings.Replace(quickConfig, "  cc:", "    printenv MACHINE >> out/flags.rsp || true\n  cc:", 1)
	main := f.commit("main", merged(quickRepository(), files{".digate.yml": config, "corpus/a.c": "#include \"a.h\"\n", "corpus/a.h": corpusSource}))
	f.pushJob(noCommit, main).run().expect(0, "warn", "Recorded")

	f.commit("header", files{"corpus/a.h": "\n\n" + corpusSource})
	f.pullJob(1, own, "header").run().expect(0, "pass", "no stored baseline").built("head base")

	f.commit("topic", files{"README": ""})
	j := f.pullJob(1, own, "topic")
	j.run().expect(0, "pass", "Base was not built").built("head")
	j.env["MACHINE"] = "-fpass-plugin=" + testkit.Plugin(t)
	j.run().expect(0, "pass", "no longer compiles to the same object").built("head base")
}

func TestDriftFromAPinnedBaseline(t *testing.T) {
	t.Parallel()
	f := newFakeForge(t)
	config := quickConfig + "rules: {variable-lost: note}\nthresholds: [{metric: coverage.percent, max-drop: 1, against: pinned}]\n"
	release := f.commit("main", merged(quickRepository(), files{".digate.yml": config}))
	f.pushJob(noCommit, release).run().expect(0, "warn", "Recorded")
	f.commit("topic", regression(t))
	drifting := f.pullJob(1, own, "topic")
	drifting.run().expect(3, "error", "Drift was not checked")

	f.work.Git("remote", "add", "origin", f.url)
	if pinned := testkit.Digate(t, f.work.Dir, "baseline", "--shared", "pin", "main"); pinned.Status != 0 {
		t.Fatal(pinned)
	}
	drifting.run().expect(1, "fail", "(pinned)")

	f.commit("main", regression(t))
	f.commit("innocent", files{"README": ""})
	innocent := f.pullJob(2, own, "innocent")
	innocent.run().expect(0, "pass", "inherited")

	f.work.Git("push", "-q", "--force", f.url, "main:refs/digate/baselines")
	innocent.run().expect(3, "error", "something other than digate's baselines")
}
