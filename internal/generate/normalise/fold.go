package normalise

import (
	"regexp"
	"slices"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

var suffixedName = regexp.MustCompile(`^(.+)_\d+$`)

// foldDuplicates starts from the guess that every suffixed component folds and
// withdraws those that differ, until none does. So copies that refer to each
// other fold together, and one that differs keeps its referrers apart too.
func foldDuplicates(root *jsontree.Value) error {
	bodies := bodiesOf(root)
	originals := map[string]string{}
	for name := range bodies {
		if match := suffixedName.FindStringSubmatch(name); match != nil && bodies[match[1]] != nil {
			originals[name] = match[1]
		}
	}
	for {
		folds := flatten(originals)
		folded := func(name string) string {
			body := sorted(bodies[name])
			rewriteReferences(body, folds)
			return string(body.Append(nil))
		}
		before := len(originals)
		for name, original := range originals {
			if folded(name) != folded(original) {
				delete(originals, name)
			}
		}
		if len(originals) == before {
			schemas := schemasOf(root)
			schemas.Members = slices.DeleteFunc(schemas.Members, func(m jsontree.Member) bool { return folds[m.Key] != "" })
			rewriteReferences(root, folds)
			return nil
		}
	}
}

// flatten follows A_1_2 to A_1 to A. It ends because each name is shorter.
func flatten(originals map[string]string) map[string]string {
	folds := map[string]string{}
	for name, original := range originals {
		for originals[original] != "" {
			original = originals[original]
		}
		folds[name] = original
	}
	return folds
}
