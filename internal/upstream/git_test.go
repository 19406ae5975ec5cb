package upstream_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/upstream"
	"github.com/ocsnap/ocsnap/internal/upstream/upstreamtest"
)

func newRepo(t *testing.T) *upstreamtest.Repo {
	t.Setenv("OCSNAP_CACHE", t.TempDir())
	return upstreamtest.Empty(t)
}

func openCommit(t *testing.T, remote string, revision upstream.Revision) *upstream.Commit {
	t.Helper()
	commit, err := upstream.Remote(remote).Open(t.Context(), revision)
	if err != nil {
		t.Fatal(err)
	}
	return commit
}

func TestResolve(t *testing.T) {
	repo := newRepo(t)
	first := repo.Release("v1.9.0")
	repo.Git("tag", "--annotate", "--message=nested", "nested", "v1.9.0")
	untagged := repo.Commit()
	second := repo.Release("v1.10.0")
	repo.Git("tag", "light")
	repo.Git("branch", "stable")
	repo.Git("branch", "both", first)
	repo.Git("tag", "both", second)
	preview := repo.Release("v2.0.0-beta.1")
	head := repo.Commit()
	for _, remote := range []upstream.Remote{upstream.Remote(repo.Dir), upstream.Remote("file://" + repo.Dir)} {
		for ref, want := range map[string]upstream.Revision{
			"v1.9.0":          {Commit: first, Tag: "v1.9.0"},
			"nested":          {Commit: first, Tag: "nested"},
			"light":           {Commit: second, Tag: "light"},
			"stable":          {Commit: second, Tag: "v1.10.0"},
			"latest":          {Commit: second, Tag: "v1.10.0"},
			"refs/heads/both": {Commit: first, Tag: "v1.9.0"},
			"main":            {Commit: head},
			"HEAD":            {Commit: head},
			untagged:          {Commit: untagged},
			preview[:9]:       {Commit: preview, Tag: "v2.0.0-beta.1"},
		} {
			if got, err := remote.Resolve(t.Context(), ref); err != nil || got != want {
				t.Errorf("%s in %s: got %v, %v; want %v", ref, remote, got, err, want)
			}
		}
	}
	for ref, want := range map[string]string{
		"both":       "both a tag and a branch",
		"1.9.0":      "did you mean v1.9.0?",
		"v3":         "no such tag",
		untagged[:9]: "all 40 digits",
		"--help":     "not a git ref",
	} {
		if _, err := upstream.Remote("file://"+repo.Dir).Resolve(t.Context(), ref); !badinput.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", ref, err, want)
		}
	}
	if got, err := upstream.Remote(repo.Dir).Resolve(t.Context(), untagged[:9]); err != nil || got.Commit != untagged {
		t.Errorf("a local repository expands any id: got %v, %v", got, err)
	}
	for _, dir := range []string{t.TempDir(), filepath.Join(repo.Dir, "absent")} {
		if _, err := upstream.Remote(dir).Resolve(t.Context(), "main"); !badinput.Is(err) {
			t.Errorf("%s is no repository: got %v", dir, err)
		}
	}
}

func TestCheckGitURL(t *testing.T) {
	for location, fine := range map[string]bool{
		"https://example.invalid/a.git": true, "git@example.invalid:a.git": true, "ssh://git@[::1]/a": true, "../a": true,
		"": false, "--upload-pack=x": false, "ext::x": false,
		"https://secret@example.invalid/a": false, "ssh://user:secret@example.invalid/a": false,
	} {
		if err := upstream.CheckGitURL(location); (err == nil) != fine || err != nil && strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: got %v", location, err)
		}
	}
}

