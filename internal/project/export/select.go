package export

import (
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/document/openapi"
)

// keepOperations removes all other operations, and the paths that are left with none.
func keepOperations(root *jsontree.Value, kept []*api.Operation) {
	shapes := map[string]bool{}
	for _, op := range kept {
		// A final * may have become a parameter by now.
		shapes[op.Shape()], shapes[openapi.Shape(op.String())] = true, true
		if head, wild := strings.CutSuffix(op.Shape(), api.Tail); wild {
			shapes[head+"{}"] = true
		}
	}
	paths := root.Object("paths")
	paths.Members = slices.DeleteFunc(paths.Members, func(path jsontree.Member) bool {
		item := path.Value
		item.Members = slices.DeleteFunc(item.Members, func(m jsontree.Member) bool {
			return openapi.IsMethod(m.Key) && !shapes[strings.ToUpper(m.Key)+" "+openapi.Shape(path.Key)]
		})
		return !slices.ContainsFunc(item.Members, func(m jsontree.Member) bool { return openapi.IsMethod(m.Key) })
	})
}

const componentPrefix = "#/components/"

// keepReached removes the components and tags that the rest of the document does
// not lead to. Security schemes go by name, and stay.
func keepReached(root *jsontree.Value) {
	components := root.Get("components")
	byRef := map[string]*jsontree.Value{}
	for _, section := range sections(components) {
		for _, m := range section.Value.Members {
			byRef[section.Key+"/"+jsontree.Escape(m.Key)] = m.Value
		}
	}
	reached, tags := map[*jsontree.Value]bool{}, map[string]bool{}
	var pending []*jsontree.Value
	for _, m := range root.Members {
		if m.Value != components {
			pending = append(pending, m.Value)
		}
	}
	for len(pending) > 0 {
		next := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		// Any such string counts, since a discriminator's mapping refers too.
		next.Walk(func(v *jsontree.Value) {
			rest, refers := strings.CutPrefix(v.Text, componentPrefix)
			if !refers {
				return
			}
			tokens := strings.SplitN(rest, "/", 3)
			if to := byRef[strings.Join(tokens[:min(2, len(tokens))], "/")]; to != nil && !reached[to] {
				reached[to], pending = true, append(pending, to)
			}
		})
	}
	for _, section := range sections(components) {
		section.Value.Members = slices.DeleteFunc(section.Value.Members, func(m jsontree.Member) bool { return !reached[m.Value] })
	}
	for _, path := range root.Object("paths").Members {
		for _, operation := range path.Value.Members {
			if list := operation.Value.Get("tags"); list != nil {
				list.Walk(func(tag *jsontree.Value) { tags[tag.Text] = true })
			}
		}
	}
	if declared := root.Get("tags"); declared != nil {
		declared.Items = slices.DeleteFunc(declared.Items, func(tag *jsontree.Value) bool { return tag.Get("name") == nil || !tags[tag.Get("name").Text] })
	}
}

// sections returns the kinds of component that references lead to.
func sections(components *jsontree.Value) []jsontree.Member {
	if components == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(components.Members), func(m jsontree.Member) bool {
		return m.Key == "securitySchemes" || strings.HasPrefix(m.Key, "x-")
	})
}
