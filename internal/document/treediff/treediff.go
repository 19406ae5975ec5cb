// Package treediff is the one structural comparison. It lists where two JSON
// values differ as text, whatever the difference means. Key order does not count.
package treediff

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/ocsnap/ocsnap/contract"
)

// A Difference is two nodes that are unlike. One of them may be absent.
type Difference struct {
	Old, New *contract.Node
}

// Pointer is the place of New, or of Old if New is absent.
func (d Difference) Pointer() string {
	if d.New == nil {
		return d.Old.Pointer()
	}
	return d.New.Pointer()
}

func (d Difference) String() string {
	switch {
	case d.Old == nil:
		return fmt.Sprintf("%s: added %s", d.Pointer(), Excerpt(d.New))
	case d.New == nil:
		return fmt.Sprintf("%s: removed %s", d.Pointer(), Excerpt(d.Old))
	}
	return fmt.Sprintf("%s: %s became %s", d.Pointer(), Excerpt(d.Old), Excerpt(d.New))
}

// Excerpt returns the start of a node's JSON, or "" for an absent node.
func Excerpt(n *contract.Node) string {
	const length = 160
	data, err := n.MarshalJSON()
	if n == nil || err != nil {
		return ""
	}
	if runes := []rune(string(data)); len(runes) > length {
		return string(runes[:length]) + "…"
	}
	return string(data)
}

// Compare returns the differences between old and new. Where both hold a
// reference, alike says whether the two targets count as the same. Lists under
// the keys named in sets may be in any order.
func Compare(old, new *contract.Node, alike func(old, new *contract.Node) bool, sets ...string) []Difference {
	c := comparer{alike: alike, sets: sets}
	c.compare(old, new)
	return c.found
}

// Deep is Compare that goes on into the targets of references, each pair once.
func Deep(old, new *contract.Node) []Difference {
	seen := map[Difference]bool{}
	var c comparer
	c.alike = func(old, new *contract.Node) bool {
		if pair := (Difference{old, new}); !seen[pair] {
			seen[pair] = true
			c.compare(old, new)
		}
		return true
	}
	c.compare(old, new)
	return c.found
}

// AsWritten compares two JSON texts with no allowance but for key order: 1 is
// not 1.0, and lists of different lengths differ as a whole. Stored receipts
// hold its results in their order: old's members, then those that only new has.
func AsWritten(old, new []byte) ([]Difference, error) {
	before, errOld := contract.ParseValue(old)
	after, errNew := contract.ParseValue(new)
	if err := cmp.Or(errOld, errNew); err != nil {
		return nil, err
	}
	c := comparer{asWritten: true}
	c.compare(before, after)
	return c.found, nil
}

type comparer struct {
	asWritten bool
	alike     func(old, new *contract.Node) bool
	sets      []string
	found     []Difference
}

func (c *comparer) compare(old, new *contract.Node) {
	switch {
	case old.Kind() != new.Kind(), (old.Ref() == nil) != (new.Ref() == nil),
		c.asWritten && (old.Text() != new.Text() || old.Kind() == contract.Array && old.Len() != new.Len()):
		c.found = append(c.found, Difference{old, new})
	case old.Kind() == contract.Object:
		c.members(old, new)
	case old.Kind() == contract.Array && slices.Contains(c.sets, old.Key()):
		if !slices.Equal(setOf(old), setOf(new)) {
			c.found = append(c.found, Difference{old, new})
		}
	case old.Kind() == contract.Array:
		c.items(slices.Collect(old.Items()), slices.Collect(new.Items()))
	case old.Text() != new.Text() && !sameText(old, new):
		c.found = append(c.found, Difference{old, new})
	}
}

func (c *comparer) members(old, new *contract.Node) {
	for key, member := range old.Members() {
		if key != "$ref" || old.Ref() == nil {
			c.compare(member, new.Get(key))
		} else if !c.alike(old.Ref(), new.Ref()) {
			c.found = append(c.found, Difference{member, new.Get(key)})
		}
	}
	for key, member := range new.Members() {
		if old.Get(key) == nil {
			c.found = append(c.found, Difference{New: member})
		}
	}
}

// items pairs lists of one length by place. Of others it first pairs the
// equal items at the end, so that one insertion is one difference.
func (c *comparer) items(old, new []*contract.Node) {
	for len(old) != len(new) && len(old) > 0 && len(new) > 0 && sameText(old[len(old)-1], new[len(new)-1]) {
		c.compare(old[len(old)-1], new[len(new)-1])
		old, new = old[:len(old)-1], new[:len(new)-1]
	}
	length := max(len(old), len(new))
	old = append(old, make([]*contract.Node, length-len(old))...)
	new = append(new, make([]*contract.Node, length-len(new))...)
	for i := range length {
		c.compare(old[i], new[i])
	}
}

func setOf(list *contract.Node) []string {
	var items []string
	for item := range list.Items() {
		text, err := item.Canonical()
		if err != nil {
			text, _ = item.MarshalJSON()
		}
		items = append(items, string(text))
	}
	slices.Sort(items)
	return slices.Compact(items)
}

func sameText(old, new *contract.Node) bool {
	a, errA := old.Canonical()
	b, errB := new.Canonical()
	return errA == nil && errB == nil && bytes.Equal(a, b)
}
