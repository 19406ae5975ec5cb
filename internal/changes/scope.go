package changes

import (
	"slices"

	"github.com/ocsnap/ocsnap/internal/changes/formula"
	"github.com/ocsnap/ocsnap/internal/changes/schema"
)

// A scope is the differences that a pair reaches without passing a gate, and
// the gates where it stops. It begins at the schemas of a message, or at a gate.
//
// Without a gate, a value that separates two inner schemas separates the outer
// ones too. Behind one that must be shown: each difference is lifted to the
// gate, and counts only if a value is left there. That is what keeps a union
// that was split or merged from being reported.
type scope struct {
	gate  *edge
	hits  []hit
	gates []*edge
	// live is set for a side that allows something beyond the other here.
	live two[bool]

	visits   map[*pair]int
	counted  map[*difference]two[bool]
	dropped  two[bool]
	cutShort bool
}

// A step is the last edge of the way from the start of a scope to a pair.
type step struct {
	*edge
	back *step
}

// A hit is a difference as a scope sees it.
type hit struct {
	*difference
	pair *pair
	way  *step
	// evidence is there for each side that allows more.
	evidence two[*evidence]
	gated    bool
}

// evidence is a goal with values, or one that could not be shown to be empty.
type evidence struct {
	goal    formula.Formula
	certain bool
}

// maxVisits bounds the ways to one pair that are tried behind a gate.
const maxVisits = 4

func (d *differ) scopeOf(root *pair) *scope {
	if d.scopes[root] == nil {
		s := &scope{live: two[bool]{true, true}, visits: map[*pair]int{}}
		s.visit(root, nil)
		s.visits, d.scopes[root] = nil, s
	}
	return d.scopes[root]
}

func (gate *edge) behind() *scope {
	if gate.detached {
		return gate.to.scopeOf(gate.to)
	}
	if gate.scope != nil {
		return gate.scope
	}
	s := &scope{gate: gate, visits: map[*pair]int{}, counted: map[*difference]two[bool]{}}
	gate.scope = s
	way := &step{edge: gate}
	whole := difference{change: change{rule: constraintChanged, detail: "allows other values", site: gate.to.nodes[now], at: gate.to.nodes}, inferred: true}
	for _, side := range sides {
		whole.goals[side] = []formula.Formula{gate.to.beyond(side, formula.True)}
		s.live[side] = !gate.to.set.Empty(gate.lift(side, whole.goals[side][0]))
	}
	s.visit(gate.to, way)
	// A way that was not tried may be the one on which a difference counts.
	for _, side := range sides {
		if !s.cutShort || !s.dropped[side] || s.explains(side) {
			whole.goals[side] = nil
		}
	}
	if whole.separates() {
		s.count(&whole, gate.to, way)
	}
	s.visits, s.counted = nil, nil
	return s
}

func (s *scope) explains(side side) bool {
	for _, counted := range s.counted {
		if counted[side] {
			return true
		}
	}
	return false
}

func (s *scope) visit(p *pair, way *step) {
	s.visits[p]++
	first := s.visits[p] == 1
	if !first && (s.gate == nil || s.dropped == two[bool]{}) {
		return
	}
	if s.visits[p] > maxVisits {
		s.cutShort = true
		return
	}
	for _, diff := range p.open().differences {
		s.count(diff, p, way)
	}
	for _, e := range p.edges {
		switch {
		case !e.gated && !e.detached:
			s.visit(e.to, &step{e, way})
		case first:
			s.gates = append(s.gates, e)
		}
	}
}

func (s *scope) count(diff *difference, p *pair, way *step) {
	h := hit{difference: diff, pair: p, way: way, gated: s.gate != nil}
	if s.gate == nil {
		for _, side := range sides {
			h.evidence[side] = p.best(diff.goals[side])
		}
		s.hits = append(s.hits, h)
		return
	}
	counted, seen := s.counted[diff]
	for _, side := range sides {
		if counted[side] || !s.live[side] || len(diff.goals[side]) == 0 {
			continue
		}
		h.evidence[side] = p.best(liftAll(diff.goals[side], side, way))
		counted[side] = h.evidence[side] != nil
		s.dropped[side] = s.dropped[side] || !counted[side]
	}
	s.counted[diff] = counted
	if h.evidence != (two[*evidence]{}) || !seen && diff.beyondFormulas() {
		s.hits = append(s.hits, h)
	}
}

