package changes

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/ocsnap/ocsnap/contract"
)

// A change is one thing that changed, as one use sees it.
type change struct {
	rule *Rule
	// subject says where; if empty, it is made from the place. detail says what,
	// in words that are the same wherever the same change is made.
	subject, detail string
	// pattern, if set, stands for detail in a group whose details differ.
	pattern string
	// hint is always shown, and caveat only if the change is not safe.
	hint, caveat string
	at           nodes
	// site is the node that was edited. With rule and detail it is the root cause.
	site *contract.Node
	// edited is the keyword or member of the new document, where at is not exact.
	edited *contract.Node

	wire      Class
	undecided bool
	// loses is set if an SDK loses a name. gone is what the old document had
	// here, and accounts for the components that were lost with it.
	loses bool
	gone  *contract.Node

	// hit and writer lead to a witness, for a change of schema.
	hit    *hit
	writer side
}

type causeKey struct {
	rule   *Rule
	detail string
	site   *contract.Node
}

// A cause is a change in its gravest use, with all its uses.
type cause struct {
	change
	operations map[string]Class
	directions direction
	components []string
}

// record notes a change under its root cause.
func (d *differ) record(u use, c change) {
	if c.site == nil {
		c.site = cmp.Or(c.at[now], c.at[was])
	}
	c.wire = cmp.Or(c.wire, Safe)
	key := causeKey{c.rule, c.detail, c.site}
	root := d.causes[key]
	if root == nil {
		root = &cause{change: c, operations: map[string]Class{}}
		d.causes[key], d.order = root, append(d.order, root)
	}
	loses := root.loses || c.loses
	if c.wire.rank() > root.wire.rank() {
		root.change, root.directions = c, 0
	}
	if c.wire == root.wire {
		root.directions |= u.direction
		if root.undecided && !c.undecided {
			root.change = c
		}
	}
	root.loses = loses
	if u.operation != "" && c.wire.rank() > root.operations[u.operation].rank() {
		root.operations[u.operation] = c.wire
	}
}

type groupKey struct {
	rule             *Rule
	detail, hint     string
	wire             Class
	loses, undecided bool
}

// findings groups the causes and puts the gravest first.
func (d *differ) findings() []Finding {
	groups := map[groupKey][]*cause{}
	var keys []groupKey
	for _, c := range d.order {
		key := groupKey{c.rule, cmp.Or(c.pattern, c.detail), c.hint, c.wire, c.loses, c.undecided}
		if c.rule.all != "" {
			key.detail = ""
		}
		if groups[key] == nil {
			keys = append(keys, key)
		}
		groups[key] = append(groups[key], c)
	}
	findings := []Finding{}
	for _, key := range keys {
		causes := groups[key]
		if len(causes) >= key.rule.groupAt || len(causes) > 1 && sameMember(causes) {
			findings = append(findings, d.finding(causes))
			continue
		}
		for i := range causes {
			findings = append(findings, d.finding(causes[i:i+1]))
		}
	}
	slices.SortFunc(findings, func(a, b Finding) int {
		return cmp.Or(a.Level().rank()-b.Level().rank(), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message), cmp.Compare(a.ID, b.ID))
	})
	return findings
}

func sameMember(causes []*cause) bool {
	name := causes[0].site.Key()
	return name != "schema" && name != "items" && !slices.ContainsFunc(causes, func(c *cause) bool { return c.site.Key() != name })
}

// maxProofs bounds the places of a group at which a witness is tried.
const maxProofs = 5

