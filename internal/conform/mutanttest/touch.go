package mutanttest

import (
	"cmp"
	"slices"
	"strings"
)

// touchedBy plays the recording through a mutant, and returns the cases whose traffic it changes.
func (r *Recording) touchedBy(m Mutant) (touched []*recordedCase) {
	edits := map[string]edit{}
	for _, c := range r.Cases {
		if edits[c.Server] == nil {
			edits[c.Server] = m.start()
		}
		if r.Red[c.ID] == "" && (c.targets[m.Target] || m.Kind != "swap" && c.changedBy(edits[c.Server])) {
			touched = append(touched, c)
		}
	}
	return touched
}

func (c *recordedCase) changedBy(change edit) (changed bool) {
	for _, m := range c.Messages {
		// Only a frozen read learns from the answers that follow.
		if !changed || m.Side == answer {
			changed = changes(m, change(m)) || changed
		}
	}
	return changed
}

// batches returns the runs that decide a mutant. The first ones are only short cuts: a few cheap
// cases. The last has every case that the mutant touches, in the suite's order.
func (r *Recording) batches(m Mutant) (all [][]string) {
	touched := r.touchedBy(m)
	if len(touched) == 0 {
		return nil
	}
	likely := slices.Clone(touched)
	unlikely := map[*recordedCase]int{}
	for _, c := range likely {
		if m.Kind == "ignore" && !c.shows(m) || m.Kind == "freeze" && !c.changedBy(m.start()) {
			unlikely[c] = 1
		}
	}
	slices.SortStableFunc(likely, func(a, b *recordedCase) int { return cmp.Or(unlikely[a]-unlikely[b], cmp.Compare(a.Cost, b.Cost)) })
	if m.Kind == "freeze" {
		// An earlier case may have made the read that a later one then gets.
		touched = slices.DeleteFunc(slices.Clone(r.Cases), func(c *recordedCase) bool {
			return r.Red[c.ID] != "" || !slices.Contains(touched, c) && !c.reads(m.Target)
		})
	}
	for _, size := range []int{3, 15} {
		if len(touched) > 2*size && len(likely) > 0 {
			size = min(size, len(likely))
			all, likely = append(all, r.ids(m, likely[:size])), likely[size:]
		}
	}
	if len(all) == 0 && m.Kind != "freeze" {
		touched = likely
	}
	return append(all, r.ids(m, touched))
}

// ids puts first, for a swap, a cheap case that gives the same server an id to swap in. Of two ids, one is sure to differ.
func (r *Recording) ids(m Mutant, cases []*recordedCase) (ids []string) {
	gives := func(c *recordedCase) int { return min(len(c.ids[m.idKind]), 2) }
	var donor *recordedCase
	for _, c := range r.Cases {
		fits := gives(c) > 0 && c.Server == cases[0].Server && r.Red[c.ID] == "" && !slices.Contains(cases, c)
		if fits && (donor == nil || cmp.Or(gives(donor)-gives(c), cmp.Compare(c.Cost, donor.Cost)) < 0) {
			donor = c
		}
	}
	if donor != nil {
		ids = append(ids, donor.ID)
	}
	for _, c := range cases {
		ids = append(ids, c.ID)
	}
	return ids
}

func (c *recordedCase) reads(operation string) bool {
	return slices.ContainsFunc(c.Messages, func(m message) bool { return m.Side == answer && m.Source == operation && !m.failed() })
}

var asInputName = strings.NewReplacer("/*", "[]", "/", ".")

func (c *recordedCase) shows(m Mutant) bool {
	space := strings.LastIndex(m.Target, " ") + 1
	return slices.Contains(c.Shows, m.Target[:space]+strings.Trim(asInputName.Replace(m.Target[space:]), ".?:"))
}
