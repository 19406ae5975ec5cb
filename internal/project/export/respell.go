package export

import (
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/document/openapi"
	"github.com/ocsnap/ocsnap/internal/document/overlay"
	"github.com/ocsnap/ocsnap/internal/generate/respell"
)

// respell works on the whole corrected document, so that no name depends on what is selected.
func (e *Export) respell(whole *jsontree.Value, selected []*api.Operation) {
	respelt, edits := respell.Document(whole)
	if selected != nil {
		before := e.root.Clone()
		keepReached(e.root)
		e.add(Edit{Kind: Selection, Rule: "reach", Reason: "No selected operation leads to these."}, overlay.Between(before, e.root))
		keepOperations(respelt, selected)
		keepReached(respelt)
		edits = slices.DeleteFunc(edits, func(edit respell.Edit) bool { return e.root.At(edit.Pointer) == nil })
	}
	caused, rest := attribute(e.root, overlay.Between(e.root, respelt), edits)
	for i, edit := range edits {
		// One within a part that another replaced whole has no changes of its own.
		listed := Edit{Kind: Respelling, Rule: edit.Rule, Reason: edit.Reason, Pointers: []string{edit.Pointer}}
		e.Edits = append(e.Edits, listed)
		e.steps = append(e.steps, listed.step(caused[i]))
	}
	e.add(Edit{Kind: Respelling, Rule: "consequence", Reason: "These follow from the other respellings."}, rest)
	e.root = respelt
}

// attribute returns the changes of each edit, and those that none accounts for.
func attribute(old *jsontree.Value, changes []overlay.Change, edits []respell.Edit) (caused [][]overlay.Change, rest []overlay.Change) {
	// at has the first edit at each place, and below the first within it.
	at, below := map[string]int{}, map[string]int{}
	for i, edit := range slices.Backward(edits) {
		// By shape, so that a path whose parameter is renamed stays one place.
		at[openapi.Shape(edit.Pointer)] = i
		for place := openapi.Shape(edit.Pointer); place != ""; place = parent(place) {
			below[place] = i
		}
	}
	cause := func(c overlay.Change) (int, bool) {
		place := openapi.Shape(c.Pointer())
		// A reference, and what stands beside it, follows the component that was merged or renamed.
		if ref := old.At(parent(c.Pointer())).Get("$ref"); ref != nil && c.New != nil {
			if i, ok := at[strings.TrimPrefix(ref.Text, "#")]; ok {
				return i, true
			}
		}
		if i, ok := at[place]; ok {
			return i, true
		}
		// A keyword that is swapped for another belongs to the schema that has it, not to what is in it.
		if i, ok := at[parent(place)]; ok {
			return i, true
		}
		if i, ok := below[place]; ok {
			return i, true
		}
		for ; place != ""; place = parent(place) {
			if i, ok := at[place]; ok {
				return i, true
			}
		}
		return 0, false
	}
	// A new component belongs to the edit that refers to it, which may be through another.
	caused = make([][]overlay.Change, len(edits))
	for more := true; more; changes, rest = rest, nil {
		more = false
		for _, c := range changes {
			i, ok := cause(c)
			if !ok {
				rest = append(rest, c)
				continue
			}
			if caused[i], more = append(caused[i], c), true; c.New == nil {
				continue
			}
			c.New.Walk(func(v *jsontree.Value) {
				if place, refers := strings.CutPrefix(v.Text, "#"); refers && strings.HasPrefix(v.Text, componentPrefix) {
					if _, taken := below[place]; !taken {
						below[place] = i
					}
				}
			})
		}
	}
	return caused, changes
}

func parent(pointer string) string { return pointer[:max(0, strings.LastIndexByte(pointer, '/'))] }