// finding makes one finding of a cause, or of a group of them.
func (d *differ) finding(causes []*cause) Finding {
	places := make(map[*cause]Place, len(causes))
	for _, c := range causes {
		places[c] = d.place(c)
	}
	slices.SortStableFunc(causes, func(a, b *cause) int {
		return cmp.Or(cmp.Compare(places[a].Pointer, places[b].Pointer), cmp.Compare(places[a].Message, places[b].Message))
	})
	first := causes[0]
	f := Finding{Rule: first.rule.ID, Wire: first.wire, Source: classOf(first.loses), Undecided: first.undecided, Hint: first.hint}
	if f.Hint == "" && f.Wire != Safe {
		f.Hint = first.caveat
	}
	f.Place, f.Edited = places[first], first.editedNode().Pointer()
	digest := sha256.New()
	var directions direction
	classes := map[string]Class{}
	for _, c := range causes {
		fmt.Fprintf(digest, "%s %q %q %q %q\n", c.wire, c.site.Pointer(), places[c].OldPointer, places[c].NewPointer, c.detail)
		directions |= c.directions
		f.Components = append(f.Components, c.components...)
		f.Places = append(f.Places, places[c])
		for operation, class := range c.operations {
			if class.rank() > classes[operation].rank() {
				classes[operation] = class
			}
		}
	}
	f.ID, f.Direction = fmt.Sprintf("%s-%x", f.Rule, digest.Sum(nil)[:4]), directions.String()
	f.Operations, f.AlsoIn = divide(classes, f.Wire)
	slices.Sort(f.Components)
	switch {
	case len(causes) == 1:
		f.Places = nil
	case first.rule.all != "":
		f.Message = fmt.Sprintf("%d %s", len(causes), first.rule.all)
	default:
		f.Message = fmt.Sprintf("%d places: %s", len(causes), cmp.Or(first.pattern, first.detail))
	}
	if first.hit != nil && f.Wire != Safe {
		addWitness(&f, causes[:min(len(causes), maxProofs)])
	}
	return f
}

func addWitness(f *Finding, causes []*cause) {
	for _, c := range causes {
		if c.hit == nil {
			continue // a slip outside a schema, in a group with one inside
		}
		var confirmed *proof
		if confirmed, f.NoWitness = c.hit.pair.prove(c.hit, c.writer); confirmed != nil {
			witness := inWrittenOrder(confirmed.value, confirmed.at[c.writer])
			f.Witness, f.AllowedBy, f.Edited = witness.Append(nil), c.writer.String(), c.editedNode().Pointer()
			if confirmed.way != nil {
				f.Serialised = new(confirmed.way.Write(witness))
			}
			f.point(confirmed.at)
			return
		}
	}
}

func (c *change) editedNode() *contract.Node {
	edited := c.edited
	for _, keyword := range c.rule.keywords {
		edited = cmp.Or(edited, c.at[now].Get(keyword))
	}
	return cmp.Or(edited, c.at[now])
}

// itemOf returns the item of a list that has a text, or nil.
func itemOf(list *contract.Node, text string) *contract.Node {
	for item := range list.Items() {
		if item.Text() == text {
			return item
		}
	}
	return nil
}

func (d *differ) place(c *cause) Place {
	subject := c.subject
	if subject == "" {
		subject = d.subject(c.at)
	}
	p := Place{Message: subject + ": " + c.detail}
	p.point(c.at)
	p.Operations, _ = divide(c.operations, c.wire)
	return p
}

// subject names a place. A component that stands where the other side has
// something else was not itself changed, so it is not the subject alone.
func (d *differ) subject(at nodes) string {
	old, new := d.sources[was].Component(at[was]), d.sources[now].Component(at[now])
	switch {
	case at[now] == nil, at[was] != nil && old == "" && new != "":
		return describe(d.docs[was], at[was].Pointer())
	case old != "" && new != "" && stem(old) != stem(new):
		return new + " (in place of " + old + ")"
	}
	return describe(d.docs[now], at[now].Pointer())
}

func (p *Place) point(at nodes) {
	p.OldPointer, p.NewPointer = at[was].Pointer(), at[now].Pointer()
	p.Pointer = cmp.Or(p.NewPointer, p.OldPointer)
}

// divide sorts the operations that have a class from those that do not.
func divide(classes map[string]Class, class Class) (with, others []string) {
	with = []string{}
	for _, operation := range slices.Sorted(maps.Keys(classes)) {
		if classes[operation] == class {
			with = append(with, operation)
		} else {
			others = append(others, operation)
		}
	}
	return with, others
}
