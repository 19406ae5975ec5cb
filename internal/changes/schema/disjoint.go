package schema

import (
	"slices"

	"github.com/ocsnap/ocsnap/internal/changes/formula"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// maxOverlaps bounds the pairs of a oneOf's branches that are tried for a common value.
const maxOverlaps = 200_000

// A label is a scalar that a branch lists, as its value or as that of its tag.
type label struct {
	tag  bool
	kind jsontree.Kind
	text string
}

// disjoint reports whether the members of a union are proved to share no value.
// Two branches that have labels can share one only if they share a label.
func (r *Reader) disjoint(members [][]*Branch) bool {
	tag := commonTag(members)
	var all, unlabelled []*Branch
	labelled := map[label][]*Branch{}
	tried := 0
	for _, member := range members {
		labels := make([][]label, len(member))
		for i, b := range member {
			near := all
			if labels[i] = b.labels(tag); labels[i] != nil {
				near = slices.Clone(unlabelled)
				for _, l := range labels[i] {
					near = append(near, labelled[l]...)
				}
			}
			if tried += len(near); tried > maxOverlaps || slices.ContainsFunc(near, b.mayOverlap) {
				return false
			}
		}
		for i, b := range member {
			if all = append(all, b); labels[i] == nil {
				unlabelled = append(unlabelled, b)
			}
			for _, l := range labels[i] {
				labelled[l] = append(labelled[l], b)
			}
		}
	}
	return true
}

// commonTag returns the required property that lists the most different values.
func commonTag(members [][]*Branch) (best string) {
	values := map[string]map[string]bool{}
	for _, b := range slices.Concat(members...) {
		for _, name := range b.Required() {
			for _, v := range b.Property(name).literals {
				if values[name] == nil {
					values[name] = map[string]bool{}
				}
				if values[name][v.Text] = true; len(values[name]) > len(values[best]) {
					best = name
				}
			}
		}
	}
	return best
}

// labels reads a tag without flattening its property, which may lead back to
// the union that is being flattened.
func (b *Branch) labels(tag string) (labels []label) {
	var values []*jsontree.Value
	tagged := b.Kinds() == formula.Object && b.Requires(tag) != nil
	if tagged {
		values = b.Property(tag).literals
	} else if b.Listed() {
		values = b.Literals()
	}
	for _, v := range values {
		if v.Kind == jsontree.Object || v.Kind == jsontree.Array {
			return nil
		}
		labels = append(labels, label{tagged, v.Kind, formula.Literal(v)})
	}
	return labels
}

func (b *Branch) mayOverlap(other *Branch) bool {
	set, common := b.reader.set, b.Kinds()&other.Kinds()
	refused := func(name string) bool {
		tag := other.Property(name).literals
		return len(tag) == 1 && set.Holds(b.Property(name).Formula, tag[0]) == formula.No
	}
	if common == 0 || common == formula.Object && slices.ContainsFunc(other.Required(), refused) {
		return false
	}
	return !set.Empty(b.Formula, other.Formula)
}
