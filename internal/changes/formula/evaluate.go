package formula

import (
	"math/big"
	"slices"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// An Answer is a truth value. They are ordered so that "and" is min.
type Answer int8

// The answers.
const (
	No Answer = iota - 1
	Unknown
	Yes
)

func answer(b bool) Answer {
	if b {
		return Yes
	}
	return No
}

// Holds says whether v is a value of f.
func (s *Set) Holds(f Formula, v *jsontree.Value) Answer {
	s.refuel()
	return s.holds(f, v)
}

func (s *Set) holds(f Formula, v *jsontree.Value) Answer {
	if !s.spend(1) {
		return Unknown
	}
	a := s.nodeHolds(s.node(f), v)
	if f.negated() {
		return -a
	}
	return a
}

func (s *Set) nodeHolds(n *node, v *jsontree.Value) Answer {
	switch {
	case n.op == opAll:
		a := Yes
		for i := 0; i < len(n.operands) && a != No; i++ {
			if s.left < 0 {
				return Unknown
			}
			a = min(a, s.holds(n.operands[i], v))
		}
		return a
	case n.op == opAtMostOne:
		return -atLeast(2, n.operands, func(f Formula) Answer { return s.holds(f, v) })
	case n.op == opKinds:
		return answer(n.kinds&KindOf(v) != 0)
	case n.kinds&KindOf(v) == 0:
		return Yes
	case n.flipped:
		return -s.atomHolds(n, v)
	}
	return s.atomHolds(n, v)
}

func (s *Set) atomHolds(n *node, v *jsontree.Value) Answer {
	if len(v.Text) > maxValue && n.op != opMinLength {
		isLong := func(text string) bool { return len(text) > maxValue }
		if _, standIn := s.lengthOf(v); standIn && (n.op != opLiterals || slices.ContainsFunc(n.literals, isLong)) {
			return Unknown
		}
	}
	switch n.op {
	case opLiterals:
		_, found := slices.BinarySearch(n.literals, Literal(v))
		return answer(found)
	case opMinimum:
		return answer(rational(v.Text).Cmp(n.number) >= n.n)
	case opMultipleOf:
		return answer(divides(n.number, rational(v.Text)))
	case opMinLength:
		length, _ := s.lengthOf(v)
		return answer(length >= n.n)
	case opPattern:
		return answer(n.match(v.Text))
	case opContent:
		content, err := jsontree.Parse([]byte(v.Text))
		if err != nil {
			return No
		}
		return s.holds(n.operands[0], content)
	case opMinItems:
		return answer(len(v.Items) >= n.n)
	case opEvery:
		items := v.Items[min(n.n, len(v.Items)):min(n.m, len(v.Items))]
		return -atLeast(1, items, func(item *jsontree.Value) Answer { return -s.holds(n.operands[0], item) })
	case opAtLeast:
		return atLeast(n.n, v.Items, func(item *jsontree.Value) Answer { return s.holds(n.operands[0], item) })
	case opUnique:
		return s.unique(v.Items)
	case opRequired:
		return answer(s.memberOf(v, n.text) != nil)
	case opProperty:
		if member := s.memberOf(v, n.text); member != nil {
			return s.holds(n.operands[0], member)
		}
		return Yes
	case opMembers:
		return -atLeast(1, v.Members, func(m jsontree.Member) Answer { return s.breaks(n, m) })
	case opMinProperties:
		return answer(len(v.Members) >= n.n)
	}
	return Unknown
}

// memberOf indexes a wide object, whose formula asks for each of its members.
func (s *Set) memberOf(v *jsontree.Value, name string) *jsontree.Value {
	if len(v.Members) < 32 {
		return v.Get(name)
	}
	index := s.members[v]
	if index == nil {
		index = make(map[string]*jsontree.Value, len(v.Members))
		for _, m := range v.Members {
			index[m.Key] = m.Value
		}
		s.members[v] = index
	}
	return index[name]
}

func (s *Set) breaks(members *node, m jsontree.Member) Answer {
	named := s.holds(members.operands[0], jsontree.NewString(m.Key))
	if named == No {
		return No
	}
	return min(named, -s.holds(members.operands[1], m.Value))
}

func (s *Set) unique(items []*jsontree.Value) Answer {
	seen := map[Formula]bool{}
	for _, item := range items {
		if !Fits(item, maxValue) {
			return Unknown
		}
		seen[s.Values(item)] = true
	}
	return answer(len(seen) == len(items))
}

func atLeast[T any](n int, all []T, test func(T) Answer) Answer {
	sure, unsure := 0, 0
	for i := 0; i < len(all) && sure < n; i++ {
		switch test(all[i]) {
		case Yes:
			sure++
		case Unknown:
			unsure++
		}
	}
	if sure < n && sure+unsure >= n {
		return Unknown
	}
	return answer(sure >= n)
}

func divides(divisor, r *big.Rat) bool { return new(big.Rat).Quo(r, divisor).IsInt() }

// maxValue bounds a value that is written out or taken apart. Found values
// share their parts, so a short schema can have only huge ones.
const maxValue = 1 << 17

// Fits reports whether v takes roughly that many bytes as JSON, or fewer.
func Fits(v *jsontree.Value, size int) bool { return room(v, size) >= 0 }

func room(v *jsontree.Value, left int) int {
	left -= len(v.Text) + 2
	for i := 0; i < len(v.Items) && left >= 0; i++ {
		left = room(v.Items[i], left)
	}
	for i := 0; i < len(v.Members) && left >= 0; i++ {
		left = room(v.Members[i].Value, left-len(v.Members[i].Key)-3)
	}
	return left
}
