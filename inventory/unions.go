package inventory

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
)

// A Union is a tagged union: objects told apart by one required property.
type Union struct {
	// Schema is a component's name, or the JSON Pointer of an inline union.
	Schema        string `json:"schema"`
	Discriminator string `json:"discriminator"`
	// Arms has nested unions flattened.
	Arms []Arm `json:"arms"`
	// Hoistable names the properties that every arm declares in the same shape.
	Hoistable []string `json:"hoistable"`
}

// An Arm is one object of a tagged union. One with neither Tags nor Prefix is
// a defect.
type Arm struct {
	Schema string   `json:"schema"`
	Tags   []string `json:"tags,omitempty"`
	// Prefix is set for a prefix-tagged arm.
	Prefix string `json:"prefix,omitempty"`
}

// Unions returns the tagged unions that operations reach, sorted.
func Unions(doc *contract.Document) []Union {
	unions := []Union{}
	for _, u := range api.Of(doc).Unions() {
		union := Union{Schema: nameOf(doc, u.Schema), Discriminator: u.Discriminator, Hoistable: hoistable(u.Arms, u.Discriminator)}
		for _, arm := range u.Arms {
			tags, prefix := api.TagOf(arm, u.Discriminator)
			union.Arms = append(union.Arms, Arm{Schema: nameOf(doc, arm), Tags: tags, Prefix: prefix})
		}
		unions = append(unions, union)
	}
	slices.SortFunc(unions, func(a, b Union) int { return cmp.Compare(a.Schema, b.Schema) })
	return unions
}

// checkUnion reports what keeps a reader from choosing an arm by its tag alone.
func checkUnion(doc *contract.Document, u api.Union, report func(kind, format string, args ...any)) {
	var tags, prefixes []string
	byTag := map[string][]*contract.Node{}
	for _, arm := range u.Arms {
		own, prefix := api.TagOf(arm, u.Discriminator)
		for _, tag := range own {
			if byTag[tag] = append(byTag[tag], arm); len(byTag[tag]) == 1 {
				tags = append(tags, tag)
			}
		}
		direct := slices.ContainsFunc(api.Branches(u.Schema), func(b *contract.Node) bool { return b.Ref() == arm })
		switch {
		case own == nil && prefix == "":
			report("union-untagged-arm", "its arm %s has no literal or prefix in a required %q", nameOf(doc, arm), u.Discriminator)
		case prefix != "" && (!direct || !isComponent(doc, arm)):
			report("union-prefix-arm", "its prefix-tagged arm %s is not a direct component branch", nameOf(doc, arm))
		}
		if prefix != "" {
			prefixes = append(prefixes, prefix)
		}
	}
	if len(prefixes) > 1 {
		report("union-prefix-arm", "it has %d prefix-tagged arms (%s), and may have one", len(prefixes), strings.Join(prefixes, ", "))
	}
	for _, tag := range tags {
		if i := slices.IndexFunc(prefixes, func(p string) bool { return strings.HasPrefix(tag, p) }); i >= 0 {
			report("union-prefix-arm", "its tag %q starts with the prefix %q", tag, prefixes[i])
		}
		if !separable(byTag[tag]) {
			report("union-repeated-tag", "%d of its arms have the tag %q, and no second tag tells them apart", len(byTag[tag]), tag)
		}
	}
}

// separable reports whether arms that share a tag differ in another one.
func separable(arms []*contract.Node) bool {
	if len(arms) == 1 {
		return true
	}
	second, seen := api.Discriminator(arms), map[string]bool{}
	for _, arm := range arms {
		tags, _ := api.TagOf(arm, second)
		if tags == nil || slices.ContainsFunc(tags, func(tag string) bool { return seen[tag] }) {
			return false
		}
		for _, tag := range tags {
			seen[tag] = true
		}
	}
	return true
}