// beyondFormulas reports whether a difference is of something that no value
// could show, so that no gate can rule it out.
func (diff *difference) beyondFormulas() bool {
	return diff.presumed != two[bool]{} || diff.rule == defaultChanged || diff.rule == deprecationChanged
}

func liftAll(goals []formula.Formula, side side, way *step) []formula.Formula {
	lifted := make([]formula.Formula, len(goals))
	for i, goal := range goals {
		for at := way; at != nil; at = at.back {
			goal = at.lift(side, goal)
		}
		lifted[i] = goal
	}
	return lifted
}

// best returns the first goal that has a value or, failing that, that may have.
func (d *differ) best(goals []formula.Formula) *evidence {
	var best *evidence
	for _, goal := range goals {
		switch _, answer := d.set.Find(goal); {
		case answer == formula.Yes:
			return &evidence{goal, true}
		case answer == formula.Unknown && best == nil:
			best = &evidence{goal, false}
		}
	}
	return best
}

// answer reports, for one use, each difference that its schemas reach.
func (d *differ) answer(q question, found func(change)) {
	root := d.pairOf(q.schemas)
	if root == nil {
		return
	}
	type entry struct {
		scope *scope
		live  two[bool]
	}
	seen := map[entry]bool{}
	for todo := []entry{{d.scopeOf(root), two[bool]{true, true}}}; len(todo) > 0; todo = todo[1:] {
		at := todo[0]
		for i := range at.scope.hits {
			if c, counts := judge(q, &at.scope.hits[i], at.live); counts {
				found(c)
			}
		}
		for _, gate := range at.scope.gates {
			inner := gate.behind()
			next := entry{inner, two[bool]{at.live[was] && inner.live[was], at.live[now] && inner.live[now]}}
			if gate.detached {
				next.live = inner.live
			}
			if !seen[next] {
				seen[next] = true
				todo = append(todo, next)
			}
		}
	}
}

// judge derives a hit's class from the direction of its use.
func judge(q question, h *hit, live two[bool]) (c change, counts bool) {
	shows := func(s side) bool { return live[s] && h.evidence[s] != nil }
	if h.gated && !shows(was) && !shows(now) && !h.beyondFormulas() {
		return change{}, false
	}
	c = h.change
	c.wire, c.hit = Safe, h
	if c.site == nil {
		c.site = q.around[now]
	}
	if c.at[now] == nil && c.edited == nil {
		if c.edited = q.around[now]; h.way != nil {
			c.edited = h.way.from.nodes[now]
		}
	}
	if c.at == (nodes{}) {
		c.at = q.around
	}
	writer := q.use.direction.writer()
	if q.use.direction != 0 && (shows(writer) || h.presumed[writer]) {
		c.wire, c.writer = Breaking, writer
		if h.additive && writer == now || h.unnamed && writer == was {
			c.wire = Strict
		}
		c.undecided = c.wire == Breaking && !h.additive && (!shows(writer) || !h.evidence[writer].certain)
	}
	if !h.additive && c.wire != Strict && h.doubtful() {
		const detail = "it or a part of it changed, with an effect that could not be decided"
		return change{rule: schemaUndecided, detail: detail, at: c.at, site: c.site, wire: Breaking, undecided: true, hit: h, writer: writer}, c.wire != Safe
	}
	return c, true
}

// doubtful reports whether the hit's words may be untrue: no value bears them
// out, and they rest on the search or on a guess at which branch became which.
func (h *hit) doubtful() bool {
	proved := func(e *evidence) bool { return e != nil && e.certain }
	if h.evidence == (two[*evidence]{}) || slices.ContainsFunc(h.evidence[:], proved) {
		return false
	}
	return h.inferred || h.gated && (h.at[was].Pointer() != h.at[now].Pointer() || schema.JSON(h.at[was]) == schema.JSON(h.at[now]))
}
