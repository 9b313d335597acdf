package baseline

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/digate/digate/internal/sys/git"
)

// Remote is a git ref that holds a store.
type Remote struct {
	URL, Ref string
	// Token, if any, is sent only to URLs under Server.
	Server, Token string
}

// OpenRemote opens the store on a git ref, which is made when first written. It
// fetches the files' names now, into the empty folder scratch, and the contents
// of those that are asked for later.
func OpenRemote(ctx context.Context, remote Remote, scratch string) (*Store, error) {
	repo, err := git.InitBare(ctx, scratch, remote.URL, git.Credential{Server: remote.Server, Token: remote.Token})
	store := &Store{Location: remote.Ref + " of " + git.WithoutLogin(remote.URL), files: &ref{repo: repo, name: remote.Ref}}
	if err == nil {
		err = store.refresh(ctx)
	}
	return store, store.located(err)
}

// ref changes by one push at a time, so a writer is either whole or absent.
type ref struct {
	repo *git.Repo
	name string
	// tip is the commit last listed, if there is one, and blobs are its files.
	tip   string
	blobs map[string]string
}

const (
	fetchedRef = "refs/digate/fetched"
	pendingRef = "refs/digate/pending"
)

func (r *ref) remote(ctx context.Context, stdin string, args ...string) ([]byte, error) {
	return r.repo.Call(ctx, git.Call{Args: args, Stdin: []byte(stdin), Remote: true})
}

func (r *ref) remoteTip(ctx context.Context) (string, error) {
	listing, err := r.remote(ctx, "", "ls-remote", "origin", r.name)
	for line := range strings.SplitSeq(string(listing), "\n") {
		if id, name, _ := strings.Cut(line, "\t"); name == r.name {
			return id, err
		}
	}
	return "", err
}

// fetch brings the refs or objects listed in wanted, and no other file.
func (r *ref) fetch(ctx context.Context, wanted, negotiation string, options ...string) error {
	_, err := r.remote(ctx, wanted, append([]string{"-c", "fetch.negotiationAlgorithm=" + negotiation,
		"fetch", "origin", "--quiet", "--no-tags", "--no-write-fetch-head", "--filter=blob:none", "--stdin"}, options...)...)
	return err
}

func (r *ref) list(ctx context.Context) ([]string, error) {
	tip, err := r.remoteTip(ctx)
	if err != nil || tip == "" {
		r.tip, r.blobs = "", nil
		return nil, err
	}
	if tip != r.tip {
		if err := r.fetch(ctx, "+"+r.name+":"+fetchedRef+"\n", "default", "--depth=1"); err != nil {
			return nil, err
		}
		if tip, err = r.repo.Run(ctx, "rev-parse", fetchedRef); err != nil {
			return nil, err
		}
	}
	listing, err := r.repo.Run(ctx, "ls-tree", "-r", "-z", tip)
	if err != nil {
		return nil, err
	}
	var paths []string
	r.tip, r.blobs = tip, map[string]string{}
	for _, line := range git.Fields(listing) {
		details, path, _ := strings.Cut(line, "\t")
		r.blobs[path] = details[strings.LastIndexByte(details, ' ')+1:]
		paths = append(paths, path)
	}
	if r.blobs[markerPath] == "" {
		// Pruning rewrites the ref, which would destroy a branch named by mistake.
		return nil, errors.New("that ref holds something other than digate's baselines")
	}
	return paths, nil
}

func (r *ref) read(ctx context.Context, paths []string) (map[string][]byte, error) {
	var present []string
	var ids strings.Builder
	for _, path := range paths {
		if id := r.blobs[path]; id != "" {
			present = append(present, path)
			fmt.Fprintln(&ids, id)
		}
	}
	if len(present) == 0 {
		return nil, nil
	}
	// One request for all, where git would make one for each. Naming the commit
	// that we have would tell the server that we have its files too.
	if err := r.fetch(ctx, ids.String(), "noop"); err != nil {
		return nil, err
	}
	batch, err := r.repo.Call(ctx, git.Call{Args: []string{"cat-file", "--batch=%(objectsize)"}, Stdin: []byte(ids.String())})
	if err != nil {
		return nil, err
	}
	texts, output := map[string][]byte{}, bytes.NewBuffer(batch)
	for _, path := range present {
		var size int
		if _, err := fmt.Fscanln(output, &size); err != nil {
			return nil, fmt.Errorf("reading %s: %w", path, err)
		}
		texts[path] = bytes.TrimSuffix(output.Next(size+1), []byte("\n"))
	}
	return texts, nil
}

func (r *ref) apply(ctx context.Context, edit edit) error {
	var stream bytes.Buffer
	fmt.Fprintf(&stream, "reset %s\ncommit %[1]s\ncommitter digate <digate@invalid> now\ndata %d\n%s\n", pendingRef, len(edit.subject), edit.subject)
	switch {
	case r.tip == "":
	case edit.compact:
		tree, err := r.repo.Run(ctx, "rev-parse", r.tip+"^{tree}")
		if err != nil {
			return err
		}
		fmt.Fprintf(&stream, "M 040000 %s \"\"\n", tree)
	default:
		fmt.Fprintf(&stream, "from %s\n", r.tip)
	}
	for _, next := range edit.writes {
		fmt.Fprintf(&stream, "M 100644 inline %s\ndata %d\n%s\n", next.path, len(next.data), next.data)
	}
	for _, path := range edit.deletes {
		fmt.Fprintf(&stream, "D %s\n", path)
	}
	if _, err := r.repo.Call(ctx, git.Call{Args: []string{"fast-import", "--quiet", "--force", "--date-format=now"}, Stdin: stream.Bytes()}); err != nil {
		return err
	}
	// The lease makes the push succeed only on the state that the edit was made
	// from.
	_, err := r.remote(ctx, "", "push", "--quiet", "--no-follow-tags", "--no-signed", "--force-with-lease="+r.name+":"+r.tip, "origin", pendingRef+":"+r.name)
	if err == nil {
		return nil
	}
	if tip, listErr := r.remoteTip(ctx); listErr == nil && tip != r.tip {
		return fmt.Errorf("%w: %w", errOvertaken, err)
	}
	return err
}
