package correction

import (
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// rewrites are the edits of an operation that no patch can say, since they depend on what is there.
var rewrites = map[string]func(*editor, *api.Operation){
	"stream-payload": streamPayload,
	"wildcard":       nameWildcard,
	"no-null":        dropNullParameters,
}

// uniqueTags is the one rewrite of the document as a whole.
const uniqueTags = "unique-tags"

// streamPayload makes a stream's schema that of one frame's data, which is what clients yield.
func streamPayload(e *editor, op *api.Operation) {
	media := op.Success(api.IsEventStream)
	if media == nil {
		return
	}
	node, schema := e.operation(op), jsontree.NewObject()
	if payload := op.Events().Payload; payload == nil {
		describe(node, "The source of this document has no schema for the events. A snapshot made by `ocsnap init --npm VERSION` has one.")
	} else if found := e.root.At(payload.Pointer()); found != nil {
		schema = found.Clone()
	}
	if within, ok := strings.CutPrefix(media.Pointer(), op.Node.Pointer()); ok && node.At(within).Is(jsontree.Object) {
		node.At(within).Set("schema", schema)
	}
}

// wildcardName is that of the parameter which takes the place of a final *.
const wildcardName = "path"

func nameWildcard(e *editor, op *api.Operation) {
	head, wild := strings.CutSuffix(op.Path, api.Tail)
	if !wild {
		return
	}
	paths, named := e.member("paths"), head+"{"+wildcardName+"}"
	e.setParameter(e.operation(op), jsontree.NewObject().
		With("name", jsontree.NewString(wildcardName)).With("in", jsontree.NewString("path")).
		With("description", jsontree.NewString("The rest of the path. Its slashes may be sent as they are, or as %2F.")).
		With("schema", jsontree.NewObject().With("type", jsontree.NewString("string"))).
		With("required", jsontree.NewTrue()).With(api.WildcardKey, jsontree.NewTrue()))
	if i := slices.IndexFunc(paths.Members, func(m jsontree.Member) bool { return m.Key == op.Path }); i >= 0 && paths.Get(named) == nil {
		paths.Members[i].Key = named
		for other, place := range e.places {
			if method, ok := strings.CutPrefix(place, "/paths/"+jsontree.Escape(op.Path)+"/"); ok {
				e.places[other] = "/paths/" + jsontree.Escape(named) + "/" + method
			}
		}
	}
}

// dropNullParameters takes null out of what a query or a header can hold, since there it can only be sent as a word.
func dropNullParameters(e *editor, op *api.Operation) {
	for _, p := range itemsOf(e.operation(op).Get("parameters")) {
		dropNull(e.own(p).Get("schema"))
	}
}

func dropNull(schema *jsontree.Value) {
	if union := schema.Get("anyOf"); len(itemsOf(union)) > 1 {
		union.Items = slices.DeleteFunc(union.Items, func(branch *jsontree.Value) bool { return textOf(branch.Get("type")) == "null" })
		if len(union.Items) == 1 && union.Items[0].Is(jsontree.Object) {
			schema.Delete("anyOf")
			beside := schema.Members
			schema.Members = union.Items[0].Members
			for _, m := range beside {
				schema.Set(m.Key, m.Value)
			}
		}
	}
	for _, property := range membersOf(schema.Get("properties")) {
		dropNull(property.Value)
	}
}

// mergeTags keeps the first tag of each name, with the descriptions of all.
func mergeTags(tags *jsontree.Value) {
	if tags == nil {
		return
	}
	first := map[string]*jsontree.Value{}
	tags.Items = slices.DeleteFunc(tags.Items, func(tag *jsontree.Value) bool {
		name := textOf(tag.Get("name"))
		if first[name] == nil {
			first[name] = tag
			return false
		}
		describe(first[name], textOf(tag.Get("description")))
		return true
	})
}
