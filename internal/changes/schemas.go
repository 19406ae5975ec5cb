package changes

import (
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/changes/formula"
	"github.com/ocsnap/ocsnap/internal/changes/schema"
)

// A schemaPair explains how two schemas differ, one JSON type at a time.
type schemaPair struct {
	*pair
	schemas two[*schema.Schema]
	flat    two[*schema.Branches]
}

func (p *schemaPair) compare() {
	p.flat = each(p.schemas, p.reader.Branches)
	p.compareSlips()
	p.compareAnnotations()
	if p.compareWithAnything() {
		p.compareSubtypes(false)
		return
	}
	kinds := two[formula.Kinds]{p.kindsOf(was), p.kindsOf(now)}
	p.compareKinds(kinds)
	for kind := range (kinds[was] & kinds[now] &^ formula.Null).Each {
		p.compareKind(kind)
	}
	p.compareDiscriminators()
	p.compareRest()
}

// compareWithAnything says in one difference what would otherwise take one for
// each type and property.
func (p *schemaPair) compareWithAnything() bool {
	free := each(p.schemas, p.allowsAnything)
	if free[was] == free[now] {
		return false
	}
	c := change{rule: schemaImposed, detail: "could be anything, now has a schema"}
	if free[now] {
		c = change{rule: schemaDropped, detail: "may now be anything", loses: p.hasNames(was), gone: p.nodes[was]}
	}
	anyValue := []formula.Formula{formula.True}
	p.addIfReal(difference{change: c, goals: two[[]formula.Formula]{anyValue, anyValue}, inferred: true})
	return true
}

// allowsAnything does not ask about null, which says little.
func (d *differ) allowsAnything(s *schema.Schema) bool {
	const all = formula.AnyKind &^ formula.Null
	if d.set.Possible(s.Formula)&all != all {
		return false
	}
	sent := d.set.Kinds(all)
	if s.View.Way != nil {
		sent = s.View.Way.Sent(d.set)
	}
	return d.set.Empty(s.Formula.Not(), sent)
}

// hasNames reports whether a side has members that an SDK would name.
func (p *schemaPair) hasNames(s side) bool { return slices.ContainsFunc(p.flat[s].List, hasNames) }

func hasNames(b *schema.Branch) bool {
	return len(b.Names()) > 0 || b.Listed() && b.Kinds()&(formula.String|formula.Number) != 0
}

// kindsOf returns the kinds of which a side has a value.
func (p *schemaPair) kindsOf(s side) (kinds formula.Kinds) {
	for _, b := range p.flat[s].List {
		for kind := range (b.Kinds() &^ kinds).Each {
			if !p.set.Empty(b.Formula, p.set.Kinds(kind)) {
				kinds |= kind
			}
		}
	}
	return kinds
}

func (p *schemaPair) compareKinds(kinds two[formula.Kinds]) {
	if kinds[was] == kinds[now] {
		return
	}
	diff := difference{change: change{rule: typeChanged, gone: p.nodes[was]}, inferred: true}
	for _, s := range sides {
		extra := kinds[s] &^ kinds[s.other()]
		diff.goals[s] = []formula.Formula{p.set.Kinds(extra)}
	}
	lost := kinds[was] &^ kinds[now]
	diff.loses = slices.ContainsFunc(p.flat[was].List, func(b *schema.Branch) bool {
		return b.Kinds()&^lost&^formula.Null == 0 && hasNames(b) && !p.set.Empty(b.Formula)
	})
	switch {
	case kinds[now] == kinds[was]|formula.Null:
		diff.detail = "may now be null"
	case kinds[was] == kinds[now]|formula.Null:
		diff.detail = "may no longer be null"
	default:
		diff.detail = "was " + p.spellKinds(was, kinds[was]) + ", now " + p.spellKinds(now, kinds[now])
	}
	if p.way != nil {
		p.add(diff) // the same bytes, but a reader of the report should know
	} else {
		p.addIfReal(diff)
	}
}

var kindNames = map[formula.Kinds]string{
	formula.String: "string", formula.Number: "number", formula.Bool: "boolean",
	formula.Object: "object", formula.Array: "array", formula.Null: "null",
}

