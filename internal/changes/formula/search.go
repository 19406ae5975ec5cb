package formula

import (
	"slices"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// A search looks for a value of one kind. It makes a value for the atoms that
// it has assumed, and takes up a choice only when that value fails it. So the
// hundred branches of a tagged union that a value does not resemble cost one
// evaluation each, and no backtracking.
//
// When a way to meet a choice fails for reasons that lie before it, so would all
// other ways, and they are not tried.
type search struct {
	*Set
	kind    Kinds
	assumed map[Formula]levels
	trail   []Formula
	atoms   []atom
	choices []Formula
	// depth counts the sets of assumptions, and blame has those that led to the last No.
	depth int
	blame levels
}

// levels is a set of depths. The last bit stands for all that are deeper.
type levels uint64

const deepest = 63

func (c *search) level() levels { return 1 << min(c.depth, deepest) }

func (c *search) levelsOf(counts func(atom) bool) (all levels) {
	for _, a := range c.atoms {
		if counts(a) {
			all |= a.level
		}
	}
	return all
}

// An atom is a node that must hold, or must not, for the search's kind.
type atom struct {
	*node
	holds bool
	// formula is the atom as assumed.
	formula Formula
	level   levels
}

// with searches on under further assumptions, then takes them back.
func (c *search) with(all ...Formula) result { return c.under(all, c.solve) }

func (c *search) under(all []Formula, then func() result) result {
	trail, atoms, choices := len(c.trail), len(c.atoms), len(c.choices)
	c.depth++
	var r result
	if c.assumeAll(all) {
		r = then()
	} else {
		r = c.unlessSpent(none)
	}
	c.depth--
	for _, f := range c.trail[trail:] {
		delete(c.assumed, f)
	}
	c.trail, c.atoms, c.choices = c.trail[:trail], c.atoms[:atoms], c.choices[:choices]
	return r
}

// assumeAll reports false on a plain contradiction, and when the budget is spent.
func (c *search) assumeAll(all []Formula) bool {
	if !c.spend(4 * len(all)) {
		return false
	}
	for _, f := range all {
		if c.given(f.Not()) {
			c.blame = c.level() | c.assumed[f.Not()]
			return false
		}
		if c.given(f) {
			continue
		}
		c.assumed[f] = c.level()
		c.trail = append(c.trail, f)
		switch n := c.node(f); {
		case n.op == opAll && !f.negated():
			if !c.assumeAll(n.operands) {
				return false
			}
		case n.op == opAll || n.op == opAtMostOne:
			c.choices = append(c.choices, f)
		default:
			c.atoms = append(c.atoms, atom{n, f.negated() == n.flipped, f, c.level()})
		}
	}
	return true
}

func (c *search) given(f Formula) bool {
	return c.Possible(f.Not())&c.kind == 0 || c.assumed[f] != 0
}

func (c *search) solve() result {
	if !c.spend(20 + 10*len(c.atoms)) {
		return unknown
	}
	r := c.model()
	if r.answer == No {
		return r
	}
	if r.answer == Yes {
		met := true
		for _, choice := range c.choices {
			if c.holds(choice, r.value) == Yes {
				continue
			}
			// If this adds nothing, the value mostly fails a later choice too.
			if decided, ok := c.decide(choice, r.value); ok {
				return decided
			}
			met = false
		}
		if met {
			return r
		}
	}
	for _, choice := range c.choices {
		if decided, ok := c.decide(choice, nil); ok {
			return decided
		}
	}
	return unknown
}

// A decision gathers the outcomes of the ways to meet one choice.
type decision struct {
	*search
	result result
	blame  levels
	// over is set once a way has failed for reasons that lie before it.
	over bool
}

// try reports whether other ways are worth trying.
func (d *decision) try(all ...Formula) bool {
	r := d.with(all...)
	d.result = d.result.or(r)
	d.note(r)
	return !d.over && r.answer != Yes && d.spend(1)
}

func (d *decision) note(r result) {
	own := d.level() << 1 // zero past the last bit
	switch {
	case r.answer != No:
	case d.depth+1 >= deepest:
		d.blame |= d.search.blame
	case d.search.blame&own == 0:
		d.result, d.blame, d.over = none, d.search.blame, true
	default:
		d.blame |= d.search.blame &^ own
	}
}

// decide tries each way to meet a choice that the value v, which may be nil,
// is not known to meet. It reports false if that can add nothing.
func (c *search) decide(choice Formula, v *jsontree.Value) (result, bool) {
	n, d := c.node(choice), decision{search: c, result: none, blame: c.assumed[choice]}
	var tried bool
	switch {
	case !c.spend(len(n.operands)):
		return unknown, true
	case n.op == opAtMostOne && choice.negated():
		tried = d.twoOf(n.operands)
	case n.op == opAtMostOne:
		tried = d.oneAtMost(n.operands, v)
	default:
		tried = d.notAll(n.operands)
	}
	c.blame = d.blame
	return c.unlessSpent(d.result), tried
}

func (s *Set) unlessSpent(r result) result {
	if s.left < 0 {
		return r.or(unknown)
	}
	return r
}

func (d *decision) notAll(operands []Formula) bool {
	if slices.ContainsFunc(operands, func(f Formula) bool { return d.given(f.Not()) }) {
		return false
	}
	for _, large := range [...]bool{false, true} {
		for _, f := range operands {
			if d.node(f).isHighLimit() == large && !d.try(f.Not()) {
				return true
			}
		}
	}
	return true
}

// isHighLimit reports whether only a value that is too large to read can break an atom.
func (n *node) isHighLimit() bool { return n.flipped && n.op != opMinimum && n.n > 100 }

func (d *decision) twoOf(operands []Formula) bool {
	if atLeast(2, operands, func(f Formula) Answer { return answer(d.given(f)) }) == Yes {
		return false
	}
	operands = slices.DeleteFunc(slices.Clone(operands), func(f Formula) bool {
		if d.over || !d.spend(100) {
			return false
		}
		r := d.under([]Formula{f}, d.model)
		d.note(r)
		return r.answer == No
	})
	// Two branches that another union has as well, and keeps apart, need no search.
	apart := map[Formula]bool{}
	if i := slices.IndexFunc(d.choices, func(f Formula) bool { return !f.negated() && d.node(f).op == opAtMostOne }); i >= 0 && !d.over {
		d.blame |= d.assumed[d.choices[i]]
		for _, f := range d.node(d.choices[i]).operands {
			apart[f] = true
		}
	}
	for i, a := range operands {
		for _, b := range operands[i+1:] {
			if d.over || !d.spend(1) || (a == b || !apart[a] || !apart[b]) && !d.try(a, b) {
				return true
			}
		}
	}
	return true
}

// oneAtMost picks two operands that may both hold, and rules out each in turn.
func (d *decision) oneAtMost(operands []Formula, v *jsontree.Value) bool {
	var both []Formula
	for _, f := range operands {
		if !d.given(f.Not()) && (v == nil || d.holds(f, v) != No) {
			both = append(both, f)
		}
	}
	if len(both) < 2 {
		return false
	}
	if d.try(both[1].Not()) {
		d.try(both[1], both[0].Not())
	}
	return true
}
