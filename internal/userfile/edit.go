package userfile

import (
	"bytes"
	"slices"

	"github.com/tailscale/hujson"
)

// Edit returns the file's bytes, changed to hold v. Only what differs from
// the value that was read is touched: comments, key order, spacing, encoding
// and line endings stay.
//
// An object in a list is known by its first field, so a row that changes
// elsewhere keeps its comments. A removed row takes along the comments inside
// it and at the end of its line; those above it stay.
func (f *File) Edit(v any) ([]byte, error) {
	wanted, err := treeOf(v)
	if err != nil {
		return nil, err
	}
	if bytes.Equal(f.decoded, wanted.Pack()) {
		return f.raw, nil
	}
	decoded, err := hujson.Parse(f.decoded)
	if err != nil {
		return nil, err
	}
	// Clone would lose the trailing commas.
	tree, err := hujson.Parse(bytes.Clone(f.text))
	if err != nil {
		return nil, err
	}
	e := editor{unit: indentUnit(tree)}
	e.merge(&tree, decoded, wanted, "")
	return f.spelling.encode(tree.Pack())
}

type editor struct {
	unit string // one level of indentation
}

// merge makes in written the change from old to new. The line on which
// written starts is indented by indent.
func (e editor) merge(written *hujson.Value, old, new hujson.Value, indent string) {
	if same(old, new) {
		return
	}
	kind := new.Value.Kind()
	if (kind != '{' && kind != '[') || kind != old.Value.Kind() || kind != written.Value.Kind() {
		written.Value = layout(new, indent, e.unit).Value
		return
	}
	list := open(written.Value, indent, e.unit)
	switch {
	case kind == '{':
		e.mergeObject(list, old.Value.(*hujson.Object), new.Value.(*hujson.Object))
	case len(list.entries) == len(old.Value.(*hujson.Array).Elements):
		e.mergeArray(list, old.Value.(*hujson.Array).Elements, new.Value.(*hujson.Array).Elements)
	default:
		// A type that decodes itself wrote another list than it read.
		written.Value = layout(new, indent, e.unit).Value
		return
	}
	written.Value = list.close()
}

func (e editor) mergeObject(list *container, old, new *hujson.Object) {
	for _, m := range old.Members {
		if _, kept := lookUp(new, keyOf(m)); !kept {
			list.remove(list.index(keyOf(m)))
		}
	}
	next := len(list.entries) // where a key that the file lacks goes
	for _, m := range new.Members {
		before, existed := lookUp(old, keyOf(m))
		at := list.index(keyOf(m))
		switch {
		case at >= 0 && existed:
			e.merge(&list.entries[at].value, before, m.Value, list.indent)
		case at >= 0:
			e.merge(&list.entries[at].value, emptyLike(list.entries[at].value), m.Value, list.indent)
		case existed && same(before, m.Value):
			continue
		default:
			at = next
			list.entries = slices.Insert(list.entries, at, list.newEntry(m.Name, m.Value))
		}
		next = at + 1
	}
}

// emptyLike stands in for a value that the file spells out and the struct
// omits.
func emptyLike(v hujson.Value) hujson.Value {
	switch v.Value.Kind() {
	case '[':
		return hujson.Value{Value: &hujson.Array{}}
	case '{':
		return hujson.Value{Value: &hujson.Object{}}
	}
	return hujson.Value{Value: hujson.Literal(minimized(v))}
}

func (e editor) mergeArray(list *container, old, new []hujson.Value) {
	origins := pair(old, new)
	kept := map[int]bool{}
	for _, origin := range origins {
		kept[origin] = true
	}
	for i := range old {
		if !kept[i] {
			list.passCommentsOn(i)
		}
	}
	entries := make([]entry, len(new))
	for i, origin := range origins {
		if origin < 0 {
			entries[i] = list.newEntry(hujson.Value{}, new[i])
			continue
		}
		entries[i] = list.entries[origin]
		e.merge(&entries[i].value, old[origin], new[i], list.indent)
	}
	list.entries = entries
}

// pair returns for each new element the index of the old one it stems from,
// or -1: an equal one, else one with the same first field, else, in a list
// that kept its length, the one whose place it takes.
func pair(old, new []hujson.Value) []int {
	origins := slices.Repeat([]int{-1}, len(new))
	taken := make([]bool, len(old))
	for _, identity := range []func(hujson.Value) string{hujson.Value.String, firstField} {
		free := map[string][]int{}
		for j, v := range old {
			if !taken[j] {
				free[identity(v)] = append(free[identity(v)], j)
			}
		}
		for i, v := range new {
			if candidates := free[identity(v)]; origins[i] < 0 && len(candidates) > 0 {
				origins[i], taken[candidates[0]] = candidates[0], true
				free[identity(v)] = candidates[1:]
			}
		}
	}
	for i := range new {
		if len(old) == len(new) && origins[i] < 0 && !taken[i] {
			origins[i] = i
		}
	}
	return origins
}

func firstField(v hujson.Value) string {
	if object, ok := v.Value.(*hujson.Object); ok && len(object.Members) > 0 {
		return object.Members[0].Name.String() + object.Members[0].Value.String()
	}
	return v.String()
}

func lookUp(object *hujson.Object, key string) (hujson.Value, bool) {
	for _, m := range object.Members {
		if keyOf(m) == key {
			return m.Value, true
		}
	}
	return hujson.Value{}, false
}

func same(a, b hujson.Value) bool {
	return bytes.Equal(a.Pack(), b.Pack())
}
