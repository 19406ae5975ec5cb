package watchlist

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/userfile"
	"github.com/ocsnap/ocsnap/sourcewatch"
)

// Anchors pairs the values of --anchor with those of --behavior.
func Anchors(texts, behaviors, cases []string) ([]sourcewatch.Anchor, error) {
	if len(texts) == 0 || len(behaviors) == 0 {
		return nil, badinput.Errorf("a watch needs --anchor, some text of the file, and --behavior, what relies on it")
	}
	if len(behaviors) != 1 && len(behaviors) != len(texts) {
		return nil, badinput.Errorf("%d of --anchor and %d of --behavior; give one --behavior for all, or one for each", len(texts), len(behaviors))
	}
	var anchors []sourcewatch.Anchor
	for i, text := range texts {
		a := sourcewatch.Anchor{Text: text, Behavior: behaviors[min(i, len(behaviors)-1)], Cases: cases}
		if strings.TrimSpace(a.Text) == "" || strings.TrimSpace(a.Behavior) == "" || !utf8.ValidString(a.Text) {
			return nil, badinput.Errorf("--anchor and --behavior must be UTF-8 text, and not blank")
		}
		anchors = append(anchors, a)
	}
	return anchors, nil
}

// Add watches anchors in the file at a path of rev, the accepted revision.
// An anchor that is watched already takes the new behaviour. Nothing changes
// unless the file holds every one of them.
func (l *List) Add(ctx context.Context, rev sourcewatch.Revision, file string, anchors []sourcewatch.Anchor) (sourcewatch.Observation, error) {
	file = cleanPath(file)
	if err := checkPath(file); err != nil {
		return sourcewatch.Observation{}, badinput.Mark(err)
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
	observations, err := sourcewatch.Observe(ctx, fetched{rev, files}, []sourcewatch.Source{s})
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

// A Listing is what `ocsnap watch files` shows.
type Listing struct {
	Files []string `json:"files"`
}

// Files lists the files under a folder of rev that contain a text.
func Files(ctx context.Context, rev sourcewatch.Revision, folder, text string) (Listing, error) {
	folder = strings.TrimSuffix(cleanPath(folder), "/")
	// A revision lists around a file, so name one in the folder.
	paths, err := rev.ListUpstream(ctx, path.Join(folder, "package.json"))
	if err != nil {
		return Listing{}, err
	}
	paths = slices.DeleteFunc(slices.Clone(paths), func(p string) bool { return folder != "." && !strings.HasPrefix(p+"/", folder+"/") })
	if len(paths) == 0 {
		return Listing{}, badinput.Errorf("upstream has no folder %s at the accepted revision", folder)
	}
	if text == "" {
		return Listing{Files: paths}, nil
	}
	files, err := rev.ReadUpstream(ctx, paths)
	return Listing{Files: slices.DeleteFunc(paths, func(p string) bool { return !strings.Contains(string(files[p]), text) })}, err
}
