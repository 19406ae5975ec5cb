// Package restore is the machinery of Restore patches.
//
// A Restore patch recovers contract content that upstream's projection lost.
// It is a diff against the tree that the generator runs in, and a manifest. A
// preimage is the hash of a touched file before any patch. The repair
// predicate says how to tell from a document whether the defect is there.
package restore

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

// A Diff is a parsed patch that edits only text files inside a tree.
type Diff struct {
	files []*gitdiff.File
}

// ParseDiff reads the output of git diff.
func ParseDiff(patch []byte) (Diff, error) {
	if err := limit.Edited.Check(len(patch), bytes.Count(patch, []byte("\n"))); err != nil {
		return Diff{}, err
	}
	files, _, err := gitdiff.Parse(bytes.NewReader(patch))
	if err != nil {
		return Diff{}, errors.New(strings.TrimPrefix(err.Error(), "gitdiff: "))
	}
	if len(files) == 0 {
		return Diff{}, errors.New("it changes no file")
	}
	// Without git's header nothing says how much of a name is a prefix.
	if headers := bytes.Count(append([]byte("\n"), patch...), []byte("\ndiff --git ")); headers != len(files) {
		return Diff{}, errors.New(`each file needs a "diff --git" header`)
	}
	for _, file := range files {
		if err := checkFile(file); err != nil {
			return Diff{}, err
		}
	}
	return Diff{files}, nil
}

func checkFile(file *gitdiff.File) error {
	const typeBits, regular = 0o170000, 0o100000
	for _, name := range namesOf(file) {
		if err := CheckPath(name); err != nil {
			return err
		}
		if file.IsBinary {
			return fmt.Errorf("%s is changed as a binary file, which nobody can review", name)
		}
		for _, mode := range []fs.FileMode{file.OldMode, file.NewMode} {
			if mode != 0 && mode&typeBits != regular {
				return fmt.Errorf("%s is a link or a submodule, not a regular file", name)
			}
		}
	}
	return nil
}

// CheckPath refuses a slash path that could name something outside a tree on
// any platform, or inside a repository's .git folder.
func CheckPath(name string) error {
	if !fs.ValidPath(name) || name == "." || strings.ContainsAny(name, "\\:\x00") || !filepath.IsLocal(name) {
		return fmt.Errorf("%q lies outside the tree", name)
	}
	for part := range strings.SplitSeq(name, "/") {
		if strings.EqualFold(part, ".git") {
			return fmt.Errorf("%q lies outside the tree, in .git", name)
		}
	}
	return nil
}

// Touches returns the sorted paths that the diff reads or writes.
func (d Diff) Touches() []string {
	var names []string
	for _, file := range d.files {
		names = append(names, namesOf(file)...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func namesOf(file *gitdiff.File) []string {
	switch {
	case file.IsNew:
		return []string{file.NewName}
	case file.IsDelete:
		return []string{file.OldName}
	default:
		return []string{file.OldName, file.NewName}
	}
}
