package upstream

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/terminal/progress"
)

// ErrNoSuchRef is wrapped by the error for a ref or commit that a repository
// does not have. That error is bad input.
var ErrNoSuchRef = errors.New("no such tag, branch or commit")

// A Remote is the URL or the absolute path of a git repository.
type Remote string

// A Revision is what a ref meant when it was resolved.
type Revision struct {
	Commit string
	// Tag is the tag that was asked for, or else the highest version tag on
	// the commit, or empty.
	Tag string
}

const tagPrefix = "refs/tags/"

var (
	fullCommit  = regexp.MustCompile(`^[0-9a-f]{40}$`)
	shortCommit = regexp.MustCompile(`^[0-9a-f]{4,39}$`)
)

// IsCommit reports whether s is a whole commit id.
func IsCommit(s string) bool { return fullCommit.MatchString(s) }

// Resolve asks the repository what a tag, branch or commit id means now.
// "latest" is the highest version tag that is no prerelease.
func (r Remote) Resolve(ctx context.Context, ref string) (Revision, error) {
	if ref == "" || strings.HasPrefix(ref, "-") || strings.ContainsAny(ref, " \t\r\n\x00*?[\\:") {
		return Revision{}, badinput.Errorf("%q is not a git ref; give a tag, a branch or a commit id", ref)
	}
	defer progress.Step(ctx, "resolving %s in %s", ref, r)()
	refs, err := r.list(ctx, ref)
	if err != nil {
		return Revision{}, err
	}
	if tag, branch := refs[tagPrefix+ref], refs["refs/heads/"+ref]; tag != "" && branch != "" && tag != branch {
		return Revision{}, badinput.Errorf("%s is both a tag and a branch in %s; say refs/tags/%[1]s or refs/heads/%[1]s", ref, r)
	}
	// A whole commit id comes first, so that no branch can pose as a commit.
	if commit := strings.ToLower(ref); IsCommit(commit) {
		return Revision{Commit: commit, Tag: versionTag(refs, commit)}, nil
	}
	names := []string{ref, "refs/" + ref, tagPrefix + ref, "refs/heads/" + ref, "refs/remotes/" + ref}
	if ref == "latest" {
		names = slices.Insert(names, 0, tagPrefix+newestRelease(refs))
	}
	for _, name := range names {
		if commit, exists := refs[name]; exists {
			tag, isTag := strings.CutPrefix(name, tagPrefix)
			if !isTag {
				tag = versionTag(refs, commit)
			}
			return Revision{Commit: commit, Tag: tag}, nil
		}
	}
	commit, err := r.expand(ctx, ref, refs)
	return Revision{Commit: commit, Tag: versionTag(refs, commit)}, err
}

// list maps the repository's refs to commits, with annotated tags peeled. It
// leaves out a forge's refs, such as one for each pull request, unless asked.
func (r Remote) list(ctx context.Context, ref string) (map[string]string, error) {
	if _, err := os.Stat(string(r)); r.isLocal() && err != nil {
		return nil, badinput.Errorf("%s: no such git repository", r)
	}
	args := []string{"ls-remote", "--tags", "--heads", "--", string(r)}
	if r.isLocal() || ref == "HEAD" || strings.Contains(ref, "/") {
		args = []string{"ls-remote", "--", string(r)}
	}
	out, err := Git(ctx, os.TempDir(), args...)
	if err != nil && r.isLocal() {
		return nil, badinput.Errorf("%s is not a git repository (%w)", r, err)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot list the refs of %s (%w); check the URL, the network and your git credentials", r, err)
	}
	refs := map[string]string{}
	for line := range strings.Lines(out) {
		id, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if !IsCommit(id) {
			return nil, badinput.Errorf("%s does not use SHA-1 object ids, the only kind that ocsnap reads", r)
		}
		// The peeled line follows its tag and so replaces it.
		refs[strings.TrimSuffix(name, "^{}")] = id
	}
	return refs, nil
}

// expand resolves an abbreviated id. Only a local repository can be searched;
// a remote one shows just the commits that its refs name.
func (r Remote) expand(ctx context.Context, ref string, refs map[string]string) (string, error) {
	if r.isLocal() {
		if commit, err := lookUp(ctx, string(r), "rev-parse", "--verify", "--quiet", ref+"^{commit}"); commit != "" || err != nil {
			return commit, err
		}
	}
	hint := "`git ls-remote` lists the refs"
	if prefix := strings.ToLower(ref); shortCommit.MatchString(prefix) {
		commits := slices.DeleteFunc(slices.Compact(slices.Sorted(maps.Values(refs))), func(commit string) bool {
			return !strings.HasPrefix(commit, prefix)
		})
		if len(commits) == 1 {
			return commits[0], nil
		}
		hint = "give all 40 digits of a commit id"
	}
	if refs[tagPrefix+"v"+ref] != "" {
		hint = "did you mean v" + ref + "?"
	}
	return "", badinput.Errorf("%s: %w in %s; %s", ref, ErrNoSuchRef, r, hint)
}

func versionTag(refs map[string]string, commit string) string {
	return highestVersion(refs, func(tag string) bool { return refs[tagPrefix+tag] == commit })
}

func newestRelease(refs map[string]string) string {
	return highestVersion(refs, func(tag string) bool { return !strings.Contains(tag, "-") })
}

func highestVersion(refs map[string]string, eligible func(tag string) bool) (best string) {
	version := func(tag string) string { return "v" + strings.TrimPrefix(tag, "v") }
	for _, name := range slices.Sorted(maps.Keys(refs)) {
		tag, isTag := strings.CutPrefix(name, tagPrefix)
		if isTag && eligible(tag) && IsVersion(version(tag)[1:]) && semver.Compare(version(tag), version(best)) >= 0 {
			best = tag
		}
	}
	return best
}

func (r Remote) isLocal() bool { return !IsRemoteURL(string(r)) }
