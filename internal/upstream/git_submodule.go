package upstream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	formatconfig "github.com/go-git/go-git/v5/plumbing/format/config"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/terminal/progress"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

// A Submodule is one that the project's repository declares in .gitmodules.
type Submodule struct {
	// Path is a slash path from the project.
	Path string
	// Dir is its absolute path, checked out or not.
	Dir string
	// URL is where it comes from; it is empty if git has yet to resolve it.
	URL Remote

	top     string // the repository's work tree
	fromTop string
}

// Submodules returns none for a project that is not in a git repository.
func Submodules(ctx context.Context, project string) ([]Submodule, error) {
	project, err := filepath.EvalSymlinks(project)
	if err != nil {
		return nil, err
	}
	// Asking git would not tell a folder outside a repository from a git that fails.
	top := workTreeOf(project)
	if top == "" {
		return nil, nil
	}
	text, err := limit.Edited.ReadFile(filepath.Join(top, ".gitmodules"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if _, err := Git(ctx, top, "rev-parse", "--git-dir"); err != nil {
		return nil, fmt.Errorf("cannot list the submodules of %s: %w", top, err)
	}
	declared := formatconfig.New()
	if err := formatconfig.NewDecoder(strings.NewReader(string(text))).Decode(declared); err != nil {
		return nil, badinput.Errorf(".gitmodules: %w", err)
	}
	var submodules []Submodule
	for _, section := range declared.Section("submodule").Subsections {
		s := Submodule{top: top, fromTop: section.Option("path")}
		if !filepath.IsLocal(s.fromTop) {
			continue
		}
		s.Dir = filepath.Join(top, filepath.FromSlash(s.fromTop))
		relative, err := filepath.Rel(project, s.Dir)
		if err != nil {
			return nil, err
		}
		s.Path = filepath.ToSlash(relative)
		url, err := lookUp(ctx, top, "config", "submodule."+section.Name+".url")
		if err != nil {
			return nil, err
		}
		if url = cmp.Or(url, section.Option("url")); IsRemoteURL(url) || filepath.IsAbs(url) {
			s.URL = Remote(url)
		}
		submodules = append(submodules, s)
	}
	return submodules, nil
}

// workTreeOf returns the nearest folder, at or above one, that has a .git.
func workTreeOf(dir string) string {
	for !hasGit(dir) {
		if filepath.Dir(dir) == dir {
			return ""
		}
		dir = filepath.Dir(dir)
	}
	return dir
}

func hasGit(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

// Committed returns the gitlink in the tree of the project's HEAD, or nothing
// if no commit holds one yet.
func (s Submodule) Committed(ctx context.Context) (string, error) {
	head, err := lookUp(ctx, s.top, "rev-parse", "--verify", "--quiet", "HEAD")
	if head == "" {
		return "", err
	}
	gitDir, err := Git(ctx, s.top, "rev-parse", "--path-format=absolute", "--git-common-dir")
	if err != nil {
		return "", err
	}
	commit, err := object.GetCommit(objectsAt(gitDir), plumbing.NewHash(head))
	if err != nil {
		return "", fmt.Errorf("read the project's commit %s: %w", head, err)
	}
	tree, err := commit.Tree()
	if err != nil {
		return "", fmt.Errorf("read the project's commit %s: %w", head, err)
	}
	entry, err := tree.FindEntry(s.fromTop)
	switch {
	case errors.Is(err, object.ErrEntryNotFound) || errors.Is(err, object.ErrDirectoryNotFound):
		return "", nil
	case err != nil:
		return "", fmt.Errorf("read the gitlink %s: %w", s.Path, err)
	case entry.Mode != filemode.Submodule:
		return "", nil
	}
	return entry.Hash.String(), nil
}

// CheckedOut returns the submodule's HEAD, or nothing if it is not initialised.
func (s Submodule) CheckedOut(ctx context.Context) (string, error) {
	// In an empty folder git would answer for the project.
	if !hasGit(s.Dir) {
		return "", nil
	}
	head, err := lookUp(ctx, s.Dir, "rev-parse", "--verify", "--quiet", "HEAD")
	if err != nil {
		return "", fmt.Errorf("cannot read the submodule %s: %w", s.Path, err)
	}
	return head, nil
}

// Move checks a commit out, detached, and stages nothing. If the submodule
// lacks the commit, it is fetched from the first remote that has it. git
// refuses rather than overwrite an edit.
func (s Submodule) Move(ctx context.Context, commit string, from []Remote) error {
	head, err := s.CheckedOut(ctx)
	if head == commit || err != nil {
		return err
	}
	defer progress.Step(ctx, "moving the submodule %s to %.12s", s.Path, commit)()
	if head == "" {
		if _, err := Git(ctx, s.top, "submodule", "update", "--init", "--", s.fromTop); err != nil {
			return fmt.Errorf("cannot initialise the submodule %s (%w); `git submodule update --init` has to work first", s.Path, err)
		}
		if !hasGit(s.Dir) {
			return fmt.Errorf("git did not initialise the submodule %s; run `git submodule update --init --checkout`", s.Path)
		}
	}
	_, err = Git(ctx, s.Dir, "cat-file", "-e", commit+"^{commit}")
	for _, remote := range from {
		if err != nil {
			_, err = Git(ctx, s.Dir, "fetch", "--quiet", "--recurse-submodules=no", "--", string(remote), commit)
		}
	}
	if err != nil {
		return fmt.Errorf("cannot fetch %s into the submodule %s (%w)", commit, s.Path, err)
	}
	if _, err := Git(ctx, s.Dir, "checkout", "--quiet", "--detach", commit); err != nil {
		return fmt.Errorf("cannot move the submodule %s to %s (%w)", s.Path, commit, err)
	}
	return nil
}
