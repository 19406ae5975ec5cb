// Package formula is the logic beneath JSON Schema. A formula stands for a set
// of JSON values. It is built from atoms, such as "has a member named id", by
// "all" and "not".
//
// Formulas are interned: two that are built alike, in whatever order and
// nesting, are ==. Find gives a value of a formula or shows that there is
// none, so that a includes b exactly when All(b, a.Not()) has no value, and a
// value that it has is a witness.
package formula

import (
	"encoding/binary"
	"math/big"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/changes/patterns"
)

// A Formula belongs to the Set that made it. Its low bit is negation.
type Formula int32

// The formulas of every value and of none.
const (
	True  Formula = 0
	False Formula = 1
)

// Not returns the formula of all other values.
func (f Formula) Not() Formula { return f ^ 1 }

func (f Formula) negated() bool { return f&1 == 1 }

type op uint8

const (
	opAll op = iota
	opAtMostOne
	opKinds
	opForward // stands for its operand, which is set later
	opNote
	opOpaque

	// Each of the rest speaks of one kind of value and holds for all others.
	opLiterals
	opMinimum
	opMultipleOf
	opMinLength
	opPattern
	opContent
	opMinItems
	opEvery
	opAtLeast
	opUnique
	opRequired
	opProperty
	opMembers
	opMinProperties
)

type node struct {
	op    op
	kinds Kinds
	// flipped inverts an atom within its kind, which makes a maximum of a minimum.
	flipped bool
	// cyclic is set if a forward can be reached from here.
	cyclic bool
	// possible caches the kinds that the node and its negation may have.
	possible [2]Kinds
	n, m     int
	text     string
	operands []Formula
	literals []string // sorted
	number   *big.Rat
	pattern  *patterns.Pattern // nil if only match can read the expression
	match    func(string) bool
}

// A Set holds formulas and what is known about them. It is not safe for
// concurrent use.
type Set struct {
	nodes    []*node
	interned map[string]Formula
	key      []byte
	solver
}

// NewSet returns a set that holds only True and False.
func NewSet() *Set {
	s := &Set{interned: map[string]Formula{}, solver: newSolver()}
	s.intern(node{op: opAll})
	return s
}

func (s *Set) node(f Formula) *node { return s.nodes[f>>1] }

func (n *node) appendKey(key []byte, operands []Formula) []byte {
	key = append(key, byte(n.op), byte(n.kinds), 0)
	if n.flipped {
		key[len(key)-1] = 1
	}
	key = binary.AppendUvarint(key, uint64(n.n))
	key = binary.AppendUvarint(key, uint64(n.m))
	key = binary.AppendUvarint(key, uint64(len(operands)))
	for _, f := range operands {
		key = binary.AppendUvarint(key, uint64(f))
	}
	key = append(binary.AppendUvarint(key, uint64(len(n.text))), n.text...)
	for _, text := range n.literals {
		key = append(binary.AppendUvarint(key, uint64(len(text))), text...)
	}
	return key
}

func (s *Set) intern(n node) Formula {
	s.key = n.appendKey(s.key[:0], n.operands)
	if f, ok := s.interned[string(s.key)]; ok {
		return f
	}
	f := Formula(len(s.nodes) << 1)
	kept := n
	kept.cyclic = n.op == opForward || slices.ContainsFunc(n.operands, func(f Formula) bool { return s.node(f).cyclic })
	s.nodes = append(s.nodes, &kept)
	s.interned[string(s.key)] = f
	return f
}

// maxFlatten keeps a long chain of nested conjunctions from costing its square.
const maxFlatten = 4096

// All returns the formula of the values that every operand has.
func (s *Set) All(operands ...Formula) Formula {
	kinds := AnyKind
	flat := make([]Formula, 0, len(operands)+4)
	add := func(f Formula) {
		switch n := s.node(f); {
		case f == False:
			kinds = 0
		case n.op == opKinds && f.negated():
			kinds &^= n.kinds
		case n.op == opKinds:
			kinds &= n.kinds
		default:
			flat = append(flat, f)
		}
	}
	for _, f := range operands {
		n := s.node(f)
		if n.op != opAll || f.negated() || len(n.operands) > maxFlatten {
			add(f)
			continue
		}
		for _, inner := range n.operands {
			add(inner)
		}
	}
	if kinds != AnyKind {
		flat = append(flat, s.Kinds(kinds))
	}
	slices.Sort(flat)
	flat = slices.Compact(flat)
	switch {
	case kinds == 0 || contradicts(flat):
		return False
	case len(flat) == 1:
		return flat[0]
	}
	return s.intern(node{op: opAll, operands: flat})
}

