package explore

import (
	"iter"
	"slices"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// A shrinker makes a failing sequence smaller. It only leaves things out, swaps one
// name for another, and puts the simplest text for others, so what was safe to send stays so.
type shrinker struct {
	*catalog
	// fails plays a sequence, and spent reports that there is no time for another.
	fails func(sequence) bool
	spent func() bool

	best  sequence
	tried map[string]bool
}

// shrink returns the smallest sequence that it saw fail, and whether it tried all that it knows.
func (k *shrinker) shrink(failing sequence) (small sequence, finished bool) {
	k.best, k.tried = failing, map[string]bool{string(failing.file(object())): true}
	for size := len(k.best) / 2; size > 1; size /= 2 {
		k.dropSteps(size)
	}
	for progress := true; progress; {
		progress = slices.Contains([]bool{k.dropSteps(1), k.mergeNames(), k.simplifySteps()}, true)
	}
	return k.best, !k.spent()
}

func (k *shrinker) try(candidate sequence) bool {
	if candidate = candidate.mended(); len(candidate) == 0 || k.spent() {
		return false
	}
	text := string(candidate.file(object()))
	if k.tried[text] {
		return false
	}
	if k.tried[text] = true; !k.fails(candidate) {
		return false
	}
	k.best = candidate
	return true
}

// dropSteps goes backwards, since late steps need early ones.
func (k *shrinker) dropSteps(size int) (progress bool) {
	for end := len(k.best); end > 0; end = min(end-size, len(k.best)) {
		if k.try(slices.Delete(slices.Clone(k.best), max(0, end-size), end)) {
			progress = true
		}
	}
	return progress
}

// mergeNames does without the step that keeps a name, by using an earlier one of its kind.
func (k *shrinker) mergeNames() bool {
	var earlier []string
	for i, s := range k.best {
		for _, name := range s.keeps() {
			for _, other := range earlier {
				if kindOfName(other) == kindOfName(name) && k.try(renamed(slices.Delete(slices.Clone(k.best), i, i+1), name, other)) {
					return true
				}
			}
		}
		earlier = append(earlier, s.keeps()...)
	}
	return false
}

func renamed(q sequence, from, to string) sequence {
	for i := range q {
		q[i].Value = q[i].Clone()
		q[i].Walk(func(v *jsontree.Value) {
			if v.Text == "$"+from {
				v.Text = "$" + to
			}
		})
	}
	return q
}

func (k *shrinker) simplifySteps() (progress bool) {
	for i := 0; i < len(k.best); i++ {
		for simple := range simplerSteps(k.best[i]) {
			candidate := slices.Clone(k.best)
			if candidate[i] = simple; k.allows(simple) && k.try(candidate) {
				progress, i = true, i-1
				break
			}
		}
	}
	return progress
}

func simplerSteps(s step) iter.Seq[step] {
	return func(yield func(step) bool) {
		for _, key := range []string{"together", "query"} {
			if s.Get(key) != nil && !yield(s.without(key)) {
				return
			}
		}
		for _, key := range []string{"query", "body", "replies"} {
			for _, value := range simpler(s.Get(key)) {
				next := step{s.Clone(), s.quiet, s.burst}
				if next.Set(key, value); (key != "replies" || len(value.Items) > 0) && !yield(next) {
					return
				}
			}
		}
	}
}

// simpler returns the values that are one change away, the boldest first.
func simpler(v *jsontree.Value) (all []*jsontree.Value) {
	if v == nil || v.Get("arguments") != nil { // a tool's stay as they are
		return nil
	}
	changed := func(change func(*jsontree.Value)) {
		next := v.Clone()
		change(next)
		all = append(all, next)
	}
	if v.Kind == jsontree.String && v.Text != simplestText && slices.Contains(texts, v.Text) {
		changed(func(next *jsontree.Value) { next.Text = simplestText })
	}
	if len(v.Items)+len(v.Members) > 1 {
		changed(func(next *jsontree.Value) { next.Items, next.Members = nil, nil })
	}
	for i := range v.Items {
		changed(func(next *jsontree.Value) { next.Items = slices.Delete(next.Items, i, i+1) })
	}
	for _, m := range v.Members {
		changed(func(next *jsontree.Value) { next.Delete(m.Key) })
	}
	for i, item := range v.Items {
		for _, inner := range simpler(item) {
			changed(func(next *jsontree.Value) { next.Items[i] = inner })
		}
	}
	for _, m := range v.Members {
		for _, inner := range simpler(m.Value) {
			changed(func(next *jsontree.Value) { next.Set(m.Key, inner) })
		}
	}
	return all
}
