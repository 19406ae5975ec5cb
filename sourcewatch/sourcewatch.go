// Package sourcewatch tells whether the upstream files that hand-written code
// relies on still say what they said.
//
// A watched source is such a file, pinned by path and by the SHA-256 of its
// bytes. An anchor is a piece of its text that stands for one behaviour. A
// revision is upstream at one commit or release. A watch only calls for review:
// it never affects the document.
package sourcewatch

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
)

// A Source is a watched source.
type Source struct {
	Path    string   `json:"path"`
	SHA256  string   `json:"sha256"`
	Anchors []Anchor `json:"anchors"`
}

// An Anchor is text that a source must contain, case included.
type Anchor struct {
	Text string `json:"text"`
	// Behavior says what the hand-written code takes from this place.
	Behavior string `json:"behavior"`
	// Cases holds patterns of the conformance cases that rely on it.
	Cases []string `json:"cases,omitempty"`
}

// A Revision gives upstream's files at one commit or release.
type Revision interface {
	// ReadUpstream returns the files' bytes by path. It leaves out a path that
	// does not exist. A file that exists but cannot be fetched is an error.
	ReadUpstream(ctx context.Context, paths []string) (map[string][]byte, error)
	// ListUpstream returns the paths among which the file at near may have moved.
	ListUpstream(ctx context.Context, near string) ([]string, error)
}

// Observe holds each source against a revision, and returns an observation for
// each, in order. An error means that files could not be fetched.
func Observe(ctx context.Context, rev Revision, sources []Source) ([]Observation, error) {
	return Compare(ctx, nil, rev, sources)
}

// Compare is Observe at new for sources that were pinned at old. Knowing the
// old text, it adds diffs, finds a file that both moved and changed, and tells
// a mechanical change from an edit.
func Compare(ctx context.Context, old, new Revision, sources []Source) ([]Observation, error) {
	var paths, touched []string
	for _, s := range sources {
		paths = append(paths, s.Path)
	}
	now, err := read(ctx, new, paths)
	if err != nil {
		return nil, err
	}
	observations := make([]Observation, len(sources))
	for i, s := range sources {
		content, exists := now[s.Path]
		if observations[i] = observe(s, content, exists); observations[i].Status != Unchanged {
			touched = append(touched, s.Path)
		}
	}
	before, err := read(ctx, old, touched)
	if err != nil {
		return nil, err
	}
	finder := &finder{old: old, new: new, taken: paths, files: map[string][]byte{}}
	walk := chunkWalk{old: old, new: new, watched: map[[2]string]bool{}}
	for i, s := range sources {
		if observations[i].Status != Unchanged {
			if err := finder.explain(ctx, &observations[i], s, before, now[s.Path]); err != nil {
				return nil, err
			}
		}
		walk.watched[[2]string{s.Path, observations[i].CurrentPath()}] = true
	}
	for i, o := range observations {
		content := now[o.Path]
		if o.MovedTo != "" {
			content = finder.files[o.MovedTo]
		}
		if was, known := before[o.Path]; known {
			if err := walk.judgeRenames(ctx, &observations[i], was, content); err != nil {
				return nil, err
			}
		}
	}
	return observations, nil
}

func read(ctx context.Context, rev Revision, paths []string) (map[string][]byte, error) {
	if rev == nil || len(paths) == 0 {
		return nil, nil
	}
	files, err := rev.ReadUpstream(ctx, paths)
	if err != nil {
		return nil, fmt.Errorf("watched sources were not fetched: %w", err)
	}
	return files, nil
}

func observe(s Source, content []byte, exists bool) Observation {
	o := Observation{Path: s.Path, Pinned: s.SHA256, Anchors: []Match{}}
	for _, a := range s.Anchors {
		o.Anchors = append(o.Anchors, Match{Anchor: a, Lines: lines(content, a.Text)})
	}
	if exists {
		o.SHA256 = digest(content)
	}
	switch {
	case !exists:
		o.Status = Deleted
	case slices.ContainsFunc(o.Anchors, Match.lost):
		o.Status = AnchorLost
	case o.SHA256 != s.SHA256:
		o.Status = Changed
	default:
		o.Status = Unchanged
	}
	return o
}

// lines returns the line on which each occurrence of text starts.
func lines(content []byte, text string) []int {
	found := []int{}
	for line := 1; text != ""; {
		before, after, ok := bytes.Cut(content, []byte(text))
		if !ok {
			break
		}
		line += bytes.Count(before, []byte("\n"))
		found = append(found, line)
		line += bytes.Count([]byte(text), []byte("\n"))
		content = after
	}
	return found
}

func digest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}
