package report

import (
	"slices"

	"github.com/ocsnap/ocsnap/internal/gate"
	"github.com/ocsnap/ocsnap/internal/project/snapshot"
)

// asked returns the items that take an acknowledgement, and what to say if there are none.
func asked(r gate.Review, all items, none lead) (items, lead) {
	folded := map[string]bool{}
	for _, u := range r.Unasked {
		folded[anchor("item", u.ID)] = true
	}
	list := where(all, func(it item) bool { return !folded[it.ID] })
	if len(list) < len(all) {
		none = "None that this project relies on."
	}
	return list, none
}

// unasked returns the other items, each as its section would have shown it.
func unasked(r gate.Review, why snapshot.Exemption) items {
	shown := map[string]item{}
	for _, it := range slices.Concat(breakingItems(r), pinItems(r), changedWatches(r.Watches)) {
		shown[it.ID] = it
	}
	return each(where(r.Unasked, func(u snapshot.Unasked) bool { return u.Why == why }), func(u snapshot.Unasked) item {
		it, ok := shown[anchor("item", u.ID)]
		if !ok {
			it = item{state: state{Label: string(u.Kind)}, Title: u.Summary}
		}
		it.Tone, it.Open = "neutral", false
		return it
	})
}
