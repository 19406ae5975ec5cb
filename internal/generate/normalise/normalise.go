// Package normalise turns the document that upstream's API definition projects
// to into the bytes that upstream's generator would write.
//
// A step is one named rewrite. Post-processing belongs to a release, so a
// recipe lists its steps. A component is anonymous when the projection made
// its name up from a counter, and a duplicate when it is <Name>_<digits> and
// equal to <Name>.
package normalise

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// The names of the steps.
const (
	NameAnonymous           = "name-anonymous"
	NameAnonymousAndEncoded = "name-anonymous-and-encoded"
	FoldDuplicates          = "fold-duplicates"
	SortComponents          = "sort-components"
	// Format chooses upstream's layout; without it the output is compact.
	Format = "format"
)

var rewrites = map[string]func(root *jsontree.Value) error{
	NameAnonymous:           func(root *jsontree.Value) error { return nameAnonymous(root, false) },
	NameAnonymousAndEncoded: func(root *jsontree.Value) error { return nameAnonymous(root, true) },
	FoldDuplicates:          foldDuplicates,
	SortComponents:          sortComponents,
	Format:                  func(*jsontree.Value) error { return nil },
}

// NewestKnown is the last release whose steps were compared with upstream's output.
const NewestKnown = "2.3.0"

// StepsFor returns the steps that upstream's generator took at a release.
func StepsFor(version string) []string {
	// A prerelease counts as the release that it leads to.
	if semver.Compare(semver.MajorMinor("v"+version), "v2.3") >= 0 {
		return []string{NameAnonymousAndEncoded, FoldDuplicates, SortComponents, Format}
	}
	return []string{NameAnonymous, SortComponents, Format}
}

// Run applies the steps to root, in place and in order, and returns its text.
func Run(root *jsontree.Value, steps []string) ([]byte, error) {
	for _, step := range steps {
		rewrite, known := rewrites[step]
		if !known {
			return nil, fmt.Errorf("unknown step %q", step)
		}
		if err := rewrite(root); err != nil {
			return nil, fmt.Errorf("step %s: %w", step, err)
		}
	}
	if slices.Contains(steps, Format) {
		return format(root), nil
	}
	return root.Append(nil), nil
}

const refPrefix = "#/components/schemas/"

func schemasOf(root *jsontree.Value) *jsontree.Value {
	if schemas := root.At("/components/schemas"); schemas.Is(jsontree.Object) {
		return schemas
	}
	return &jsontree.Value{Kind: jsontree.Object}
}

func bodiesOf(root *jsontree.Value) map[string]*jsontree.Value {
	bodies := map[string]*jsontree.Value{}
	for _, m := range schemasOf(root).Members {
		bodies[m.Key] = m.Value
	}
	return bodies
}

// referent returns the component that v refers to, if it is such a reference.
func referent(v *jsontree.Value) (name string, ok bool) {
	if ref := v.Get("$ref"); ref.Is(jsontree.String) {
		return strings.CutPrefix(ref.Text, refPrefix)
	}
	return "", false
}

func rewriteReferences(root *jsontree.Value, names map[string]string) {
	root.Walk(func(v *jsontree.Value) {
		if old, ok := referent(v); ok && names[old] != "" {
			v.Get("$ref").Text = refPrefix + names[old]
		}
	})
}

func byKey(a, b jsontree.Member) int { return strings.Compare(a.Key, b.Key) }

func sortComponents(root *jsontree.Value) error {
	slices.SortFunc(schemasOf(root).Members, byKey)
	return nil
}

// sorted returns a copy whose members are in order at every depth.
func sorted(v *jsontree.Value) *jsontree.Value {
	v = v.Clone()
	v.Walk(func(v *jsontree.Value) { slices.SortFunc(v.Members, byKey) })
	return v
}
