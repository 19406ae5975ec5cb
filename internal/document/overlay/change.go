// Package overlay writes the difference between two documents as an OpenAPI Overlay.
//
// It keeps to what version 1.0.0 allows and tools agree on: a target is one object
// or array, named by a plain path, and an update is an object. Since an update
// can only merge and append, whatever loses a scalar or an item is removed whole
// and written again.
package overlay

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// A Change removes, sets or appends to one member of an object.
type Change struct {
	// Old is nil for a new member or new items, and New for a removal.
	Old, New *jsontree.Value

	path path
}

// A path leads from the root of a document to a value.
type path []token

type token struct {
	name string
	item bool // the name is an array's index
}

func (p path) to(t token) path { return append(slices.Clip(p), t) }

// Pointer returns the place of the change.
func (c Change) Pointer() string {
	var b strings.Builder
	for _, t := range c.path {
		b.WriteString("/" + jsontree.Escape(t.name))
	}
	return b.String()
}

// Between returns the changes that turn one object into another, which lie in
// their documents under the given member names. The changes hold copies, touch
// no place twice and move no item, so they can be made in any order.
func Between(old, new *jsontree.Value, under ...string) []Change {
	var at path
	for _, name := range under {
		at = at.to(token{name: name})
	}
	if changes, ok := within(at, old, new); ok {
		return changes
	}
	return replaced(at, old, new)
}

func replaced(at path, old, new *jsontree.Value) []Change {
	return []Change{{Old: old.Clone(), path: at}, {Old: old.Clone(), New: new.Clone(), path: at}}
}

// within fails if the old value cannot be edited where it stands.
func within(at path, old, new *jsontree.Value) (changes []Change, ok bool) {
	switch {
	case old.Kind != new.Kind:
		return nil, false
	case old.Is(jsontree.Object):
		return withinObject(at, old, new)
	case old.Is(jsontree.Array):
		return withinArray(at, old, new)
	}
	return nil, old.Text == new.Text
}

func withinObject(at path, old, new *jsontree.Value) (changes []Change, ok bool) {
	// The root cannot be replaced, so there a scalar is a target after all, as version 1.1.0 allows.
	removable := func(v *jsontree.Value) bool { return !isScalar(v) || len(at) == 0 }
	before, after := byName(old), byName(new)
	for _, m := range old.Members {
		if after[m.Key] != nil {
			continue
		}
		if !removable(m.Value) {
			return nil, false
		}
		changes = append(changes, Change{Old: m.Value.Clone(), path: at.to(token{name: m.Key})})
	}
	for _, m := range new.Members {
		was, place := before[m.Key], at.to(token{name: m.Key})
		if was == nil {
			changes = append(changes, Change{New: m.Value.Clone(), path: place})
			continue
		}
		switch inner, ok := within(place, was, m.Value); {
		case ok:
			changes = append(changes, inner...)
		case isScalar(was) && isScalar(m.Value):
			changes = append(changes, Change{Old: was.Clone(), New: m.Value.Clone(), path: place})
		case removable(was):
			changes = append(changes, replaced(place, was, m.Value)...)
		default:
			return nil, false
		}
	}
	return changes, true
}

func withinArray(at path, old, new *jsontree.Value) (changes []Change, ok bool) {
	if len(new.Items) < len(old.Items) {
		return nil, false
	}
	for i, item := range old.Items {
		inner, ok := within(at.to(token{strconv.Itoa(i), true}), item, new.Items[i])
		if !ok {
			return nil, false
		}
		changes = append(changes, inner...)
	}
	if len(new.Items) == len(old.Items) {
		return changes, true
	}
	more := &jsontree.Value{Kind: jsontree.Array, Items: new.Items[len(old.Items):]}
	// Items are appended through the object that holds their array.
	return append(changes, Change{New: more.Clone(), path: at}), !at[len(at)-1].item
}

func isScalar(v *jsontree.Value) bool { return !v.Is(jsontree.Object) && !v.Is(jsontree.Array) }

func byName(object *jsontree.Value) map[string]*jsontree.Value {
	members := make(map[string]*jsontree.Value, len(object.Members))
	for _, m := range object.Members {
		members[m.Key] = m.Value
	}
	return members
}
