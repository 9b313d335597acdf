package git

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/digate/digate/internal/sys/git/gittest"
	"github.com/digate/digate/internal/sys/secret"
)

func open(t *testing.T, dir string, access Access) *Repo {
	t.Helper()
	repo, err := Open(t.Context(), dir, access)
	if err != nil {
		t.Fatal(err)
	}
	return repo
}

func TestAShallowCheckoutFetchesWhatItLacks(t *testing.T) {
	origin, work := gittest.NewBare(t), gittest.New(t)
	root := work.Commit("root", gittest.Files{"a": "1"})
	fork := work.Commit("fork", gittest.Files{"a": "2"})
	tip := work.Commit("tip", nil)
	work.Git("checkout", "-q", "-b", "topic", fork)
	topic := work.Commit("topic", nil)
	work.Git("push", "-q", origin.URL(), "main", "topic")
	clone, ctx := gittest.Checkout(t, origin.URL(), topic), t.Context()

	if _, err := open(t, clone.Dir, Access{}).Commit(ctx, tip); err == nil {
		t.Error("a clone at the desk fetched on its own")
	}
	repo := open(t, clone.Dir, Access{Disposable: true})
	if parents, err := repo.Parents(ctx, topic); err != nil || !slices.Equal(parents, []string{fork}) {
		t.Errorf("parents %v, %v", parents, err)
	}
	if commit, err := repo.Commit(ctx, "main"); err != nil || commit.ID != tip || commit.Subject != "tip" {
		t.Errorf("main is %v, %v", commit, err)
	}
	if ancestry, err := repo.Ancestry(ctx, tip, 5); err != nil || len(ancestry) != 3 || ancestry[2].ID != root {
		t.Errorf("ancestry %v, %v", ancestry, err)
	}
	if base, err := repo.MergeBase(ctx, tip, topic); err != nil || base.ID != fork {
		t.Errorf("merge base %v, %v", base, err)
	}
	if _, err := repo.Commit(ctx, "--upload-pack=touch ran"); err == nil {
		t.Error("an option was taken for a revision")
	}
}

func TestOldFilesOfASparsePartialClone(t *testing.T) {
	origin, work := gittest.NewBare(t), gittest.New(t)
	old := work.Commit("old", gittest.Files{"é dir/a b": "old", "other/c": "c"})
	work.Commit("new", gittest.Files{"é dir/a b": "new"})
	work.Git("push", "-q", origin.URL(), "main")
	clone, dir := t.TempDir(), t.TempDir()
	work.Git("clone", "-q", "--filter=blob:none", "--sparse", origin.URL(), clone)
	repo := open(t, clone, Access{})

	if err := repo.CheckOut(t.Context(), old, dir); err != nil {
		t.Fatal(err)
	}
	if text, err := os.ReadFile(filepath.Join(dir, "é dir/a b")); string(text) != "old" {
		t.Errorf("checked out %q, %v", text, err)
	}
	if text, err := repo.File(t.Context(), old, "é dir/a b"); string(text) != "old" {
		t.Errorf("read %q, %v", text, err)
	}
	if _, err := repo.File(t.Context(), old, "no blob"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
}

func TestTheTokenGoesOnlyToItsServer(t *testing.T) {
	var seen []string
	record := func(name string, next http.Handler) *httptest.Server {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			seen = append(seen, fmt.Sprint(name, r.Header["Authorization"]))
			next.ServeHTTP(w, r)
		}))
		t.Cleanup(server.Close)
		return server
	}
	other := record("other", http.NotFoundHandler())
	own := record("own", http.RedirectHandler(other.URL+"/r/info/refs?service=git-upload-pack", http.StatusMovedPermanently))
	credential := Credential{Server: own.URL, Token: "a-secret-token"}
	for _, url := range []string{own.URL + "/r", other.URL + "/r"} {
		repo, err := InitBare(t.Context(), t.TempDir(), url, credential)
		if err != nil {
			t.Fatal(err)
		}
		// As actions/checkout leaves it.
		_, _ = repo.Run(t.Context(), "config", "http."+own.URL+"/.extraheader", "AUTHORIZATION: basic old")
		_, _ = repo.Call(t.Context(), Call{Args: []string{"ls-remote", "origin"}, Remote: true})
	}
	if want := []string{"own[Basic " + secret.Basic(credential.Token) + "]", "other[]"}; !slices.Equal(seen, want) {
		t.Errorf("requests %q, want %q", seen, want)
	}
}

func TestACheckoutOfAnotherUserOpensOnlyInCI(t *testing.T) {
	work := gittest.New(t)
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
	if _, err := Open(t.Context(), work.Dir, Access{}); err == nil {
		t.Error("git's ownership check was lifted at the desk")
	}
	open(t, work.Dir, Access{Disposable: true})
}
