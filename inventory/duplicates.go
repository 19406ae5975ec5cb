package inventory

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/reach"
	"github.com/ocsnap/ocsnap/internal/treediff"
)

// A Duplicate is a component <Base>_<N>, which upstream's generator emits when
// it meets one name twice.
type Duplicate struct {
	Name string `json:"name"`
	Base string `json:"base"`
	// Folds is set when it equals its base, so that one type serves for both.
	Folds       bool         `json:"folds"`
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
	unlike := map[*contract.Node]bool{}
	folded := func(n *contract.Node) *contract.Node {
		if bases[n] == nil || unlike[n] {
			return n
		}
		return bases[n]
	}
	differences := func(duplicate *contract.Node) []treediff.Difference {
		return treediff.Compare(bases[duplicate], duplicate, func(a, b *contract.Node) bool { return folded(a) == folded(b) })
	}
	// Each round but the last finds one more that does not fold.
	for stable := false; !stable; {
		stable = true
		for duplicate := range bases {
			if !unlike[duplicate] && len(differences(duplicate)) > 0 {
				unlike[duplicate], stable = true, false
			}
		}
	}
	all := []Duplicate{}
	for _, schema := range reach.Components(doc) {
		if bases[schema] == nil {
			continue
		}
		d := Duplicate{Name: schema.Key(), Base: bases[schema].Key(), Folds: !unlike[schema]}
		for _, found := range differences(schema) {
			d.Differences = append(d.Differences, Difference{found.Pointer(), treediff.Excerpt(found.Old), treediff.Excerpt(found.New)})
		}
		all = append(all, d)
	}
	slices.SortFunc(all, func(a, b Duplicate) int { return cmp.Compare(a.Name, b.Name) })
	return all
}
