package watchlist

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/sourcewatch"
)

// A place is where upstream keeps some behaviour.
type place struct {
	// npm is a pattern of path.Match, since the client's bundler gives its
	// chunks new names in each release.
	npm     string
	git     string
	anchors []sourcewatch.Anchor
}

// Defaults returns the watches that a new project starts with: the places
// behind the WebSocket, SSE and service behaviour that the conformance cases
// rely on. It leaves out those that rev lacks. source is the recipe's.
func Defaults(ctx context.Context, rev sourcewatch.Revision, source string) ([]sourcewatch.Source, error) {
	candidates := make([][]string, len(places))
	for i, p := range places {
		switch source {
		case "git":
			candidates[i] = []string{p.git}
		case "npm":
			var err error
			if candidates[i], err = glob(ctx, rev, p.npm); err != nil {
				return nil, err
			}
		default:
			// A server's release need not have packages of the same version.
			return nil, nil
		}
	}
	files, err := rev.ReadUpstream(ctx, slices.Compact(slices.Sorted(slices.Values(slices.Concat(candidates...)))))
	if err != nil {
		return nil, err
	}
	var list List
	for i, p := range places {
		holders := slices.DeleteFunc(candidates[i], func(file string) bool {
			return !strings.Contains(string(files[file]), p.anchors[0].Text)
		})
		if len(holders) != 1 {
			continue
		}
		anchors := slices.DeleteFunc(slices.Clone(p.anchors), func(a sourcewatch.Anchor) bool {
			return !strings.Contains(string(files[holders[0]]), a.Text)
		})
		if _, err := list.Add(ctx, fetched{rev, files}, holders[0], anchors); err != nil {
			return nil, err
		}
	}
	return list.Sources, nil
}

// AddDefaults adds the default anchors that the list lacks, and reports those.
// The others keep their behaviour, and get their cases if they have none.
func (l *List) AddDefaults(ctx context.Context, rev sourcewatch.Revision, source string) (Report, error) {
	defaults, err := Defaults(ctx, rev, source)
	if err != nil {
		return Report{}, err
	}
	var added []sourcewatch.Observation
	for _, d := range defaults {
		if i := l.index(d.Path); i >= 0 {
			d.Anchors = linkCases(l.Sources[i], d.Anchors)
		}
		if len(d.Anchors) == 0 {
			continue
		}
		o, err := l.Add(ctx, rev, d.Path, d.Anchors)
		if err != nil {
			return Report{}, err
		}
		added = append(added, o)
	}
	return NewReport(added...), nil
}

// linkCases returns the defaults that s does not watch.
func linkCases(s sourcewatch.Source, defaults []sourcewatch.Anchor) (unwatched []sourcewatch.Anchor) {
	for _, a := range defaults {
		switch j := anchorIndex(s, a.Text); {
		case j < 0:
			unwatched = append(unwatched, a)
		case len(s.Anchors[j].Cases) == 0:
			s.Anchors[j].Cases = a.Cases
		}
	}
	return unwatched
}

func glob(ctx context.Context, rev sourcewatch.Revision, pattern string) ([]string, error) {
	if !strings.Contains(pattern, "*") {
		return []string{pattern}, nil
	}
	paths, err := rev.ListUpstream(ctx, pattern)
	return slices.DeleteFunc(slices.Clone(paths), func(p string) bool {
		matched, _ := path.Match(pattern, p)
		return !matched
	}), err
}

// fetched answers reads from the files at hand.
type fetched struct {
	sourcewatch.Revision
	files map[string][]byte
}

func (f fetched) ReadUpstream(context.Context, []string) (map[string][]byte, error) {
	return f.files, nil
}