func contradicts(sorted []Formula) bool {
	for i := 1; i < len(sorted); i++ {
		if sorted[i] == sorted[i-1].Not() {
			return true
		}
	}
	return false
}

// Any returns the formula of the values that some operand has.
func (s *Set) Any(operands ...Formula) Formula {
	negated := make([]Formula, len(operands))
	for i, f := range operands {
		negated[i] = f.Not()
	}
	return s.All(negated...).Not()
}

// AtMostOne returns the formula of the values that no two operands share.
func (s *Set) AtMostOne(operands ...Formula) Formula {
	if len(operands) < 2 {
		return True
	}
	return s.intern(node{op: opAtMostOne, operands: slices.Sorted(slices.Values(operands))})
}

// Note returns a formula that every value has. It makes the formulas around it
// differ wherever its text or operands do.
func (s *Set) Note(text string, operands ...Formula) Formula {
	return s.intern(node{op: opNote, text: text, operands: operands})
}

// Notes returns the texts of the notes within a formula that have a prefix,
// without it, sorted.
func (s *Set) Notes(f Formula, prefix string) (texts []string) {
	seen := map[*node]bool{}
	for todo := []Formula{f}; len(todo) > 0; todo = todo[1:] {
		if n := s.node(todo[0]); !seen[n] {
			seen[n], todo = true, append(todo, n.operands...)
			if text, ok := strings.CutPrefix(n.text, prefix); ok && n.op == opNote {
				texts = append(texts, text)
			}
		}
	}
	slices.Sort(texts)
	return texts
}

// atoms returns those that speak of a formula's own value.
func (s *Set) atoms(f Formula) (atoms []*node) {
	seen := map[*node]bool{}
	for todo := []Formula{f}; len(todo) > 0; todo = todo[1:] {
		switch n := s.node(todo[0]); {
		case seen[n]:
		case n.op == opAll || n.op == opAtMostOne:
			seen[n], todo = true, append(todo, n.operands...)
		default:
			seen[n], atoms = true, append(atoms, n)
		}
	}
	return atoms
}

// Bounds returns the limits that a formula puts on a number.
func (s *Set) Bounds(f Formula) (bounds []*big.Rat) {
	for _, n := range s.atoms(f) {
		if n.op == opMinimum {
			bounds = append(bounds, n.number)
		}
	}
	return bounds
}

// Mentions reports whether a formula speaks of an object's member by its name.
func (s *Set) Mentions(f Formula, name string) bool {
	return slices.ContainsFunc(s.atoms(f), func(n *node) bool { return (n.op == opRequired || n.op == opProperty) && n.text == name })
}

// Opaque returns a formula about which nothing is known, but that it is the
// same as any other with that text and those operands, and that it holds for
// values of other kinds.
func (s *Set) Opaque(kinds Kinds, text string, operands ...Formula) Formula {
	return s.intern(node{op: opOpaque, kinds: kinds, text: text, operands: operands})
}

// Possible returns kinds that include those of all the formula's values. Like
// Find, it may be called only after Close.
func (s *Set) Possible(f Formula) Kinds {
	const cached Kinds = 1 << 7
	n := s.node(f)
	if n.possible[f&1] == 0 {
		n.possible[f&1] = cached | s.computePossible(n, f.negated())
	}
	return n.possible[f&1] &^ cached
}

func (s *Set) computePossible(n *node, negated bool) Kinds {
	switch {
	case n.op == opAll && negated:
		var kinds Kinds
		for _, f := range n.operands {
			kinds |= s.Possible(f.Not())
		}
		return kinds
	case n.op == opAll:
		kinds := AnyKind
		for _, f := range n.operands {
			kinds &= s.Possible(f)
		}
		return kinds
	case n.op == opKinds && negated:
		return AnyKind &^ n.kinds
	case n.op == opKinds, negated && n.op != opAtMostOne:
		return n.kinds
	}
	return AnyKind
}
