package recipe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/terminal/progress"
	"github.com/ocsnap/ocsnap/internal/upstream"
)

// locate finds out whether a URL or path means one of the project's submodules.
func locate(ctx context.Context, home Home, location string) (url, submodule string, err error) {
	if err := upstream.CheckGitURL(location); err != nil {
		return "", "", err
	}
	submodules, err := upstream.Submodules(ctx, home.Dir)
	if err != nil {
		return "", "", err
	}
	remote := remoteAt(home, location)
	for _, s := range submodules {
		switch {
		case remote == remoteAt(home, s.Path):
			return s.Path, s.Path, nil
		case sameRepository(remote, s.URL):
			return filepath.ToSlash(location), s.Path, nil
		}
	}
	return filepath.ToSlash(location), "", nil
}

func remoteAt(home Home, location string) upstream.Remote {
	if upstream.IsRemoteURL(location) {
		return upstream.Remote(location)
	}
	return upstream.Remote(home.absolute(location))
}

func sameRepository(a, b upstream.Remote) bool {
	bare := func(r upstream.Remote) string {
		return strings.TrimSuffix(strings.TrimRight(strings.TrimPrefix(string(r), "file://"), "/"), ".git")
	}
	return bare(a) == bare(b)
}

func findSubmodule(ctx context.Context, home Home, name string) (upstream.Submodule, error) {
	submodules, err := upstream.Submodules(ctx, home.Dir)
	if err != nil {
		return upstream.Submodule{}, err
	}
	if i := slices.IndexFunc(submodules, func(s upstream.Submodule) bool { return s.Path == name }); i >= 0 {
		return submodules[i], nil
	}
	return upstream.Submodule{}, badinput.Errorf("%s names the submodule %s, but the project's repository has none there; "+
		"add it, or remove git.submodule", home.shown(configPath), name)
}

// remotes lists where upstream can be had, the authority first. A submodule's
// checkout comes after the repository that it was cloned from.
func (g gitConfig) remotes(ctx context.Context, home Home) ([]upstream.Remote, error) {
	if g.URL != g.Submodule {
		return []upstream.Remote{remoteAt(home, g.URL)}, nil
	}
	s, err := findSubmodule(ctx, home, g.Submodule)
	if err != nil {
		return nil, err
	}
	var remotes []upstream.Remote
	if s.URL != "" {
		if err := upstream.CheckGitURL(string(s.URL)); err != nil {
			return nil, err
		}
		remotes = append(remotes, s.URL)
	}
	head, err := s.CheckedOut(ctx)
	if err != nil {
		return nil, err
	}
	if head != "" {
		remotes = append(remotes, upstream.Remote(s.Dir))
	}
	if len(remotes) == 0 {
		return nil, badinput.Errorf("the submodule %s has no usable URL yet; run `git submodule init`", s.Path)
	}
	return remotes, nil
}

func (g gitConfig) resolve(ctx context.Context, home Home, ref string) (upstream.Revision, error) {
	remotes, err := g.remotes(ctx, home)
	if err != nil {
		return upstream.Revision{}, err
	}
	revision, err := remotes[0].Resolve(ctx, ref)
	if err != nil && len(remotes) > 1 {
		if local, localErr := remotes[1].Resolve(ctx, ref); localErr == nil {
			progress.Printf(ctx, "taking %s from the submodule's checkout, since its remote did not give it: %v", ref, err)
			return local, nil
		}
	}
	return revision, err
}

func aimGit(ctx context.Context, home Home, g gitConfig, ref, bun string) (*gitConfig, error) {
	revision, err := g.resolve(ctx, home, ref)
	g.Ref, g.Commit, g.Tag, g.Bun = ref, revision.Commit, revision.Tag, cmp.Or(bun, g.Bun)
	return &g, err
}

// openCommit leaves a checkout for last, since it may be a partial clone.
func (r *Recipe) openCommit(ctx context.Context) (commit *upstream.Commit, err error) {
	g := r.config.Git
	if g.Commit == "" {
		return nil, r.file.Errorf("/git", "the recipe names no commit yet; `ocsnap prepare REF` fills it in")
	}
	remotes, err := g.remotes(ctx, r.home)
	for _, remote := range remotes {
		if commit, err = remote.Open(ctx, upstream.Revision{Commit: g.Commit, Tag: g.Tag}); err == nil {
			break
		}
	}
	return commit, err
}

// CheckRelease asks upstream whether the recipe's tag still names its commit.
// A commit without a tag is refused unless the recipe allows it. Other sources
// have nothing to check.
func (r *Recipe) CheckRelease(ctx context.Context) ([]Refusal, error) {
	g := r.config.Git
	switch {
	case g == nil || g.Tag == "" && g.AllowUntagged:
		return nil, nil
	case g.Tag == "":
		return []Refusal{refuse("untagged", r.config.revision(), fmt.Sprintf("prepare a tag, or allow this with \"allowUntagged\": true under \"git\" in %s (--allow-untagged for init)", r.home.shown(configPath)),
			"it has no release tag")}, nil
	}
	now, err := g.resolve(ctx, r.home, "refs/tags/"+g.Tag)
	switch {
	case errors.Is(err, upstream.ErrNoSuchRef):
		return []Refusal{refuse("tag-moved", g.Tag, "find out why, then prepare another", "upstream no longer has this tag")}, nil
	case err != nil:
		return nil, err
	case now.Commit != g.Commit:
		return []Refusal{refuse("tag-moved", g.Tag, "find out why, then prepare it again",
			"the tag has moved from %s to %s", g.Commit, now.Commit)}, nil
	}
	return nil, nil
}

// A Gitlink compares the project's submodule with the recipe. A commit that
// does not exist is empty.
type Gitlink struct {
	Path string `json:"path"`
	// Want is the recipe's commit.
	Want string `json:"want"`
	// Committed is the one in the tree of the project's HEAD.
	Committed  string `json:"committed"`
	CheckedOut string `json:"checkedOut"`
}

// Gitlink returns nil for a recipe without a submodule. It uses no network.
func (r *Recipe) Gitlink(ctx context.Context) (*Gitlink, error) {
	g := r.config.Git
	if g == nil || g.Submodule == "" {
		return nil, nil
	}
	s, err := findSubmodule(ctx, r.home, g.Submodule)
	if err != nil {
		return nil, err
	}
	committed, err := s.Committed(ctx)
	if err != nil {
		return nil, err
	}
	head, err := s.CheckedOut(ctx)
	if err != nil {
		return nil, err
	}
	return &Gitlink{Path: s.Path, Want: g.Commit, Committed: committed, CheckedOut: head}, nil
}

// MoveSubmodule checks the recipe's commit out in its submodule, if it has one.
// It stages nothing and overwrites no edit.
func (r *Recipe) MoveSubmodule(ctx context.Context) error {
	g := r.config.Git
	if g == nil || g.Submodule == "" {
		return nil
	}
	s, err := findSubmodule(ctx, r.home, g.Submodule)
	if err != nil {
		return err
	}
	remotes, err := g.remotes(ctx, r.home)
	if err != nil {
		return err
	}
	return s.Move(ctx, g.Commit, remotes)
}
