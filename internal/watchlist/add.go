package watchlist

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/userfile"
	"github.com/ocsnap/ocsnap/sourcewatch"
)

// Add watches anchors in the file at a path of rev, the accepted revision.
// An anchor that is watched already takes the new behaviour. Nothing changes
// unless the file holds every one of them.
func (l *List) Add(ctx context.Context, rev sourcewatch.Revision, file string, anchors []sourcewatch.Anchor) (sourcewatch.Observation, error) {
	file = cleanPath(file)
	if err := checkPath(file); err != nil {
		return sourcewatch.Observation{}, badinput.Mark(err)
	}
	for _, a := range anchors {
		if strings.TrimSpace(a.Text) == "" || strings.TrimSpace(a.Behavior) == "" {
			return sourcewatch.Observation{}, badinput.Errorf("neither --anchor nor --behavior may be blank")
		}
	}
	o, err := look(ctx, rev, sourcewatch.Source{Path: file, Anchors: anchors})
	if err != nil {
		return o, err
	}
	i := l.index(file)
	if i < 0 {
		i, l.Sources = len(l.Sources), append(l.Sources, sourcewatch.Source{Path: file, SHA256: o.SHA256})
	}
	s := &l.Sources[i]
	for _, a := range anchors {
		j := anchorIndex(*s, a.Text)
		if j < 0 {
			s.Anchors = append(s.Anchors, a)
			continue
		}
		if a.Cases == nil {
			a.Cases = s.Anchors[j].Cases
		}
		s.Anchors[j] = a
	}
	// The accepted revision has one content for the path, so this only mends a
	// hash that was typed over.
	s.SHA256 = o.SHA256
	o.Pinned, o.Status = o.SHA256, sourcewatch.Unchanged
	return o, nil
}

// look observes a source that has no hash yet, and refuses it if the file or
// an anchor is not there.
func look(ctx context.Context, rev sourcewatch.Revision, s sourcewatch.Source) (sourcewatch.Observation, error) {
	files, err := rev.ReadUpstream(ctx, []string{s.Path})
	if err != nil {
		return sourcewatch.Observation{}, err
	}
	content, exists := files[s.Path]
	if !exists {
		return sourcewatch.Observation{}, noSuchFile(ctx, rev, s.Path)
	}
	for _, a := range s.Anchors {
		if !strings.Contains(string(content), a.Text) {
			return sourcewatch.Observation{}, badinput.Errorf("%s does not contain the anchor %q%s", s.Path, a.Text, nearMiss(string(content), a.Text))
		}
	}
	observations, err := sourcewatch.Observe(ctx, rev, []sourcewatch.Source{s})
	if err != nil {
		return sourcewatch.Observation{}, err
	}
	return observations[0], nil
}

func noSuchFile(ctx context.Context, rev sourcewatch.Revision, file string) error {
	paths, err := rev.ListUpstream(ctx, file)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(paths, func(p string) bool { return strings.HasPrefix(p, file+"/") }) {
		return badinput.Errorf("%s is a folder; name a file in it", file)
	}
	namesakes := slices.DeleteFunc(slices.Clone(paths), func(p string) bool { return path.Base(p) != path.Base(file) })
	hint := userfile.DidYouMean(file, paths)
	if len(namesakes) > 0 {
		hint = cmp.Or(hint, userfile.DidYouMean(namesakes[0], namesakes))
	}
	return badinput.Errorf("upstream has no file %s at the accepted revision%s", file, hint)
}

func nearMiss(content, anchor string) string {
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }
	switch {
	case strings.Contains(strings.ToLower(content), strings.ToLower(anchor)):
		return "; it does in another case, and case counts"
	case strings.Contains(squeeze(content), squeeze(anchor)):
		return "; it does with other spacing, and spacing counts"
	}
	return "; copy the text exactly from the file"
}
