package test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/gofrs/flock"

	"github.com/digate/digate/internal/ci/github/githubtest"
	"github.com/digate/digate/internal/testkit"
	"github.com/digate/digate/internal/textutil/escape"
)

const commitAll = "git add -A; git -c user.name=test -c user.email=test@example.invalid commit -qm change"

func TestInitRecognisesEachKindOfRepository(t *testing.T) {
	const entryPoint = "llvmGetPassPluginInfo()"
	for kind, c := range map[string]struct {
		files            []string
		compiler, action string
	}{
		"llvm":         {[]string{"llvm/CMakeLists.txt", "", "llvm/lib/IR/a.cpp", entryPoint}, "build-digate/bin/opt", "team/gate/host@v1"},
		"gcc":          {[]string{"gcc/BASE-VER", "", "configure", ""}, "build/gcc/xgcc", "team/gate/host@v1"},
		"rustc":        {[]string{"x.py", "", "compiler/rustc/a.rs", ""}, "stage1/bin/rustc", "team/gate/host@v1"},
		"go":           {[]string{"src/make.bash", "", "src/cmd/compile/a.go", ""}, "bin/go", "team/gate/host@v1"},
		"plugin":       {[]string{"my pass/$(x).cpp", entryPoint}, "'my pass/$(x).cpp'", "team/gate@v1"},
		"cmake-plugin": {[]string{"CMakeLists.txt", "", "lib/a.cpp", entryPoint}, "cmake --build", "team/gate@v1"},
		"other":        {[]string{"a.cpp", ""}, "out/bin/clang", "team/gate@v1"},
	} {
		t.Run(kind, func(t *testing.T) {
			w := newWorkspace(t, append(c.files, "deep/a", "")...)
			w.shell("git init -qb trunk; " + commitAll)
			w.contains(testkit.Digate(t, filepath.Join(w.dir, "deep"), "init", "--action", "team/gate").Stdout, `kind "`+kind+`"`)
			w.contains(w.read(".github/workflows/digate.yml"), "uses: "+c.action, `branches: ["trunk"`)
			if deep := strings.Count(w.read(".github/workflows/digate.yml"), "fetch-depth: 2"); kind == "rustc" && deep != 2 {
				t.Errorf("%d of the two checkouts have HEAD^1", deep)
			}
			w.shell(githubtest.Tool(t, "bin/actionlint") + " -shellcheck=")
			w.contains(w.digate(0, "check", "--dry-run"), c.compiler)
			if left := w.shell("git status --porcelain"); left != "?? .digate.schema.json\n?? .digate.yml\n?? .github/\n" {
				t.Errorf("the work tree has:\n%s", left)
			}
		})
	}
}

func TestInitOverwritesNothing(t *testing.T) {
	w := newWorkspace(t, ".digate.yml", "mine")
	w.contains(w.digate(0, "init", "--dry-run"), "==> .github/workflows/digate.yml <==")
	w.shell("test ! -e .github; ln -s elsewhere .digate.schema.json")
	w.contains(w.digate(0, "init", "--forks"), "kept   .digate.yml", "kept   .digate.schema.json", "wrote  .github/workflows/digate-publish.yml", "replace OWNER")
	w.shell(`test "$(cat .digate.yml)" = mine; test ! -e elsewhere`)
	w.digate(2, "init", "--action", "a/b\nrun: x")
}

func TestDryRunBuildsNothingAndSaysWhatCanBeMeasured(t *testing.T) {
	w := newWorkspace(t, "a.c", "int same(int x) { return x; }", "b.c", loops,
		".digate.yml", "version: 1\nbuild: {run: touch built, cc: gcc}\ncorpus: [{files: '*.c', levels: [-O1, -O3]}]")
	w.shell("git init -qb main; " + commitAll)
	plan := strings.Join(strings.Fields(w.digate(0, "check", "--dry-run")), " ")
	w.contains(plan, "build touch built", "compile 4 files", "b.c -O3", "coverage yes", "passes unsupported: gcc")
	w.write("app/demo", "stale")
	w.write("project.yml", "version: 1\nbuild: {cc: gcc}\ncorpus: [{project: app, run: make, binaries: demo}]")
	w.contains(w.digate(0, "check", "--dry-run", "-c", "project.yml"), "built by: make", "It was not tried")
	w.shell("test ! -e built")
	if outcome := testkit.Digate(t, w.dir, "check", "--dry-run", "--head", "no-such-compiler"); outcome.Status != 3 || !strings.Contains(outcome.Stderr, "no-such-compiler") {
		t.Errorf("%+v", outcome)
	}
}

func TestClearingTheCacheSparesWhatIsInUse(t *testing.T) {
	w := newWorkspace(t, "a.c", "int same(int x) { return x; }", ".digate.yml", "version: 1\nbuild: {run: 'true', cc: gcc}\ncorpus: [{files: a.c}]")
	w.shell("git init -qb main; " + commitAll + "; echo >> .digate.yml")
	w.digate(0, "check")
	usage := w.digate(0, "cache")
	dir, _, _ := strings.Cut(usage, "\n")
	if w.contains(usage, "1 checkout of base"); strings.Contains(usage, " 0 results") {
		t.Error(usage)
	}
	locks, _ := filepath.Glob(filepath.Join(dir, "checkouts", "*.lock"))
	lock := flock.New(locks[0])
	if err := lock.Lock(); err != nil {
		t.Fatal(err)
	}
	w.shell(escape.Shell([]string{"touch", filepath.Join(dir, "mine")}))
	w.contains(w.digate(0, "cache", "clear"), " 0 results", "1 checkout of base")
	_ = lock.Close()
	w.contains(w.digate(0, "cache", "clear"), "0 checkouts")
	w.shell(escape.Shell([]string{"test", "-e", filepath.Join(dir, "mine")}))
	w.digate(0, "check")
}
