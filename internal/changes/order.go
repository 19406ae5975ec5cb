package changes

import (
	"cmp"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// inWrittenOrder returns an object with its members as a schema declares them.
func inWrittenOrder(v *jsontree.Value, schema *contract.Node) *jsontree.Value {
	if v.Kind != jsontree.Object {
		return v
	}
	ordered := &jsontree.Value{Kind: jsontree.Object}
	for name, property := range likeliestProperties(v, schema.Resolve()).Members() {
		if member := v.Get(name); member != nil {
			ordered.Set(name, inWrittenOrder(member, property))
		}
	}
	for _, m := range v.Members {
		if ordered.Get(m.Key) == nil {
			ordered.Set(m.Key, m.Value)
		}
	}
	return ordered
}

// likeliestProperties looks into a union for the branch that declares most of
// an object's members.
func likeliestProperties(v *jsontree.Value, schema *contract.Node) *contract.Node {
	best, most := schema.Get("properties"), 0
	for branch := range cmp.Or(schema.Get("anyOf"), schema.Get("oneOf")).Items() {
		properties := branch.Resolve().Get("properties")
		if n := declaredMembers(v, properties); n > most {
			best, most = properties, n
		}
	}
	return best
}

func declaredMembers(v *jsontree.Value, properties *contract.Node) (n int) {
	for _, m := range v.Members {
		if property := properties.Get(m.Key); property != nil {
			n += 1 + declaredMembers(m.Value, property.Resolve().Get("properties"))
		}
	}
	return n
}
