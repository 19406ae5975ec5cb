package changes

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/changes/formula"
	"github.com/ocsnap/ocsnap/internal/changes/schema"
)

// A branchPair explains how two branches differ in the values of one kind. A
// branch is a conjunction, so a value that only one allows breaks one of the
// other's constraints: it is enough to go through those.
type branchPair struct {
	*pair
	branches two[*schema.Branch]
	kind     formula.Kinds
}

func (p *branchPair) compare() {
	for _, family := range schema.Families {
		if family.Kinds&p.kind != 0 {
			p.compareFamily(family)
		}
	}
	switch p.kind {
	case formula.String:
		p.compareContent()
	case formula.Array:
		p.compareItems()
	case formula.Object:
		p.compareProperties()
	}
}

func (p *branchPair) entangled() bool {
	return p.branches[was].Entangled() || p.branches[now].Entangled()
}

// beside fills in the side that lacks a keyword with the part of its allOf that
// is in the same place, so that a change of a shared parent is shown there.
func (p *branchPair) beside(at nodes) nodes {
	for _, s := range sides {
		if written := at[s.other()]; at[s] == nil && written != nil && written != p.nodes[s.other()] {
			at[s] = p.branches[s].PartAt(written.Pointer())
		}
	}
	return at
}

func (p *branchPair) compareFamily(family *schema.Family) {
	var asks two[formula.Formula]
	var texts two[string]
	var diff difference
	for _, s := range sides {
		asks[s], texts[s], diff.at[s] = p.branches[s].Constraint(family)
		diff.goals[s.other()] = []formula.Formula{asks[s].Not()}
	}
	if asks[was] == asks[now] {
		return
	}
	diff.rule, diff.detail = ruleOf(family.Keywords[0]), transition(texts)
	if texts[was] == texts[now] {
		diff.detail = texts[now] + " changed"
	}
	if diff.rule == typeChanged {
		diff.detail = "was integer, now number"
		if texts[was] == "" {
			diff.detail = "was number, now integer"
		}
	}
	diff.site, diff.at = cmp.Or(diff.at[now], diff.at[was]), p.beside(diff.at)
	for _, keyword := range family.Keywords {
		if written := get(diff.at, keyword); schema.JSON(written[was]) != schema.JSON(written[now]) {
			diff.edited = cmp.Or(diff.edited, written[now])
		}
	}
	// No value shows a format, and the structure does not go into a family's subschemas.
	formats := each(asks, func(f formula.Formula) string { return list(p.set.Notes(f, schema.FormatNote)) })
	if formats[was] != formats[now] && asks[was] != formula.True && asks[now] != formula.True {
		c := change{rule: formatChanged, detail: "format within " + texts[now] + " " + transition(formats), site: diff.site, at: diff.at}
		p.note(difference{change: c, presumed: two[bool]{true, true}})
	}
	p.addIfReal(diff)
}

func ruleOf(keyword string) *Rule {
	switch {
	case keyword == "type":
		return typeChanged
	case keyword == "contentEncoding":
		return formatChanged
	case keyword == "pattern":
		return patternChanged
	case keyword == "multipleOf", strings.HasPrefix(keyword, "min"), strings.HasPrefix(keyword, "max"):
		return boundChanged
	}
	return constraintChanged
}

func (p *branchPair) compareContent() {
	contents := each(p.branches, (*schema.Branch).Content)
	described := each(contents, func(s *schema.Schema) bool { return s != nil && !p.set.Empty(s.Formula.Not()) })
	if described[was] && described[now] {
		p.link(p.pairOf(contents), p.entangled(), p.set.Content)
		return
	}
	if contents[was] == nil && contents[now] == nil {
		return
	}
	// Well-formed JSON that breaks the schema tells more than text that is not JSON.
	goals := []formula.Formula{p.set.Content(formula.True), formula.True}
	switch {
	case described[was] || contents[now] == nil:
		c := change{rule: payloadUndescribed, detail: "payload no longer described", loses: described[was], gone: contents[was].Node}
		p.addIfReal(difference{change: c, goals: goal(now, p.outside(contents[was], goals)...)})
	case described[now] || contents[was] == nil:
		c := change{rule: payloadDescribed, detail: "payload now described"}
		p.addIfReal(difference{change: c, goals: goal(was, p.outside(contents[now], goals)...)})
	}
}

func (p *branchPair) outside(content *schema.Schema, goals []formula.Formula) []formula.Formula {
	for i, f := range goals {
		goals[i] = p.set.All(f, p.set.Content(content.Formula).Not())
	}
	return goals
}

func (p *branchPair) compareItems() {
	tail := max(p.branches[was].PrefixLen(), p.branches[now].PrefixLen())
	// Behind a position that allows nothing, no item can be reached.
	gated := p.entangled()
	for i := 0; i <= tail; i++ {
		to := i + 1
		if i == tail {
			to = formula.Unbounded
		}
		items := each(p.branches, func(b *schema.Branch) *schema.Schema { return b.Item(i) })
		p.link(p.pairOf(items), gated, func(f formula.Formula) formula.Formula { return p.set.Every(i, to, f.Not()).Not() })
		gated = gated || i < tail && slices.ContainsFunc(items[:], func(s *schema.Schema) bool { return p.set.Empty(s.Formula) })
	}
}
