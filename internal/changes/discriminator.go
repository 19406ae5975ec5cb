package changes

import (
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
	replaced := properties[was] != properties[now] && (inherited || both[was] != nil && both[now] != nil)
	if replaced {
		p.undecidedMapping("discriminator " + transition(properties))
	} else if both[was] != nil && both[now] != nil && !inherited {
		p.compareStrayTags(both)
	}
	p.compareSubtypes(!replaced)
	if both[was] != nil && both[now] != nil && !slices.Equal(both[was].Unread, both[now].Unread) {
		p.undecidedMapping("mapping to what is no component " + transition(two[string]{list(both[was].Unread), list(both[now].Unread)}))
	}
}

func (p *schemaPair) undecidedMapping(detail string) {
	p.note(difference{change: change{rule: discriminatorChanged, detail: detail}, presumed: two[bool]{true, true}})
}

// compareSubtypes follows discriminators to the schemas that no branch stands
// for, such as those that extend a parent. With extras it also reports the tags
// that only one side has.
func (p *schemaPair) compareSubtypes(extras bool) {
	left := each(p.schemas, (*schema.Schema).Subtypes)
	label := func(t schema.Subtype) string {
		if t.Untagged {
			return "default variant of " + t.Property
		}
		return "variant " + t.Property + "=" + strconv.Quote(t.Tag)
	}
	for _, both := range pairUp(&left, label) {
		if both[was].Applied && both[now].Applied || slices.ContainsFunc(both[:], func(t schema.Subtype) bool { return !t.Inherited && p.refusesTag(t) }) {
			continue
		}
		if to := p.pairOf(two[*schema.Schema]{both[was].Schema, both[now].Schema}); to != nil {
			p.edges = append(p.edges, &edge{from: p.pair, to: to, detached: true})
		}
	}
	for _, s := range sides {
		for _, t := range left[s] {
			if !extras || !t.Inherited && !t.Untagged && (t.Applied || p.refusesTag(t) || p.listsTags(t)) {
				continue
			}
			c := change{rule: variantAdded, detail: label(t) + " added"}
			if s == was {
				c = change{rule: variantRemoved, detail: label(t) + " removed", loses: true, gone: t.Schema.Node}
			}
			p.note(difference{change: c, presumed: only(s, true), additive: true})
		}
	}
}

// refusesTag reports whether a subtype allows no object with its own tag.
func (p *schemaPair) refusesTag(t schema.Subtype) bool {
	holds := p.set.Property(t.Property, p.set.Values(jsontree.NewString(t.Tag)))
	return !t.Untagged && p.set.Empty(t.Schema.Formula, p.set.Kinds(formula.Object), p.set.Required(t.Property), holds)
}

// listsTags reports whether a subtype says itself which tags it has, so that
// its branches show them coming and going.
func (p *schemaPair) listsTags(t schema.Subtype) bool {
	return !slices.ContainsFunc(p.reader.Branches(t.Schema).List, func(b *schema.Branch) bool {
		return p.reader.Literals(b.Property(t.Property)) == nil
	})
}

// compareStrayTags reports a mapping that changed against what its schemas say.
func (p *schemaPair) compareStrayTags(both two[*schema.Discriminator]) {
	var stray two[[]string]
	for _, s := range sides {
		for tag, target := range both[s].Tags {
			if tag != target.Name && p.refusesTag(schema.Subtype{Discriminator: both[s], Tag: tag, Schema: target}) {
				stray[s] = append(stray[s], strconv.Quote(tag))
			}
		}
		slices.Sort(stray[s])
	}
	if !slices.Equal(stray[was], stray[now]) {
		p.undecidedMapping("mapping of values that the schemas refuse " + transition(each(stray, list)))
	}
}

// answerPlainly asks again, as a validator would, the questions that have not
// yet been found to break. A tag that a schema around its union refuses leaves
// a branch without values, and that must not hide a change in it.
func (d *differ) answerPlainly() error {
	if !d.sources[was].Tagged() && !d.sources[now].Tagged() {
		return nil
	}
	plain := newDiffer(d.docs, func(r *schema.Reader, s side) *schema.Source { return d.sources[s].In(r) })
	for _, q := range d.questions {
		if q.use.direction == 0 || q.worst == Breaking || q.schemas[was].Formula == q.schemas[now].Formula {
			continue
		}
		for s, read := range q.schemas {
			view := read.View
			view.Plain = true
			q.schemas[s] = plain.sources[s].Read(read.Node, view)
		}
		plain.questions = append(plain.questions, q)
	}
	if err := plain.reader.Close(); err != nil {
		return err
	}
	for _, q := range plain.questions {
		plain.answer(q, func(c change) {
			// Only its tag makes a new branch a variant, which is strict.
			if c.wire.rank() > q.worst.rank() && (q.worst != Strict || c.rule != branchAdded) {
				d.record(q.use, c)
			}
		})
	}
	return nil
}
