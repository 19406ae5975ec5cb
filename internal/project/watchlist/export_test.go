package watchlist

import "github.com/ocsnap/ocsnap/sourcewatch"

// DefaultAnchors returns the default anchors of every release.
func DefaultAnchors() []sourcewatch.Anchor {
	var anchors []sourcewatch.Anchor
	for _, p := range places {
		anchors = append(anchors, p.anchors...)
	}
	return anchors
}
