package sourcewatch

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"strings"
)

const (
	// maxCandidates bounds how many files are fetched in search of one.
	maxCandidates = 2000
	// minLikeness is the share of text by which a file counts as another one,
	// changed. It is git's threshold for a rename.
	minLikeness = 0.5
	// minAnchoredLikeness is enough for a file that holds an anchor.
	minAnchoredLikeness = 0.2
	maxFoundIn          = 3
)

// A finder looks for the files and anchors that left their place.
type finder struct {
	old, new Revision          // old may be nil
	taken    []string          // watched already, so no file's new place
	files    map[string][]byte // what was read of new
}

// explain completes the observation of a source that is not unchanged.
func (f *finder) explain(ctx context.Context, o *Observation, s Source, oldFiles map[string][]byte, content []byte) error {
	before, known := oldFiles[s.Path]
	if o.Lost() {
		candidates, err := f.candidates(ctx, s.Path)
		if err != nil {
			return err
		}
		if o.Status == Deleted {
			content = f.follow(o, s, before, candidates)
		}
		f.locateAnchors(o, candidates)
	}
	if known && (o.Status == Deleted || !bytes.Equal(before, content)) {
		o.Diff = unified(*o, before, content)
	}
	return nil
}

// follow moves o to the candidate that the file has become, if there is one,
// and returns its content.
func (f *finder) follow(o *Observation, s Source, before []byte, candidates []string) []byte {
	best, bestScore := "", 0.0
	for _, candidate := range candidates {
		if slices.Contains(f.taken, candidate) {
			continue
		}
		if score := score(s, before, f.files[candidate]); score > bestScore {
			best, bestScore = candidate, score
		}
	}
	if best == "" {
		return nil
	}
	f.taken = append(f.taken, best)
	*o = observe(s, f.files[best], true)
	o.MovedTo = best
	if o.Status != AnchorLost {
		o.Status = Moved
	}
	return f.files[best]
}

// score ranks the pinned bytes first, then like files by the anchors they hold
// and by their likeness. It is 0 for any other file.
func score(s Source, before, content []byte) float64 {
	if digest(content) == s.SHA256 {
		return math.Inf(1)
	}
	held := 0
	for _, a := range s.Anchors {
		if bytes.Contains(content, []byte(a.Text)) {
			held++
		}
	}
	if like := likeness(before, content); like >= minLikeness || (held > 0 && like >= minAnchoredLikeness) {
		return float64(held) + like
	}
	return 0
}

// likeness is the share of the longer text that lies in lines common to both.
func likeness(a, b []byte) float64 {
	unmatched := map[string]int{}
	var sizeA, sizeB, common int
	for line := range bytes.Lines(a) {
		line = bytes.TrimSpace(line)
		unmatched[string(line)]++
		sizeA += len(line)
	}
	for line := range bytes.Lines(b) {
		line = bytes.TrimSpace(line)
		sizeB += len(line)
		if unmatched[string(line)] > 0 {
			unmatched[string(line)]--
			common += len(line)
		}
	}
	return float64(common) / float64(max(sizeA, sizeB, 1))
}

func (f *finder) locateAnchors(o *Observation, candidates []string) {
	for i := range o.Anchors {
		m := &o.Anchors[i]
		for _, candidate := range candidates {
			if m.lost() && len(m.FoundIn) < maxFoundIn && bytes.Contains(f.files[candidate], []byte(m.Text)) {
				m.FoundIn = append(m.FoundIn, candidate)
			}
		}
	}
}

// candidates reads the files that the one at from may have become, and returns
// their paths, nearest first. A file that the old revision had too is not one:
// a twin that was always there does not make a deletion a move.
func (f *finder) candidates(ctx context.Context, from string) ([]string, error) {
	paths, err := list(ctx, f.new, from)
	if err != nil {
		return nil, err
	}
	oldPaths, err := list(ctx, f.old, from)
	if err != nil {
		return nil, err
	}
	paths = slices.DeleteFunc(paths, func(p string) bool {
		_, existed := slices.BinarySearch(oldPaths, p)
		return existed
	})
	slices.SortStableFunc(paths, func(a, b string) int { return cmp.Compare(nearness(from, b), nearness(from, a)) })
	paths = paths[:min(len(paths), maxCandidates)]
	unread := slices.DeleteFunc(slices.Clone(paths), func(p string) bool { return f.files[p] != nil })
	files, err := read(ctx, f.new, unread)
	maps.Copy(f.files, files)
	return paths, err
}

func list(ctx context.Context, rev Revision, near string) ([]string, error) {
	if rev == nil {
		return nil, nil
	}
	paths, err := rev.ListUpstream(ctx, near)
	if err != nil {
		return nil, fmt.Errorf("watched sources were not fetched: %w", err)
	}
	return slices.Sorted(slices.Values(paths)), nil
}

// nearness counts shared leading folders. The same file name outweighs them.
func nearness(a, b string) int {
	n := 0
	as, bs := strings.Split(a, "/"), strings.Split(b, "/")
	for n < min(len(as), len(bs)) && as[n] == bs[n] {
		n++
	}
	if path.Ext(a) == path.Ext(b) {
		n++
	}
	if path.Base(a) == path.Base(b) {
		n += 100
	}
	return n
}
