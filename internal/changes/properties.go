package changes

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ocsnap/ocsnap/internal/changes/formula"
	"github.com/ocsnap/ocsnap/internal/changes/schema"
)

func (p *branchPair) compareProperties() {
	old, new := p.branches[was], p.branches[now]
	names := distinct(old.Names(), new.Names(), old.Required(), new.Required())
	var extra two[[]string]
	for _, name := range names {
		declared := each(p.branches, func(b *schema.Branch) bool { return p.declares(b, name) })
		switch {
		case declared[was] == declared[now]:
			p.compareProperty(name)
		case declared[was]:
			extra[was] = append(extra[was], name)
		default:
			extra[now] = append(extra[now], name)
		}
	}
	twins := p.renames(extra)
	for _, s := range sides {
		for _, name := range extra[s] {
			diff := p.extraProperty(s, name)
			if twin, ok := twins[name]; ok {
				diff.hint = "probably renamed " + two[string]{"to ", "from "}[s] + strconv.Quote(twin)
			}
			p.add(diff)
		}
	}
	p.compareUndeclared(names)
}

// declares passes over a property that is declared only to forbid it.
func (p *branchPair) declares(b *schema.Branch, name string) bool {
	return b.Declares(name) != nil && b.Property(name).Formula != formula.False
}

func (p *branchPair) compareProperty(name string) {
	values := each(p.branches, func(b *schema.Branch) *schema.Schema { return b.Property(name) })
	p.link(p.pairOf(values), p.entangled(), func(f formula.Formula) formula.Formula { return p.holding(name, f) })
	requires := nodes{p.branches[was].Requires(name), p.branches[now].Requires(name)}
	absent := p.set.Required(name).Not()
	switch {
	case requires[was] == nil && requires[now] != nil:
		c := change{rule: propertyRequired, detail: "property " + strconv.Quote(name) + " is now required", at: p.beside(requires), site: requires[now]}
		c.edited = itemOf(requires[now].Get("required"), name)
		p.addIfReal(difference{change: c, goals: goal(was, absent)})
	case requires[was] != nil && requires[now] == nil:
		c := change{rule: propertyOptional, detail: "property " + strconv.Quote(name) + " is now optional", at: p.beside(requires), site: requires[was]}
		c.edited = cmp.Or(c.at[now], p.nodes[now]).Get("required")
		p.addIfReal(difference{change: c, goals: goal(now, absent)})
	}
}

// holding describes the objects whose member of that name is a value of f.
func (p *branchPair) holding(name string, f formula.Formula) formula.Formula {
	return p.set.Property(name, f.Not()).Not()
}

// extraProperty describes a property that only one side declares.
func (p *branchPair) extraProperty(s side, name string) difference {
	own, other := p.branches[s], p.branches[s.other()]
	diff := difference{change: change{rule: two[*Rule]{propertyRemoved, propertyAdded}[s]}}
	diff.site = own.Declares(name)
	diff.at = p.beside(only(s, diff.site))
	for _, writer := range sides {
		reader := p.branches[writer.other()]
		if reader.Requires(name) != nil {
			diff.goals[writer] = []formula.Formula{p.set.Required(name).Not()}
		}
		diff.goals[writer] = append(diff.goals[writer], p.holding(name, p.refusedMember(name, writer)))
	}
	if diff.edited = own.Declares(name).Get("properties").Get(name); s == was {
		diff.edited = cmp.Or(diff.at[now], p.nodes[now]).Get("properties")
	}
	presence := "optional"
	if own.Requires(name) != nil {
		presence = "required"
	}
	diff.detail = presence + " property " + strconv.Quote(name) + two[string]{" removed", " added"}[s]
	closed := p.set.Empty(other.Property(name).Formula)
	switch {
	case other.Hides(name):
		diff.detail = presence + " property " + strconv.Quote(name) + two[string]{" is now ", " is no longer "}[s] + own.Head.View.Hide
		if own.Head.View.Hide == "" {
			diff.detail += other.Head.View.Hide
		}
	case s == was:
		diff.loses, diff.gone = true, own.Property(name).Node
	}
	if !closed && presence == "optional" {
		diff.caveat = "the object is open, so the " + s.other().String() + " document allows other values under that name"
	}
	diff.additive = s == now && closed
	diff.unnamed = s == now && presence == "optional" && other.Requires(name) == nil && !other.Mentions(name) && p.allowsAnything(other.Property(name))
	return diff
}

// refusedMember describes the values of a member that the other side does not accept.
func (p *branchPair) refusedMember(name string, writer side) formula.Formula {
	values := each(p.branches, func(b *schema.Branch) *schema.Schema { return b.Property(name) })
	if p.wayOf(values) == nil {
		return values[writer.other()].Formula.Not()
	}
	if inner := p.pairOf(values); inner != nil {
		return inner.beyond(writer, formula.True)
	}
	return formula.False
}

// renames joins, both ways, two extra properties that alone have their schema.
func (p *branchPair) renames(extra two[[]string]) map[string]string {
	alike := map[formula.Formula]two[[]string]{}
	for _, s := range sides {
		for _, name := range extra[s] {
			values := p.branches[s].Property(name).Formula
			names := alike[values]
			names[s] = append(names[s], name)
			alike[values] = names
		}
	}
	twins := map[string]string{}
	for _, names := range alike {
		if len(names[was]) == 1 && len(names[now]) == 1 {
			twins[names[was][0]], twins[names[now][0]] = names[now][0], names[was][0]
		}
	}
	return twins
}

// maxNameClasses bounds the combinations of patterns that are told apart.
const maxNameClasses = 64

// compareUndeclared compares what applies to the names that neither side
// mentions, for each combination of patterns that such a name can match.
func (p *branchPair) compareUndeclared(mentioned []string) {
	type class struct {
		names   formula.Formula
		matched []string
	}
	classes := []class{{names: p.set.All(p.set.Kinds(formula.String), p.set.Strings(mentioned...).Not())}}
	for _, pattern := range distinct(p.branches[was].Patterns(), p.branches[now].Patterns()) {
		var finer []class
		for _, c := range classes {
			finer = append(finer,
				class{p.set.All(c.names, p.set.Pattern(pattern).Not()), c.matched},
				class{p.set.All(c.names, p.set.Pattern(pattern)), append(slices.Clone(c.matched), pattern)})
		}
		classes = slices.DeleteFunc(finer, func(c class) bool { return p.set.Empty(c.names) })
		if len(classes) > maxNameClasses {
			p.addAsWhole("allows other objects under its many patternProperties", formula.True)
			return
		}
	}
	for _, c := range classes {
		p.compareClass(c.names, c.matched)
	}
}

func (p *branchPair) compareClass(names formula.Formula, matched []string) {
	values := each(p.branches, func(b *schema.Branch) *schema.Schema { return b.Undeclared(matched) })
	holding := func(f formula.Formula) formula.Formula { return p.set.Members(names, f.Not()).Not() }
	closed := each(values, func(s *schema.Schema) bool { return s.Formula == formula.False })
	if closed[was] == closed[now] {
		p.link(p.pairOf(values), p.entangled(), holding)
		return
	}
	what := "undeclared properties"
	if len(matched) > 0 {
		what = "more properties that match " + list(matched)
	}
	diff := difference{change: change{rule: otherPropertiesMoved, detail: "now allows " + what}, additive: true}
	diff.goals = goal(now, holding(formula.True))
	if closed[now] {
		diff.detail, diff.goals = "no longer allows "+strings.TrimPrefix(what, "more "), goal(was, holding(formula.True))
		diff.gone = values[was].Node
	}
	p.addIfReal(diff)
}
