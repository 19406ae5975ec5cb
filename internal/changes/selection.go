package changes

import (
	"path"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/document/openapi"
)

// A Selection is the operations that have one of the paths and one of the tags,
// in either document. An empty list leaves out none.
type Selection struct {
	// Paths select what is below them too. A * stands for any text in a segment.
	Paths []string
	Tags  []string
}

// All reports whether nothing is left out.
func (s Selection) All() bool { return len(s.Paths)+len(s.Tags) == 0 }

func (s Selection) has(op *api.Operation) bool {
	return (len(s.Paths) == 0 || slices.ContainsFunc(s.Paths, func(pattern string) bool { return within(op.Path, pattern) })) &&
		(len(s.Tags) == 0 || slices.ContainsFunc(s.Tags, func(tag string) bool { return itemOf(op.Node.Get("tags"), tag) != nil }))
}

func (s Selection) hasEither(ops two[*api.Operation]) bool { return slices.ContainsFunc(ops[:], s.has) }

// literally keeps path.Match from reading any mark but *.
var literally = strings.NewReplacer(`\`, `\\`, "[", `\[`, "?", `\?`)

func within(template, pattern string) bool {
	pattern = literally.Replace(strings.TrimSuffix(openapi.Shape(pattern), "/"))
	segments := strings.Split(openapi.Shape(template), "/")
	matched, _ := path.Match(pattern, strings.Join(segments[:min(len(segments), 1+strings.Count(pattern, "/"))], "/"))
	return matched
}

// check keeps a mistyped filter from passing for no change.
func (s Selection) check(docs two[*contract.Document]) error {
	if s.All() {
		return nil
	}
	all := api.OperationsOf(slices.Concat(docs[was].Operations(), docs[now].Operations(), docs[was].Webhooks(), docs[now].Webhooks())...)
	for _, pattern := range s.Paths {
		if !slices.ContainsFunc(all, Selection{Paths: []string{pattern}}.has) {
			return badinput.Errorf("neither document has an operation at or below the path %q", pattern)
		}
	}
	for _, tag := range s.Tags {
		if !slices.ContainsFunc(all, Selection{Tags: []string{tag}}.has) {
			return badinput.Errorf("neither document has an operation with the tag %q", tag)
		}
	}
	if !slices.ContainsFunc(all, s.has) {
		return badinput.Errorf("no operation has both one of the paths and one of the tags")
	}
	return nil
}

// keep drops what is not selected from pairs of operations, and from those left over.
func (s Selection) keep(pairs []two[*api.Operation], left *two[[]*api.Operation]) []two[*api.Operation] {
	for _, side := range sides {
		left[side] = slices.DeleteFunc(left[side], func(op *api.Operation) bool { return !s.has(op) })
	}
	return slices.DeleteFunc(pairs, func(ops two[*api.Operation]) bool { return !s.hasEither(ops) })
}
