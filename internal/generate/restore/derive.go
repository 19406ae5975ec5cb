package restore

import (
	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/document/treediff"
)

// maxTargets keeps a derived predicate short enough to review.
const maxTargets = 12

// Derive returns a predicate that holds after a change and not before it; it
// has no targets if nothing changed. New components count only when nothing else
// did, since upstream's own repair may well name them differently.
func Derive(before, after []byte) (Predicate, error) {
	differences, err := treediff.AsWritten(before, after)
	var targets, edits []Target
	for _, d := range differences {
		target := Target{Pointer: d.Pointer(), Absent: d.New == nil}
		old, _ := d.Old.MarshalJSON()
		new, _ := d.New.MarshalJSON()
		switch kind := d.New.Kind(); {
		case d.New == nil, d.Old == nil && (kind == contract.Object || kind == contract.Array):
		case d.Old != nil && sameJSON(old, new):
			continue
		default:
			target.Equals = new
		}
		targets = append(targets, target)
		if tokens, _ := jsontree.Tokens(target.Pointer); d.Old != nil || len(tokens) != 3 || tokens[0] != "components" {
			edits = append(edits, target)
		}
	}
	if len(edits) > 0 {
		targets = edits
	}
	return Predicate{Type: JSONPointer, Targets: targets[:min(len(targets), maxTargets)]}, err
}
