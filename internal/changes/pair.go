package changes

import (
	"cmp"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/changes/formula"
	"github.com/ocsnap/ocsnap/internal/changes/schema"
	"github.com/ocsnap/ocsnap/internal/changes/serial"
)

// A pair is an old and a new schema, or branch, that stand for each other.
// Every value that only one of them allows is accounted for by a difference of
// the pair, or by one of a pair that its edges lead to.
type pair struct {
	*differ
	nodes  nodes
	allows two[formula.Formula]
	// accepts is allows, widened where a reader cannot tell two values apart.
	accepts two[formula.Formula]
	// way is set if the values are not sent as JSON.
	way *serial.Way

	// explain fills differences and edges when the pair is first looked into.
	explain     func()
	differences []*difference
	edges       []*edge
}

// A difference is one thing that a pair's sides do not have in common.
type difference struct {
	change
	// goals describe the values that only that side allows because of it, the
	// most telling first. None is known to be empty.
	goals two[[]formula.Formula]
	// presumed is set for a side that counts as allowing more, though no
	// formula shows it.
	presumed two[bool]
	// additive is set if all that the new side adds is unknown, not altered.
	additive bool
	// unnamed is set if all that the old side allows beyond the new is under a
	// name that it did not declare.
	unnamed bool
	// inferred is set if its words rest on the search, and not on what is written.
	inferred bool
}

// An edge leads to the pair of a member, an item, a string's content or a branch.
type edge struct {
	from, to *pair
	// wrap describes the values of from that hold a value of a goal of to.
	wrap func(formula.Formula) formula.Formula
	// gated is set if a value that separates the sides of to may fail to
	// separate those of from, as when another branch of a union allows it.
	gated bool
	// detached is set if only a discriminator joins the two, and no formula.
	detached bool
	scope    *scope
}

func (p *pair) open() *pair {
	if explain := p.explain; explain != nil {
		p.explain = nil
		explain()
	}
	return p
}

// beyond describes the values of a goal that only one side allows.
func (p *pair) beyond(s side, goal formula.Formula) formula.Formula {
	goal = p.set.All(goal, p.allows[s], p.accepts[s.other()].Not())
	if p.way != nil {
		return p.refusedAsSent(goal, s.other())
	}
	return goal
}

// lift turns a goal of the pair that the edge leads to into one of its own.
func (e *edge) lift(s side, goal formula.Formula) formula.Formula {
	if e.wrap != nil {
		goal = e.wrap(goal)
	}
	return e.from.beyond(s, goal)
}

// weigh keeps the goals that have values beyond the other side, and reports
// whether there are any.
func (p *pair) weigh(diff *difference) bool {
	for _, s := range sides {
		var kept []formula.Formula
		for _, goal := range diff.goals[s] {
			if goal = p.beyond(s, goal); !p.set.Empty(goal) {
				kept = append(kept, goal)
			}
		}
		diff.goals[s] = kept
	}
	return diff.separates()
}

func (diff *difference) separates() bool { return len(diff.goals[was])+len(diff.goals[now]) > 0 }

// addIfReal notes a difference if some value shows it.
func (p *pair) addIfReal(diff difference) {
	if p.weigh(&diff) {
		p.note(diff)
	}
}

// addAsWhole notes, as one difference, all that separates the sides within a goal.
func (p *pair) addAsWhole(detail string, within formula.Formula) {
	goals := []formula.Formula{within}
	p.addIfReal(difference{change: change{rule: constraintChanged, detail: detail}, goals: two[[]formula.Formula]{goals, goals}, inferred: true})
}

// add notes a difference even if no value shows it, because a name changed.
func (p *pair) add(diff difference) {
	p.weigh(&diff)
	p.note(diff)
}

func (p *pair) note(diff difference) {
	if diff.site == nil {
		diff.site = p.nodes[now]
		// Many unrelated inline schemas can give way to one component.
		if p.sources[now].Component(diff.site) != "" && p.sources[was].Component(p.nodes[was]) == "" {
			diff.site = cmp.Or(p.nodes[was], diff.site)
		}
	}
	for _, s := range sides {
		if diff.at[s] == nil {
			diff.at[s] = p.nodes[s]
		}
	}
	p.differences = append(p.differences, &diff)
}

func (p *pair) link(to *pair, gated bool, wrap func(formula.Formula) formula.Formula) {
	if to != nil {
		p.edges = append(p.edges, &edge{from: p, to: to, wrap: wrap, gated: gated})
	}
}

// goal holds one goal for one side.
func goal(s side, f ...formula.Formula) two[[]formula.Formula] { return only(s, f) }

// pairOf returns the pair of two schemas, or nil if they are the same. This is
// why equal subtrees cost nothing, and the memo is why recursion ends.
func (d *differ) pairOf(schemas two[*schema.Schema]) *pair {
	d.notePair(schemas)
	if schemas[was].Formula == schemas[now].Formula {
		return nil
	}
	if d.pairs[schemas] == nil {
		p := &pair{differ: d, nodes: each(schemas, func(s *schema.Schema) *contract.Node { return s.Node })}
		p.allows = each(schemas, func(s *schema.Schema) formula.Formula { return s.Formula })
		p.accepts = p.allows
		p.explain = func() { (&schemaPair{pair: p, schemas: schemas}).compare() }
		d.pairs[schemas] = p
		if p.way = d.wayOf(schemas); p.way != nil {
			p.judgeBytes(schemas)
		}
	}
	return d.pairs[schemas]
}

func (d *differ) notePair(schemas two[*schema.Schema]) {
	if old, new := schemas[was].Name, schemas[now].Name; old != "" && new != "" && d.successors[old] == "" {
		d.successors[old] = new
	}
}

type branchKey struct {
	branches two[*schema.Branch]
	kind     formula.Kinds
}

// pairOfBranches is pairOf for the values of one kind in two branches.
func (d *differ) pairOfBranches(branches two[*schema.Branch], kind formula.Kinds) *pair {
	heads := each(branches, func(b *schema.Branch) *schema.Schema { return b.Head })
	d.notePair(heads)
	key := branchKey{branches, kind}
	if d.branchPairs[key] == nil {
		p := &pair{differ: d, nodes: each(heads, func(s *schema.Schema) *contract.Node { return s.Node })}
		p.allows = each(branches, func(b *schema.Branch) formula.Formula { return d.set.All(b.Formula, d.set.Kinds(kind)) })
		p.accepts = p.allows
		// Other kinds can be read as each other, so they are judged at a gate.
		if kind == formula.Object {
			p.way = d.wayOf(heads)
		}
		p.explain = (&branchPair{pair: p, branches: branches, kind: kind}).compare
		d.branchPairs[key] = p
	}
	return d.branchPairs[key]
}
