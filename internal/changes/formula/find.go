package formula

import (
	"slices"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// A result says whether there is a value, and has one if the answer is Yes.
type result struct {
	answer Answer
	value  *jsontree.Value
}

var (
	none    = result{answer: No}
	unknown = result{answer: Unknown}
)

func found(v *jsontree.Value) result { return result{Yes, v} }

// or returns the more hopeful of two results.
func (r result) or(other result) result {
	if other.answer > r.answer {
		return other
	}
	return r
}

// doubted returns what is left of a result that ignored a constraint.
func (r result) doubted() result { return result{answer: min(r.answer, Unknown)} }

// maxDepth bounds the goals that are searched within each other.
const maxDepth = 20_000

type solver struct {
	known map[Formula]result
	// open holds the goals being searched, and whether an inner search has
	// assumed them empty.
	open map[Formula]bool
	// tentative lists the results so far that may rest on such an assumption.
	tentative []Formula
	// members indexes the wide objects of the current question.
	members map[*jsontree.Value]map[string]*jsontree.Value
	budget
}

func newSolver() solver {
	return solver{
		known: map[Formula]result{}, open: map[Formula]bool{}, members: map[*jsontree.Value]map[string]*jsontree.Value{},
		budget: budget{most: fullBudget, reserve: firstReserve},
	}
}

// Find says whether the formulas have a value in common, and returns a small
// one if so. The value must not be changed. Unknown means that an opaque
// formula was in the way, or that the budget ran out.
func (s *Set) Find(all ...Formula) (*jsontree.Value, Answer) {
	s.refuel()
	r := s.find(s.All(all...))
	s.tentative = s.tentative[:0]
	return r.value, r.answer
}

// Empty reports whether the formulas are proved to have no value in common.
func (s *Set) Empty(all ...Formula) bool {
	_, a := s.Find(all...)
	return a == No
}

// find ends on recursive formulas because values are finite: a goal that is
// met again inside itself is assumed to be empty there. If it then turns out
// to have a value, what rested on the assumption is forgotten.
func (s *Set) find(goal Formula) result {
	if r, ok := s.known[goal]; ok {
		return r
	}
	if _, ok := s.open[goal]; ok {
		s.open[goal] = true
		return none
	}
	if !s.spend(20) || len(s.open) > maxDepth {
		return unknown
	}
	s.open[goal] = false
	mark := len(s.tentative)
	r := s.findByKind(goal)
	if s.open[goal] && r.answer != No {
		for _, f := range s.tentative[mark:] {
			delete(s.known, f)
		}
		s.tentative = s.tentative[:mark]
	}
	delete(s.open, goal)
	if r.answer != Unknown || s.left >= 0 {
		s.known[goal] = r
	}
	if r.answer != Yes {
		s.tentative = append(s.tentative, goal)
	}
	return r
}

func (s *Set) findByKind(goal Formula) result {
	r := none
	for kind := range s.Possible(goal).Each {
		c := search{Set: s, kind: kind, assumed: map[Formula]bool{}}
		if r = r.or(c.with(goal)); r.answer == Yes {
			break
		}
	}
	return r
}

// A search looks for a value of one kind. It makes a value for the atoms that
// it has assumed, and takes up a choice only when that value fails it. So the
// hundred branches of a tagged union that a value does not resemble cost one
// evaluation each, and no backtracking.
type search struct {
	*Set
	kind    Kinds
	assumed map[Formula]bool
	trail   []Formula
	atoms   []atom
	choices []Formula
}

// An atom is a node that must hold, or must not, for the search's kind.
type atom struct {
	*node
	holds bool
	// formula is the atom as assumed.
	formula Formula
}

// with searches on under further assumptions, then takes them back.
func (c *search) with(all ...Formula) result { return c.under(all, c.solve) }

func (c *search) under(all []Formula, then func() result) result {
	trail, atoms, choices := len(c.trail), len(c.atoms), len(c.choices)
	var r result
	if c.assumeAll(all) {
		r = then()
	} else {
		r = c.unlessSpent(none)
	}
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
		if c.Possible(f)&c.kind == 0 || c.assumed[f.Not()] {
			return false
		}
		if c.Possible(f.Not())&c.kind == 0 || c.assumed[f] {
			continue
		}
		c.assumed[f] = true
		c.trail = append(c.trail, f)
		switch n := c.node(f); {
		case n.op == opAll && !f.negated():
			if !c.assumeAll(n.operands) {
				return false
			}
		case n.op == opAll || n.op == opAtMostOne:
			c.choices = append(c.choices, f)
		default:
			c.atoms = append(c.atoms, atom{n, f.negated() == n.flipped, f})
		}
	}
	return true
}

