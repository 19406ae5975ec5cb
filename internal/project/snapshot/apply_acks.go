package snapshot

import (
	"slices"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/project/curation"
	"github.com/ocsnap/ocsnap/internal/userfile"
)

// matches reports whether a value of --ack names an item. In it, * stands for any text.
func matches(pattern, id string) bool { return curation.Pattern(pattern).MatchString(id) }

// leaveOpen returns the items that are not acknowledged. Naming one that the
// review lists without asking does no harm.
func (a Acknowledgements) leaveOpen(items []Item, unasked []Unasked) (open []Item, err error) {
	var known []string
	for _, item := range items {
		known = append(known, item.ID)
		if !a.All && !slices.ContainsFunc(a.Items, func(pattern string) bool { return matches(pattern, item.ID) }) {
			open = append(open, item)
		}
	}
	for _, item := range unasked {
		known = append(known, item.ID)
	}
	for _, pattern := range a.Items {
		if !slices.ContainsFunc(known, func(id string) bool { return matches(pattern, id) }) {
			return nil, badinput.Errorf("--ack %s: the candidate has no such item (`ocsnap review` lists them)%s",
				pattern, userfile.DidYouMean(pattern, known))
		}
	}
	return open, nil
}
