package schema

import (
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// Branches is a schema as one flat union, however its references, allOf, anyOf
// and oneOf were nested.
type Branches struct {
	List []*Branch
	// Exact is set if the schema allows just what its branches do. The overlap
	// rule of oneOf, unevaluated keywords and the limits below can spoil that.
	Exact bool
}

// A union or a conjunction past these limits is left out of the branches.
const (
	maxBranches = 20_000
	maxProduct  = 1000
	maxParts    = 200
)

// Branches flattens a schema.
func (r *Reader) Branches(s *Schema) *Branches {
	if s.branches != nil {
		return s.branches
	}
	own := &Branch{reader: r, Head: s, parts: []*Schema{s}, own: s.own}
	flat := &Branches{List: []*Branch{own.settle()}, Exact: s.unevaluated == nil && s.unevaluatedItems == nil}
	// A wrapper that adds nothing shares the branches of what it wraps, so that
	// a change inside is found in one place.
	if s.derived && len(s.all) > 0 || s.isWrapper() {
		flat.List = nil
	}
	for _, sub := range s.all {
		flat.multiply(r.Branches(sub))
	}
	for _, u := range s.unions {
		flat.multiply(r.sum(u))
	}
	s.branches = flat
	return flat
}

func (s *Schema) isWrapper() bool {
	for keyword := range s.Node.Members() {
		switch keyword {
		case "$ref", "allOf", "anyOf", "oneOf", "default", "deprecated", "readOnly", "writeOnly":
		default:
			if Judged(keyword) {
				return false
			}
		}
	}
	return len(s.all)+len(s.unions) == 1
}

func (r *Reader) sum(u union) *Branches {
	sum := &Branches{List: []*Branch{}, Exact: true}
	seen := map[*Branch]bool{}
	members := make([][]*Branch, len(u.members))
	for i, member := range u.members {
		flat := r.Branches(member)
		members[i], sum.Exact = flat.List, sum.Exact && flat.Exact
		for _, b := range flat.List {
			if !seen[b] {
				seen[b] = true
				sum.List = append(sum.List, b)
			}
		}
		if len(sum.List) > maxBranches+len(u.members) {
			return &Branches{List: r.Branches(r.Anything()).List}
		}
	}
	sum.Exact = sum.Exact && (!u.exclusive || r.disjoint(members))
	return sum
}

func (flat *Branches) multiply(by *Branches) {
	flat.Exact = flat.Exact && by.Exact
	if flat.List == nil {
		flat.List = by.List
		return
	}
	product := []*Branch{}
	for _, a := range flat.List {
		for _, b := range by.List {
			if len(a.parts)+len(b.parts) > maxParts || len(product) > max(maxProduct, len(flat.List), len(by.List)) {
				flat.Exact = false
				return
			}
			head := a.Head
			if len(by.List) > 1 {
				head = b.Head
			}
			product = append(product, a.with(head, b.parts, b.own))
		}
	}
	flat.List = product
}

// Anything returns the schema that is left out.
func (r *Reader) Anything() *Schema {
	if r.anything == nil {
		r.anything = newSchema(nil, View{})
	}
	return r.anything
}

// both returns the conjunction of two schemas, either of which may be nil. It
// is placed where the first was written.
func (r *Reader) both(a, b *Schema) *Schema {
	switch {
	case b == nil || a != nil && r.set.All(a.Formula, b.Formula) == a.Formula:
		return a
	case a == nil || r.set.All(a.Formula, b.Formula) == b.Formula:
		return b
	}
	// One conjunction for each formula, or recursive ones would never end.
	key := joinKey{a.Node, r.set.All(a.Formula, b.Formula)}
	if r.joined[key] == nil {
		s := newSchema(a.Node, a.View)
		s.all, s.Formula, s.derived = []*Schema{a, b}, key.formula, true
		r.joined[key] = s
	}
	return r.joined[key]
}

// Literals returns the values of a schema that lists them all, or nil.
func (r *Reader) Literals(s *Schema) []*jsontree.Value {
	var values []*jsontree.Value
	for _, b := range r.Branches(s).List {
		if !b.Listed() {
			return nil
		}
		values = append(values, b.Literals()...)
	}
	return values
}
