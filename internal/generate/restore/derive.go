package restore

import (
	"slices"
	"strconv"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// maxTargets keeps a derived predicate short enough to review.
const maxTargets = 12

// Derive returns a predicate that holds after a change and not before it, if
// anything changed. New components count only when nothing else did, since
// upstream's own repair may well name them differently.
func Derive(before, after *jsontree.Value) (p Predicate, changed bool) {
	targets := differences("", before, after)
	edits := slices.DeleteFunc(slices.Clone(targets), func(t Target) bool {
		tokens, _ := jsontree.Tokens(t.Pointer)
		return len(tokens) == 3 && tokens[0] == "components" && before.At(t.Pointer) == nil
	})
	if len(edits) > 0 {
		targets = edits
	}
	return Predicate{Type: JSONPointer, Targets: targets[:min(len(targets), maxTargets)]}, len(targets) > 0
}

func differences(pointer string, before, after *jsontree.Value) (targets []Target) {
	switch {
	case after == nil:
		return []Target{{Pointer: pointer, Absent: true}}
	case before == nil && (after.Is(jsontree.Object) || after.Is(jsontree.Array)):
		return []Target{{Pointer: pointer}}
	case before.Is(jsontree.Object) && after.Is(jsontree.Object):
		for _, m := range after.Members {
			targets = append(targets, differences(pointer+"/"+jsontree.Escape(m.Key), before.Get(m.Key), m.Value)...)
		}
		for _, m := range before.Members {
			if after.Get(m.Key) == nil {
				targets = append(targets, Target{Pointer: pointer + "/" + jsontree.Escape(m.Key), Absent: true})
			}
		}
		return targets
	case before.Is(jsontree.Array) && after.Is(jsontree.Array) && len(before.Items) == len(after.Items):
		for i := range after.Items {
			targets = append(targets, differences(pointer+"/"+strconv.Itoa(i), before.Items[i], after.Items[i])...)
		}
		return targets
	case before != nil && sameJSON(before.Append(nil), after.Append(nil)):
		return nil
	default:
		return []Target{{Pointer: pointer, Equals: after.Append(nil)}}
	}
}
