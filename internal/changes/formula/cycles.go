package formula

import "slices"

// Forward returns a stand-in for a formula that refers to itself and so is not
// yet built. Every cycle must pass into a member, an item or a string's
// content: that is why evaluation ends.
func (s *Set) Forward() Formula {
	return s.intern(node{op: opForward, n: len(s.nodes)})
}

// Define says what a stand-in stands for.
func (s *Set) Define(forward, f Formula) {
	s.node(forward).operands = []Formula{f}
}

// Close ends the building of cycles, and interns them: recursive formulas that
// unfold alike become ==. The caller must replace each formula that it holds
// by what the returned function gives.
func (s *Set) Close() func(Formula) Formula {
	s.reserve += perFormula * len(s.nodes)
	var cyclic []Formula
	same := make([]Formula, len(s.nodes))
	for i, n := range s.nodes {
		same[i] = Formula(i << 1)
		if n.cyclic && n.op != opForward {
			cyclic = append(cyclic, same[i])
		}
	}
	canonical := func(f Formula) Formula {
		for s.node(f).op == opForward {
			f = s.node(f).operands[0] ^ f&1
		}
		return same[f>>1] ^ f&1
	}
	if !s.refine(cyclic, same, canonical) {
		for _, f := range cyclic {
			same[f>>1] = f
		}
	}
	for _, f := range cyclic {
		n := s.node(f)
		n.operands = n.mapOperands(canonical)
		s.interned[string(n.appendKey(nil, n.operands))] = same[f>>1]
	}
	return canonical
}

// maxRefinement bounds refine, which needs a round for each link of a long
// ring. Giving up loses only the shortcut of ==.
const maxRefinement = 2_000_000

// refine starts with all cyclic formulas in one class, and splits classes by
// their operands' classes until none splits. A class is named by its first
// member, which it leaves in same.
func (s *Set) refine(cyclic, same []Formula, canonical func(Formula) Formula) bool {
	for _, f := range cyclic {
		same[f>>1] = cyclic[0]
	}
	next := make([]Formula, len(cyclic))
	for work, count := 0, 0; work < maxRefinement; work += len(cyclic) {
		classes := make(map[string]Formula, count)
		for i, f := range cyclic {
			n := s.node(f)
			s.key = n.appendKey(s.key[:0], append(n.mapOperands(canonical), same[f>>1]))
			first, ok := classes[string(s.key)]
			if !ok {
				first = f
				classes[string(s.key)] = f
			}
			next[i] = first
		}
		for i, f := range cyclic {
			same[f>>1] = next[i]
		}
		if len(classes) == count {
			return true
		}
		count = len(classes)
	}
	return false
}

func (n *node) mapOperands(to func(Formula) Formula) []Formula {
	operands := make([]Formula, len(n.operands), len(n.operands)+1)
	for i, f := range n.operands {
		operands[i] = to(f)
	}
	if n.op == opAll || n.op == opAtMostOne {
		slices.Sort(operands)
	}
	return operands
}
