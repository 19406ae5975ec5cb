package schema

import (
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
)

// This file hides the properties that go one way only: readOnly and writeOnly.

// hiddenNames returns the properties that a view hides from a schema. One part
// of an allOf may mark a property that another requires.
func (src *Source) hiddenNames(key readKey) []string {
	if key.view.Hide == "" {
		return nil
	}
	names := slices.Clone(src.marked(key.node, key.view))
	if key.hidden != "" {
		names = append(names, strings.Split(key.hidden, "\x00")...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (src *Source) marked(n *contract.Node, view View) []string {
	key := readKey{node: n, view: view}
	names, known := src.hiddenIn[key]
	if known {
		return names
	}
	src.hiddenIn[key] = nil // ends a loop
	for name, property := range n.Get("properties").Members() {
		if isMarked(property, view.Hide, 4) {
			names = append(names, name)
		}
	}
	for _, parent := range parents(n) {
		names = append(names, src.marked(parent, view)...)
	}
	slices.Sort(names)
	src.hiddenIn[key] = slices.Compact(names)
	return src.hiddenIn[key]
}

func isMarked(n *contract.Node, mark string, depth int) bool {
	return n.Get(mark).IsTrue() ||
		depth > 0 && slices.ContainsFunc(parents(n), func(p *contract.Node) bool { return isMarked(p, mark, depth-1) })
}

// parents returns the schemas that n extends.
func parents(n *contract.Node) []*contract.Node {
	all := slices.Collect(n.Get("allOf").Items())
	if n.Ref() != nil {
		all = append(all, n.Ref())
	}
	return all
}
