package restore

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

// A Conflict is the error of a diff that does not fit a tree.
type Conflict struct {
	Path   string
	Reason string
}

func (c *Conflict) Error() string { return c.Path + ": " + c.Reason }

// Apply edits the tree. Every line of a hunk, context included, must be there
// byte for byte: where the hunk says, or else in exactly one other place.
//
// Files are replaced, never written in place, so a tree may be made of hard
// links into the cache. After an error the tree is half patched.
func (d Diff) Apply(tree *os.Root) error {
	for _, file := range d.files {
		if err := applyFile(tree, file); err != nil {
			return err
		}
	}
	return nil
}

func applyFile(tree *os.Root, file *gitdiff.File) error {
	var old []byte
	mode := fs.FileMode(0o644)
	if !file.IsNew {
		content, found, err := ReadFile(tree, file.OldName)
		if err != nil {
			return err
		}
		if !found {
			return &Conflict{file.OldName, "no such file at this revision"}
		}
		info, err := tree.Lstat(file.OldName)
		if err != nil {
			return err
		}
		old, mode = content, info.Mode().Perm()
	}
	patched, reason := applyHunks(string(old), file.TextFragments)
	switch {
	case reason != "":
		return &Conflict{namesOf(file)[0], reason}
	case file.IsDelete && patched != "":
		return &Conflict{file.OldName, "it holds more than the patch deletes"}
	}
	if !file.IsNew && !file.IsCopy {
		if err := tree.Remove(file.OldName); err != nil || file.IsDelete {
			return err
		}
	}
	if file.NewMode != 0 {
		mode = file.NewMode.Perm()
	}
	return create(tree, file.NewName, patched, mode)
}

func create(tree *os.Root, name, content string, mode fs.FileMode) error {
	_, found, err := ReadFile(tree, name)
	if err != nil {
		return err
	}
	if found {
		return &Conflict{name, "the patch creates it, but it exists at this revision"}
	}
	if err := tree.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	return tree.WriteFile(name, []byte(content), mode)
}

// ReadFile reads a file that a patch may touch. A path that passes through a
// symbolic link is a Conflict: it would edit a file that the patch does not name.
func ReadFile(tree *os.Root, name string) (content []byte, found bool, err error) {
	parts := strings.Split(name, "/")
	for i := range parts {
		prefix, last := path.Join(parts[:i+1]...), i == len(parts)-1
		info, err := tree.Lstat(prefix)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil, false, nil
		case err != nil:
			return nil, false, err
		case info.Mode()&fs.ModeSymlink != 0:
			return nil, false, &Conflict{name, prefix + " is a symbolic link"}
		case last && !info.Mode().IsRegular():
			return nil, false, &Conflict{name, "it is not a regular file"}
		case !last && !info.IsDir():
			return nil, false, &Conflict{name, prefix + " is not a folder"}
		}
	}
	content, err = limit.Upstream.ReadFS(tree.FS(), name)
	return content, err == nil, err
}

// applyHunks returns the patched text, or the reason why there is none.
func applyHunks(text string, hunks []*gitdiff.TextFragment) (patched, reason string) {
	lines := slices.Collect(strings.Lines(text))
	var out strings.Builder
	done, drift := 0, 0
	for i, hunk := range hunks {
		before, after := sides(hunk)
		stated := int(hunk.OldPosition) - 1
		if len(before) == 0 {
			if len(lines) > 0 {
				return "", fmt.Sprintf("hunk %d has no context to place it by", i+1)
			}
			stated = 0
		}
		places := matches(lines, before, done, endsFile(after))
		at := stated + drift
		switch {
		case slices.Contains(places, at):
		case len(places) == 1:
			at = places[0]
		case len(places) == 0:
			return "", fmt.Sprintf("hunk %d (line %d) matches nowhere", i+1, hunk.OldPosition)
		default:
			return "", fmt.Sprintf("hunk %d is not at line %d and matches in %d other places", i+1, hunk.OldPosition, len(places))
		}
		out.WriteString(strings.Join(lines[done:at], ""))
		out.WriteString(strings.Join(after, ""))
		done, drift = at+len(before), at-stated
	}
	out.WriteString(strings.Join(lines[done:], ""))
	return out.String(), ""
}

func sides(hunk *gitdiff.TextFragment) (before, after []string) {
	for _, line := range hunk.Lines {
		if line.Old() {
			before = append(before, line.Line)
		}
		if line.New() {
			after = append(after, line.Line)
		}
	}
	return before, after
}

// endsFile reports whether the last line has no line feed, so none may follow.
func endsFile(lines []string) bool {
	return len(lines) > 0 && !strings.HasSuffix(lines[len(lines)-1], "\n")
}

func matches(lines, wanted []string, from int, atEnd bool) (places []int) {
	for at := from; at+len(wanted) <= len(lines); at++ {
		end := at + len(wanted)
		if slices.Equal(lines[at:end], wanted) && (!atEnd || end == len(lines)) {
			places = append(places, at)
		}
	}
	return places
}
