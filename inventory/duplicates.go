package inventory

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/document/treediff"
)

// A Duplicate is a component <Base>_<N>, which upstream's generator emits when
// it meets one name twice.
type Duplicate struct {
	Name string `json:"name"`
	Base string `json:"base"`
	// Folds is set when it equals its base, so that one type serves for both.
	// The order of keys, of enum and of required does not count.
	Folds bool `json:"folds"`
	// Identical is set when only the order of keys differs. From 2.3.0 on,
	// upstream folds those itself.
	Identical   bool         `json:"identical"`
	Differences []Difference `json:"differences,omitempty"`
}

// A Difference is one place where a duplicate is unlike its base.
type Difference struct {
	// Pointer is in the duplicate, or in the base if the duplicate lacks the place.
	Pointer string `json:"pointer"`
	// Base and Duplicate are the start of each side's JSON, and empty where a
	// side has nothing.
	Base      string `json:"base"`
	Duplicate string `json:"duplicate"`
}

var suffixed = regexp.MustCompile(`^(.+)_[1-9][0-9]*$`)

// Duplicates returns the duplicates that operations reach, sorted. A reference
// to a duplicate equals one to its base for as long as that duplicate folds.
func Duplicates(doc *contract.Document) []Duplicate {
	schemas := doc.At("/components/schemas")
	bases := map[*contract.Node]*contract.Node{}
	for name, schema := range schemas.Members() {
		if m := suffixed.FindStringSubmatch(name); m != nil && !suffixed.MatchString(m[1]) && schemas.Get(m[1]) != nil {
			bases[schema] = schemas.Get(m[1])
		}
	}
	unlike, unidentical := unfolded(bases, "enum", "required"), unfolded(bases)
	all := []Duplicate{}
	for _, schema := range api.Of(doc).Components() {
		if bases[schema] == nil {
			continue
		}
		d := Duplicate{Name: schema.Key(), Base: bases[schema].Key(), Folds: unlike[schema] == nil, Identical: unidentical[schema] == nil}
		for _, found := range unlike[schema] {
			d.Differences = append(d.Differences, Difference{found.Pointer(), treediff.Excerpt(found.Old), treediff.Excerpt(found.New)})
		}
		all = append(all, d)
	}
	slices.SortFunc(all, func(a, b Duplicate) int { return cmp.Compare(a.Name, b.Name) })
	return all
}

// unfolded returns how each duplicate that does not fold differs from its base.
// It starts from all folding, so that duplicates in a cycle fold together.
func unfolded(bases map[*contract.Node]*contract.Node, sets ...string) map[*contract.Node][]treediff.Difference {
	unlike := map[*contract.Node][]treediff.Difference{}
	folded := func(n *contract.Node) *contract.Node {
		if bases[n] == nil || unlike[n] != nil {
			return n
		}
		return bases[n]
	}
	alike := func(a, b *contract.Node) bool { return folded(a) == folded(b) }
	// Each round but the last finds one more that does not fold.
	for known := -1; known < len(unlike); {
		known = len(unlike)
		for duplicate, base := range bases {
			if found := treediff.Compare(base, duplicate, alike, sets...); found != nil {
				unlike[duplicate] = found
			}
		}
	}
	return unlike
}
