package openapi

import (
	"strconv"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// EachSchema visits every schema of a document that is an object, parents first,
// without following references. The trail leads from the root to the schema, with
// an index as the key of an item, and is valid only during the call. What the visit
// leaves in the schema is what is walked next.
func EachSchema(root *jsontree.Value, visit func(trail []jsontree.Member)) {
	var walk func(trail []jsontree.Member, v *jsontree.Value, r role)
	walk = func(trail []jsontree.Member, v *jsontree.Value, r role) {
		if r == schema && v.Is(jsontree.Object) {
			visit(trail)
		}
		for _, m := range v.Members {
			s := forms[r].slotOf(m.Key)
			if s.role == 0 || s.role > schema {
				continue
			}
			trail := append(trail, m)
			if s.shape == one {
				walk(trail, m.Value, s.role)
				continue
			}
			for i, item := range m.Value.Items {
				walk(append(trail, jsontree.Member{Key: strconv.Itoa(i), Value: item}), item, s.role)
			}
			for _, inner := range m.Value.Members {
				walk(append(trail, inner), inner.Value, s.role)
			}
		}
	}
	walk(make([]jsontree.Member, 0, 64), root, document)
}
