package changes

import (
	"maps"
	"slices"
	"strconv"

	"github.com/ocsnap/ocsnap/internal/changes/formula"
	"github.com/ocsnap/ocsnap/internal/changes/schema"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// compareDiscriminators covers what the branches do not. In a union, the
// mapping has already become each branch's tag.
func (p *schemaPair) compareDiscriminators() {
	both := each(p.schemas, (*schema.Schema).Discriminator)
	properties := each(both, func(d *schema.Discriminator) string {
		if d == nil {
			return ""
		}
		return strconv.Quote(d.Property)
	})
	inherited := slices.ContainsFunc(both[:], func(d *schema.Discriminator) bool { return d != nil && d.Inherited })
	switch {
	case both[was] == nil && both[now] == nil:
	case properties[was] == properties[now] && inherited:
		p.compareSubtypes(both)
	case properties[was] == properties[now]:
		p.compareStrayTags(both)
	case inherited || both[was] != nil && both[now] != nil:
		c := change{rule: discriminatorChanged, detail: "discriminator " + transition(properties)}
		p.note(difference{change: c, presumed: two[bool]{true, true}})
	}
}

// compareSubtypes follows a discriminator to the schemas that extend its own.
func (p *schemaPair) compareSubtypes(both two[*schema.Discriminator]) {
	for _, tag := range distinct(slices.Sorted(maps.Keys(both[was].Tags)), slices.Sorted(maps.Keys(both[now].Tags))) {
		subtypes := each(both, func(d *schema.Discriminator) *schema.Schema { return d.Tags[tag] })
		label := "variant " + both[now].Property + "=" + strconv.Quote(tag)
		switch {
		case subtypes[was] == nil:
			p.note(difference{change: change{rule: variantAdded, detail: label + " added"}, presumed: only(now, true), additive: true})
		case subtypes[now] == nil:
			c := change{rule: variantRemoved, detail: label + " removed", loses: true, gone: subtypes[was].Node}
			p.note(difference{change: c, presumed: only(was, true), additive: true})
		default:
			if to := p.pairOf(subtypes); to != nil {
				p.edges = append(p.edges, &edge{from: p.pair, to: to, detached: true})
			}
		}
	}
}

// compareStrayTags reports a mapping that changed against what its schemas say.
func (p *schemaPair) compareStrayTags(both two[*schema.Discriminator]) {
	var stray two[[]string]
	for _, s := range sides {
		for tag, target := range both[s].Tags {
			holds := p.set.Property(both[s].Property, p.set.Values(jsontree.NewString(tag)))
			if tag != target.Name && p.set.Empty(target.Formula, p.set.Kinds(formula.Object), p.set.Required(both[s].Property), holds) {
				stray[s] = append(stray[s], strconv.Quote(tag))
			}
		}
		slices.Sort(stray[s])
	}
	if !slices.Equal(stray[was], stray[now]) {
		c := change{rule: discriminatorChanged, detail: "mapping of values that the schemas refuse " + transition(each(stray, list))}
		p.note(difference{change: c, presumed: two[bool]{true, true}})
	}
}
