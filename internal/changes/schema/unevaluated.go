package schema

import "github.com/ocsnap/ocsnap/internal/changes/formula"

// An evaluation is one way for a value to pass through a schema's unions and
// conditionals, with the members and items that keywords then look at.
type evaluation struct {
	when  formula.Formula
	names formula.Formula
	// prefix counts the leading items, and contained has the others.
	prefix    int
	contained formula.Formula
}

// maxEvaluations bounds the ways, which double with each member of an anyOf.
const maxEvaluations = 512

// unevaluated spells unevaluatedProperties and unevaluatedItems as a union
// over the evaluations: if any that applies covers enough, all together do.
func (r *Reader) unevaluated(s *Schema) formula.Formula {
	if s.unevaluated == nil && s.unevaluatedItems == nil {
		return formula.True
	}
	members, items := r.build(s.unevaluated), r.build(s.unevaluatedItems)
	e := evaluator{Reader: r, left: 20 * maxEvaluations}
	ways := e.ways(s, true)
	if e.left < 0 {
		operands := append(r.buildEach(s.inPlace()), s.own, members, items)
		return r.set.Opaque(formula.Object|formula.Array, "unevaluated", operands...)
	}
	var union []formula.Formula
	for _, way := range ways {
		union = append(union, r.set.All(way.when,
			r.set.Members(way.names.Not(), members),
			r.set.Every(way.prefix, formula.Unbounded, r.set.Any(way.contained, items))))
	}
	return r.set.Any(union...)
}

type evaluator struct {
	*Reader
	left int
}

var nothingEvaluated = evaluation{names: formula.False, contained: formula.False}

func (e *evaluator) ways(s *Schema, top bool) []evaluation {
	if e.left--; s == nil || e.left < 0 {
		return []evaluation{nothingEvaluated}
	}
	ways := []evaluation{e.ownWay(s, top)}
	for _, sub := range s.all {
		ways = e.product(ways, e.ways(sub, false))
	}
	for _, u := range s.unions {
		var either []evaluation
		for _, member := range u.members {
			if u.exclusive {
				either = append(either, e.when(e.build(member), member)...)
			} else {
				ways = e.product(ways, append(e.when(e.build(member), member), nothingEvaluated))
			}
		}
		if u.exclusive {
			ways = e.product(ways, either)
		}
	}
	if condition := s.nested[s.Node.Get("if")]; condition != nil {
		holds := e.product(e.when(e.build(condition), condition), e.ways(s.nested[s.Node.Get("then")], false))
		ways = e.product(ways, append(holds, e.when(e.build(condition).Not(), s.nested[s.Node.Get("else")])...))
	}
	for name, n := range s.Node.Get("dependentSchemas").Members() {
		ways = e.product(ways, append(e.when(e.has(name), s.nested[n]), nothingEvaluated))
	}
	return ways
}

func (e *evaluator) ownWay(s *Schema, top bool) evaluation {
	way := evaluation{names: e.declared(s), prefix: len(s.prefix), contained: formula.False}
	if s.additional != nil || s.unevaluated != nil && !top {
		way.names = formula.True
	}
	if s.Node.Get("contains") != nil {
		way.contained = e.keyword(s, "contains")
	}
	if s.items != nil || s.unevaluatedItems != nil && !top {
		way.contained = formula.True
	}
	return way
}

func (e *evaluator) when(condition formula.Formula, s *Schema) []evaluation {
	ways := e.ways(s, false)
	for i := range ways {
		ways[i].when = e.set.All(ways[i].when, condition)
	}
	return ways
}

func (e *evaluator) product(these, those []evaluation) []evaluation {
	if len(these)*len(those) > maxEvaluations {
		e.left = -1
		return these
	}
	var ways []evaluation
	for _, a := range these {
		for _, b := range those {
			ways = append(ways, evaluation{
				e.set.All(a.when, b.when), e.set.Any(a.names, b.names),
				max(a.prefix, b.prefix), e.set.Any(a.contained, b.contained),
			})
		}
	}
	return ways
}