func TestCommitIsFetchedShallowAndBlobless(t *testing.T) {
	repo := newRepo(t)
	parent := repo.Commit()
	repo.Write("wanted/a", "a\n")
	repo.Write("unwanted", "b\n")
	revision := upstream.Revision{Commit: repo.Commit()}
	repo.Commit() // so that no ref names the commit

	commit := openCommit(t, repo.Dir, revision)
	blobs, err := commit.Read(t.Context(), []string{"wanted/a", "absent", "wanted"})
	if diff := cmp.Diff(map[string][]byte{"wanted/a": []byte("a\n")}, blobs); err != nil || diff != "" {
		t.Errorf("%v: %s", err, diff)
	}
	commit.Close()

	dir, unlock, err := upstream.Remote(repo.Dir).LockCache(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	objects, err := upstream.Git(t.Context(), dir, "cat-file", "--batch-all-objects", "--batch-check")
	unlock()
	if err != nil || strings.Count(objects, " blob ") != 1 || strings.Contains(objects, parent) {
		t.Errorf("the cache holds more than one commit and one blob: %v\n%s", err, objects)
	}

	repo.Remove(".git")
	commit = openCommit(t, repo.Dir, revision)
	defer commit.Close()
	if blobs, err := commit.Read(t.Context(), []string{"wanted/a"}); err != nil || len(blobs) != 1 {
		t.Errorf("a warm cache needs no remote: %v", err)
	}
	if _, err := commit.Read(t.Context(), []string{"unwanted"}); err == nil {
		t.Error("a blob that cannot be fetched passed for a deleted file")
	}
}

func TestOpenRefusesWhatIsNoCommit(t *testing.T) {
	repo := newRepo(t)
	repo.Release("v1.0.0")
	for _, id := range []string{strings.Repeat("1", 40), repo.Git("rev-parse", "v1.0.0")} {
		if _, err := upstream.Remote(repo.Dir).Open(t.Context(), upstream.Revision{Commit: id}); !badinput.Is(err) {
			t.Errorf("%s: got %v", id, err)
		}
	}
}

func TestOpenSurvivesOtherRuns(t *testing.T) {
	repo := newRepo(t)
	repo.Write("a", "a\n")
	openCommit(t, repo.Dir, upstream.Revision{Commit: repo.Commit()}).Close()
	dir, unlock, err := upstream.Remote(repo.Dir).LockCache(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	// What a killed fetch leaves.
	if err := os.WriteFile(filepath.Join(dir, "shallow.lock"), nil, 0o644); err != nil {
		t.Fatal(err)
	}
	unlock()
	var wg sync.WaitGroup
	for _, id := range []string{repo.Commit(), repo.Commit(), repo.Commit()} {
		wg.Go(func() {
			commit, err := upstream.Remote(repo.Dir).Open(t.Context(), upstream.Revision{Commit: id})
			if err == nil {
				defer commit.Close()
				_, err = commit.Read(t.Context(), []string{"a"})
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
}

func TestCheckoutWritesBlobsAsTheyAre(t *testing.T) {
	repo := newRepo(t)
	repo.Write(".gitattributes", "* text eol=crlf\n")
	repo.Write("d/a", "a\n")
	if err := errors.Join(os.Symlink("d/a", filepath.Join(repo.Dir, "in")), os.Symlink("../../a", filepath.Join(repo.Dir, "d", "out"))); err != nil {
		t.Skip("this file system has no links:", err)
	}
	t.Setenv("GIT_DIR", t.TempDir()) // as in a hook
	commit := openCommit(t, repo.Dir, upstream.Revision{Commit: repo.Commit()})
	defer commit.Close()
	dir := t.TempDir()
	if err := commit.Checkout(t.Context(), dir, commit.Paths()); err != nil {
		t.Fatal(err)
	}
	if text, err := os.ReadFile(filepath.Join(dir, "in")); err != nil || string(text) != "a\n" {
		t.Errorf("got %q, %v", text, err)
	}
	if _, err := os.Lstat(filepath.Join(dir, "d", "out")); err == nil {
		t.Error("a link that leaves the tree was written")
	}
}