func (c *search) solve() result {
	if !c.spend(20 + 10*len(c.atoms)) {
		return unknown
	}
	r := c.model()
	if r.answer == No {
		return r
	}
	for _, choice := range c.choices {
		if r.answer == Yes && c.holds(choice, r.value) == Yes {
			continue
		}
		if decided, ok := c.decide(choice, r.value); ok {
			return decided
		}
		r = r.doubted()
	}
	return r
}

// decide tries each way to meet a choice that the value v, which may be nil,
// is not known to meet. It reports false if that can add nothing.
func (c *search) decide(choice Formula, v *jsontree.Value) (result, bool) {
	n := c.node(choice)
	switch {
	case !c.spend(len(n.operands)):
		return unknown, true
	case n.op == opAtMostOne && choice.negated():
		return c.twoOf(n.operands)
	case n.op == opAtMostOne:
		return c.oneAtMost(n.operands, v)
	case slices.ContainsFunc(n.operands, func(f Formula) bool { return c.given(f.Not()) }):
		return none, false
	}
	r := none
	for i := 0; i < len(n.operands) && r.answer != Yes && c.spend(1); i++ {
		r = r.or(c.with(n.operands[i].Not()))
	}
	return c.unlessSpent(r), true
}

func (c *search) given(f Formula) bool {
	return c.assumed[f] || c.Possible(f.Not())&c.kind == 0
}

func (s *Set) unlessSpent(r result) result {
	if s.left < 0 {
		return r.or(unknown)
	}
	return r
}

func (c *search) twoOf(operands []Formula) (result, bool) {
	if atLeast(2, operands, func(f Formula) Answer { return answer(c.given(f)) }) == Yes {
		return none, false
	}
	operands = slices.DeleteFunc(slices.Clone(operands), func(f Formula) bool {
		return c.spend(100) && c.under([]Formula{f}, c.model).answer == No
	})
	r := none
	for i, a := range operands {
		for j := i + 1; j < len(operands) && r.answer != Yes && c.spend(1); j++ {
			r = r.or(c.with(a, operands[j]))
		}
	}
	return c.unlessSpent(r), true
}

// oneAtMost picks two operands that may both hold, and rules out each in turn.
func (c *search) oneAtMost(operands []Formula, v *jsontree.Value) (result, bool) {
	var both []Formula
	for _, f := range operands {
		if !c.given(f.Not()) && (v == nil || c.holds(f, v) != No) {
			both = append(both, f)
		}
	}
	if len(both) < 2 {
		return none, false
	}
	r := c.with(both[1].Not())
	if r.answer != Yes {
		r = r.or(c.with(both[1], both[0].Not()))
	}
	return r, true
}

// model returns a value for the atoms alone.
func (c *search) model() result {
	var r result
	switch listed := c.shortestList(); {
	case listed != nil:
		return c.firstFit(c.kind, listed.literals)
	case c.kind == Null:
		return c.firstFit(Null, []string{"null"})
	case c.kind == Bool:
		return c.firstFit(Bool, []string{"true", "false"})
	case c.kind == Number:
		r = c.number()
	case c.kind == String:
		r = c.text()
	case c.kind == Array:
		r = c.array()
	default:
		r = c.object()
	}
	if slices.ContainsFunc(c.atoms, func(a atom) bool { return a.op == opOpaque }) {
		return r.doubted()
	}
	return r
}

func (c *search) shortestList() *node {
	var listed *node
	for _, a := range c.atoms {
		if a.op == opLiterals && a.holds && (listed == nil || len(a.literals) < len(listed.literals)) {
			listed = a.node
		}
	}
	return listed
}

func (c *search) firstFit(kind Kinds, literals []string) result {
	r := none
	for i := 0; i < len(literals) && r.answer != Yes && c.spend(1); i++ {
		r = r.or(c.check(scalar(kind, literals[i])))
	}
	return c.unlessSpent(r)
}

// check evaluates the atoms on a value.
func (c *search) check(v *jsontree.Value) result {
	if a := -atLeast(1, c.atoms, func(a atom) Answer { return -c.holds(a.formula, v) }); a != Yes {
		return result{answer: a}
	}
	return found(v)
}

func scalar(kind Kinds, text string) *jsontree.Value {
	kinds := [...]jsontree.Kind{String: jsontree.String, Number: jsontree.Number, Bool: jsontree.Bool, Null: jsontree.Null}
	return &jsontree.Value{Kind: kinds[kind], Text: text}
}
