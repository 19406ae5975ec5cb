package changes

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/changes/schema"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/document/openapi"
)

// This file reports a change to what a lenient load could not read.

// slips maps the digest of each to the node that holds it.
type slips = map[string]*contract.Node

func (d *differ) hasSlips() bool { return d.sources[was].HasSlips() || d.sources[now].HasSlips() }

// changedSlip describes the first slip that only one side has.
func changedSlip(all two[slips]) (c change, changed bool) {
	for _, s := range sides {
		for _, digest := range slices.Sorted(maps.Keys(all[s])) {
			if all[s.other()][digest] == nil {
				c.at[s] = all[s][digest]
				break
			}
		}
	}
	c.rule, c.site = invalidChanged, cmp.Or(c.at[now], c.at[was])
	c.detail, c.edited = "what is not valid OpenAPI here changed", c.at[now].Get(openapi.UnreadKey)
	if keys := keysOf(get(c.at, openapi.UnreadKey)); keys != nil {
		c.detail += ": " + list(keys)
	}
	return c, c.site != nil
}

func (p *schemaPair) compareSlips() {
	if !p.hasSlips() {
		return
	}
	if c, changed := changedSlip(each(p.schemas, p.reader.Slips)); changed {
		p.note(difference{change: c, presumed: two[bool]{true, true}})
	}
}

func (d *differ) compareSlips(u use, ops two[*api.Operation]) {
	if !d.hasSlips() {
		return
	}
	if c, changed := changedSlip(each(ops, slipsOf)); changed {
		c.wire, c.undecided = Breaking, true
		d.record(u, c)
	}
}

// slipsOf leaves out schemas, which are compared by themselves, and examples.
func slipsOf(op *api.Operation) slips {
	found, seen := slips{}, map[*contract.Node]bool{}
	var visit func(holder *contract.Node, key string, n *contract.Node)
	visit = func(holder *contract.Node, key string, n *contract.Node) {
		switch {
		case key == openapi.UnreadKey:
			found[schema.Slip(n)] = holder
		case n == nil, seen[n], key == "schema", strings.HasSuffix(key, "Schema"), key == "examples", key == "links":
		default:
			seen[n] = true
			visit(nil, "", n.Ref())
			for item := range n.Items() {
				visit(n, "", item)
			}
			for key, member := range n.Members() {
				visit(n, key, member)
			}
		}
	}
	visit(nil, "", op.Node)
	for key, member := range op.PathItem() {
		visit(op.Node, key, member)
	}
	return found
}