func (p *schemaPair) spellKinds(s side, kinds formula.Kinds) string {
	var names []string
	for kind := range kinds.Each {
		if kind == formula.Number && p.set.Empty(p.allows[s], p.set.MultipleOf("1").Not()) {
			names = append(names, "integer")
		} else {
			names = append(names, kindNames[kind])
		}
	}
	if len(names) == 0 {
		return "never allowed"
	}
	return strings.Join(names, " or ")
}

func (p *schemaPair) compareKind(kind formula.Kinds) {
	var open, listed two[[]*schema.Branch]
	for _, s := range sides {
		for _, b := range p.flat[s].List {
			switch {
			case b.Kinds()&kind == 0:
			case kind == formula.Bool || b.Listed() && kind&(formula.Object|formula.Array) == 0:
				listed[s] = append(listed[s], b)
			default:
				open[s] = append(open[s], b)
			}
		}
	}
	p.compareLiterals(kind, listed, open)
	p.compareFormats(kind, open)
	(&union{schemaPair: p, kind: kind, all: open, listed: listed}).compare()
}

// compareRest accounts for the values on which a schema and its branches
// disagree, so that no limit of the explanation hides a difference.
func (p *schemaPair) compareRest() {
	if p.flat[was].Exact && p.flat[now].Exact {
		return
	}
	var explained two[formula.Formula]
	for _, s := range sides {
		var branches []formula.Formula
		for _, b := range p.flat[s].List {
			branches = append(branches, b.Formula)
		}
		explained[s] = p.set.Any(branches...)
	}
	diff := difference{change: change{rule: constraintChanged, detail: "its subschemas combine to allow other values"}, inferred: true}
	if p.nodes[was].Get("oneOf") != nil || p.nodes[now].Get("oneOf") != nil {
		diff.hint = "oneOf refuses a value that two of its branches allow"
	}
	for _, s := range sides {
		diff.goals[s] = []formula.Formula{explained[s.other()], explained[s].Not()}
	}
	p.addIfReal(diff)
}

func (p *schemaPair) compareAnnotations() {
	defaults := each(p.schemas, func(s *schema.Schema) string { return schema.JSON(s.Annotation("default")) })
	if defaults[was] != defaults[now] {
		p.note(difference{change: change{rule: defaultChanged, detail: "default " + transition(defaults)}})
	}
	marks := each(p.schemas, func(s *schema.Schema) *contract.Node { return s.Annotation("deprecated") })
	if detail := deprecation(marks); detail != "" {
		p.note(difference{change: change{rule: deprecationChanged, detail: detail}})
	}
}

func deprecation(marks nodes) string {
	switch {
	case marks[was].IsTrue() == marks[now].IsTrue():
		return ""
	case marks[now].IsTrue():
		return "is now deprecated"
	}
	return "is no longer deprecated"
}

// widerFormat maps a format to the one that includes it.
var widerFormat = map[string]string{"uri": "uri-reference", "iri": "iri-reference", "email": "idn-email", "hostname": "idn-hostname"}

// compareFormats presumes that two formats have nothing in common, and that
// none at all includes each.
func (p *schemaPair) compareFormats(kind formula.Kinds, open two[[]*schema.Branch]) {
	if kind&(formula.String|formula.Number) == 0 || len(open[was]) == 0 || len(open[now]) == 0 {
		return
	}
	var formats two[[]string]
	diff := difference{change: change{rule: formatChanged}}
	for _, s := range sides {
		for _, b := range open[s] {
			formats[s] = append(formats[s], b.Format())
		}
		formats[s] = slices.Compact(slices.Sorted(slices.Values(formats[s])))
		if len(open[s]) == 1 {
			diff.at[s] = open[s][0].Head.Node
		}
	}
	for _, s := range sides {
		diff.presumed[s] = slices.ContainsFunc(formats[s], func(format string) bool {
			return !slices.ContainsFunc(formats[s.other()], func(other string) bool {
				return other == "" || other == format || other == widerFormat[format]
			})
		})
	}
	if diff.presumed[was] || diff.presumed[now] {
		diff.site = diff.at[now]
		diff.detail = "format " + transition(each(formats, func(all []string) string { return strings.Join(all, " or ") }))
		p.note(diff)
	}
}
