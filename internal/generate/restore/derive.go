package restore

import (
	"slices"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// maxTargets keeps a derived predicate short enough to review.
const maxTargets = 12

// Derive returns a predicate that holds after a change and not before it, if
// anything changed. New components count only when nothing else did, since
// upstream's own repair may well name them differently.
func Derive(before, after *jsontree.Value) (p Predicate, changed bool) {
	var targets []Target
	for _, d := range differences("", before, after) {
		switch {
		case d.new == nil:
			targets = append(targets, Target{Pointer: d.pointer, Absent: true})
		case d.old == nil && (d.new.Is(jsontree.Object) || d.new.Is(jsontree.Array)):
			targets = append(targets, Target{Pointer: d.pointer})
		case d.old == nil || !sameJSON(d.old.Append(nil), d.new.Append(nil)):
			targets = append(targets, Target{Pointer: d.pointer, Equals: d.new.Append(nil)})
		}
	}
	edits := slices.DeleteFunc(slices.Clone(targets), func(t Target) bool {
		tokens, _ := jsontree.Tokens(t.Pointer)
		return len(tokens) == 3 && tokens[0] == "components" && before.At(t.Pointer) == nil
	})
	if len(edits) > 0 {
		targets = edits
	}
	return Predicate{Type: JSONPointer, Targets: targets[:min(len(targets), maxTargets)]}, len(targets) > 0
}
