package changes

import (
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/changes/formula"
	"github.com/ocsnap/ocsnap/internal/changes/schema"
)

// components is the schema components of one side.
type components struct {
	names     []string
	nodes     map[string]*contract.Node
	schemas   map[string]*schema.Schema
	byFormula map[formula.Formula][]string
}

// readComponents also asks about those that no message uses, since an SDK has
// types for them all the same. A selection has only those that it uses.
func (d *differ) readComponents() (all two[*components]) {
	unused := map[string]bool{}
	for _, name := range keysOf(each(d.docs, func(doc *contract.Document) *contract.Node { return doc.At("/components/schemas") })) {
		unused[name] = !d.sources[was].Reached(name) && !d.sources[now].Reached(name)
	}
	for _, s := range sides {
		all[s] = &components{nodes: map[string]*contract.Node{}, schemas: map[string]*schema.Schema{}}
		for name, n := range d.docs[s].At("/components/schemas").Members() {
			if unused[name] && !d.selected.All() {
				continue
			}
			all[s].names = append(all[s].names, name)
			all[s].nodes[name], all[s].schemas[name] = n, d.sources[s].Read(n, schema.View{})
		}
	}
	for _, name := range all[was].names {
		if unused[name] && all[now].schemas[name] != nil {
			d.questions = append(d.questions, question{
				schemas: each(all, func(c *components) *schema.Schema { return c.schemas[name] }),
				around:  each(all, func(c *components) *contract.Node { return c.nodes[name] }),
			})
		}
	}
	return all
}

// compareComponents reports the names that an SDK gains and loses. No name is
// sent, so none of this is a wire change.
func (d *differ) compareComponents(all two[*components]) {
	old, new := all[was], all[now]
	new.byFormula = map[formula.Formula][]string{}
	for _, name := range new.names {
		f := new.schemas[name].Formula
		new.byFormula[f] = append(new.byFormula[f], name)
	}
	taken := map[string]bool{}
	lost := map[*contract.Node]string{}
	for _, name := range old.names {
		rule, successor := d.fate(name, all, taken)
		at := nodes{old.nodes[name], new.nodes[successor]}
		switch rule {
		case componentRemoved:
			lost[old.nodes[name]] = name
		case componentRenamed:
			taken[successor] = true
			d.record(use{}, change{rule: rule, subject: name, detail: "renamed to " + successor, at: at, site: at[was], loses: true})
		case componentMerged:
			d.record(use{}, change{rule: rule, subject: name, detail: "merged into " + successor, at: at, site: at[was], loses: true})
		}
	}
	d.attribute(lost)
	for _, name := range old.names {
		if n := old.nodes[name]; lost[n] != "" {
			d.record(use{}, change{rule: componentRemoved, subject: name, detail: "component removed", at: only(was, n), loses: true})
		}
	}
	for _, name := range new.names {
		if old.nodes[name] == nil && !taken[name] {
			d.record(use{}, change{rule: componentAdded, subject: name, detail: "component added", at: only(now, new.nodes[name])})
		}
	}
}

// stem drops the number by which generators tell the copies of a name apart.
func stem(name string) string { return strings.TrimRight(name, "_0123456789") }

// fate says what became of an old component; the rule is nil if it stayed.
func (d *differ) fate(name string, all two[*components], taken map[string]bool) (*Rule, string) {
	old, new := all[was], all[now]
	meaning := old.schemas[name].Formula
	twins := new.byFormula[meaning]
	if kept := new.schemas[name]; kept != nil {
		// Two components may have swapped names.
		i := slices.IndexFunc(twins, func(twin string) bool { return old.schemas[twin] != nil && old.schemas[twin].Formula == kept.Formula })
		if kept.Formula == meaning || i < 0 {
			return nil, ""
		}
		return componentRenamed, twins[i]
	}
	related := slices.DeleteFunc(slices.Clone(twins), func(twin string) bool { return stem(twin) != stem(name) })
	// Many components are just a string, so equality alone says little of those.
	if d.set.Possible(meaning) != formula.Object && len(twins) > 1 {
		twins = nil
	}
	for _, successor := range slices.Concat(related, []string{d.successors[name]}, twins) {
		switch {
		case new.nodes[successor] == nil:
		case old.nodes[successor] == nil && !taken[successor]:
			return componentRenamed, successor
		case new.schemas[successor].Formula == meaning || stem(successor) == stem(name):
			return componentMerged, successor
		}
	}
	return componentRemoved, ""
}

// attribute lists each lost component beneath the first change that took away a
// reference to it, and takes it out of lost.
func (d *differ) attribute(lost map[*contract.Node]string) {
	seen := map[*contract.Node]bool{}
	var visit func(c *cause, n *contract.Node)
	visit = func(c *cause, n *contract.Node) {
		if n == nil || seen[n] || d.sources[was].Component(n) != "" && lost[n] == "" {
			return
		}
		seen[n] = true
		if name := lost[n]; name != "" {
			c.components, c.loses = append(c.components, name), true
			delete(lost, n)
		}
		visit(c, n.Ref())
		for _, member := range n.Members() {
			visit(c, member)
		}
		for item := range n.Items() {
			visit(c, item)
		}
	}
	for _, c := range d.order {
		if len(lost) > 0 {
			visit(c, c.gone)
		}
	}
}
