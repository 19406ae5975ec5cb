// Package watchlist reads and edits source-watch.json, a project's list of
// watched sources, and holds the list that a new project starts with.
package watchlist

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/userfile"
	"github.com/ocsnap/ocsnap/receipt"
	"github.com/ocsnap/ocsnap/sourcewatch"
)

var kind = userfile.Kind{Name: "source-watch", Version: 1}

// A List is the content of source-watch.json.
type List struct {
	Sources []sourcewatch.Source `json:"sources"`

	file *userfile.File
}

// Marshal returns a new file that watches sources.
func Marshal(sources []sourcewatch.Source) ([]byte, error) {
	return kind.Marshal(List{Sources: append([]sourcewatch.Source{}, sources...)})
}

// Parse reads a file's bytes. Errors are bad input and call the file name.
func Parse(name string, data []byte) (*List, error) {
	l := &List{}
	var err error
	if l.file, err = kind.Parse(name, data, l); err != nil {
		return nil, err
	}
	var problems []error
	watched := map[string]int{}
	for i := range l.Sources {
		problems = append(problems, l.validate(i, watched))
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	return l, nil
}

func (l *List) validate(i int, watched map[string]int) error {
	s, at := &l.Sources[i], fmt.Sprintf("/sources/%d", i)
	// PowerShell prints hashes in capitals.
	s.SHA256 = strings.ToLower(s.SHA256)
	if err := checkPath(s.Path); err != nil {
		return l.file.Errorf(at+"/path", "%w", err)
	}
	if first, twice := watched[s.Path]; twice {
		return l.file.Errorf(at+"/path", "%s is watched twice (first on line %d); put its anchors in one entry",
			s.Path, l.file.Line(fmt.Sprintf("/sources/%d/path", first)))
	}
	watched[s.Path] = i
	anchored := map[string]bool{}
	for j, a := range s.Anchors {
		if anchored[a.Text] {
			return l.file.Errorf(fmt.Sprintf("%s/anchors/%d", at, j), "%s has the anchor %q twice; keep one", s.Path, a.Text)
		}
		anchored[a.Text] = true
	}
	return nil
}

func checkPath(path string) error {
	if !fs.ValidPath(path) || path == "." || strings.Contains(path, `\`) {
		return fmt.Errorf(`path %q must be relative to upstream's root, with "/" between folders and no "." or ".." among them`, path)
	}
	return nil
}

// Bytes returns the file as it is after the list's edits, comments included.
func (l *List) Bytes() ([]byte, error) { return l.file.Edit(l) }

// Repin returns the file with the paths and hashes that were observed. A
// source whose anchor is lost stays as it is, and so goes on failing.
func (l *List) Repin(observations []sourcewatch.Observation) ([]byte, error) {
	repinned := List{Sources: slices.Clone(l.Sources)}
	for _, o := range observations {
		if i := l.index(o.Path); i >= 0 && !o.Lost() {
			repinned.Sources[i].Path, repinned.Sources[i].SHA256 = o.CurrentPath(), o.SHA256
		}
	}
	return l.file.Edit(repinned)
}

// A Removal is what `ocsnap watch remove` shows.
type Removal struct {
	Path    string   `json:"path"`
	Anchors []string `json:"anchors"`
	// Recorded is set if the receipt still has one of the anchors.
	Recorded bool `json:"recorded"`
}

// Remove stops watching one anchor of a source, or with no text the whole
// source. A source goes with its last anchor.
func (l *List) Remove(path, text string, recorded []receipt.WatchedSource) (Removal, error) {
	r := Removal{Path: cleanPath(path)}
	i := l.index(r.Path)
	if i < 0 {
		return r, l.notWatched(r.Path)
	}
	s := &l.Sources[i]
	var kept []sourcewatch.Anchor
	for _, a := range s.Anchors {
		if text != "" && a.Text != text {
			kept = append(kept, a)
			continue
		}
		r.Anchors = append(r.Anchors, a.Text)
	}
	if r.Anchors == nil {
		return r, badinput.Errorf("%s has no anchor %q; `ocsnap watch list` shows its anchors", r.Path, text)
	}
	if s.Anchors = kept; kept == nil {
		l.Sources = slices.Delete(l.Sources, i, i+1)
	}
	for _, source := range recorded {
		for _, a := range source.Anchors {
			r.Recorded = r.Recorded || (source.Path == r.Path && slices.Contains(r.Anchors, a.Text))
		}
	}
	return r, nil
}

func (l *List) notWatched(path string) error {
	var paths []string
	for _, s := range l.Sources {
		paths = append(paths, s.Path)
	}
	return badinput.Errorf("%s does not watch %s%s", l.file.Name(), path, userfile.DidYouMean(path, paths))
}

func (l *List) index(path string) int {
	return slices.IndexFunc(l.Sources, func(s sourcewatch.Source) bool { return s.Path == path })
}

func anchorIndex(s sourcewatch.Source, text string) int {
	return slices.IndexFunc(s.Anchors, func(a sourcewatch.Anchor) bool { return a.Text == text })
}

// cleanPath undoes what a shell's completion does to a typed path.
func cleanPath(path string) string {
	return strings.TrimPrefix(strings.ReplaceAll(path, `\`, "/"), "./")
}
