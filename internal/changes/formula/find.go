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
	// lengths has those of the strings that longText stands for.
	lengths map[*jsontree.Value]int
	budget
}

func newSolver() solver {
	return solver{
		known: map[Formula]result{}, open: map[Formula]bool{}, members: map[*jsontree.Value]map[string]*jsontree.Value{},
		lengths: map[*jsontree.Value]int{}, budget: budget{most: fullBudget, reserve: firstReserve},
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
		c := search{Set: s, kind: kind, assumed: map[Formula]levels{}}
		if r = r.or(c.with(goal)); r.answer == Yes {
			break
		}
	}
	return r
}

// model returns a value for the atoms alone.
func (c *search) model() result {
	c.blame = c.levelsOf(func(atom) bool { return true })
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
