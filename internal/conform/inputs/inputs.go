// Package inputs lists what a client can vary in a request, and reads the values
// that a request gives those.
//
// An input is a parameter, a field of a JSON body, or a body of another type. A
// field within another is named by its path, as in model.variant and files[].name.
package inputs

import (
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/traffic"
)

const (
	maxDepth = 3
	// maxFields keeps a body that is a whole configuration from outweighing the API: a
	// level of nesting that would pass it is left out. The most on 2.x is 30.
	maxFields = 100
	// wholeBody names a body that is not JSON.
	wholeBody = "body"
)

// records holds the fields that a client passes on as it got them.
var records = map[string][]string{"POST /api/experimental/session/import": {"info", "messages"}}

// Input is one input of an operation.
type Input struct {
	In   traffic.Part
	Name string
	// keys lead to a field, through any lists on the way.
	keys []string
}

// Within reports whether the input has that name, or is a field within the one that has.
func (in Input) Within(name string) bool {
	return in.Name == name || strings.HasPrefix(in.Name, name+".") || strings.HasPrefix(in.Name, name+"[]")
}

// Of returns an operation's inputs: those of its path, its other parameters, then its body's.
func Of(op *api.Operation) []Input {
	var all []Input
	for _, slot := range op.Slots() {
		all = append(all, Input{In: traffic.InPath, Name: slot})
	}
	for _, p := range op.Parameters() {
		if in := traffic.Part(p.Get("in").Text()); in == traffic.InQuery || in == traffic.InHeader {
			all = append(all, Input{In: in, Name: p.Get("name").Text()})
		}
	}
	content := op.RequestBody().Get("content")
	if media := api.Media(content, "application/json"); media != nil {
		return append(all, fieldsOf(media.Get("schema"), records[op.String()])...)
	}
	if content.Len() > 0 {
		all = append(all, Input{In: traffic.InBody, Name: wholeBody})
	}
	return all
}

// A field has a schema from each arm of a union that declares it.
type field struct {
	Input
	schemas []*contract.Node
}

func fieldsOf(body *contract.Node, whole []string) (all []Input) {
	level := []*field{{schemas: []*contract.Node{body}}}
	for depth := range maxDepth {
		var next []*field
		for _, f := range level {
			if !slices.Contains(whole, f.Name) {
				next = append(next, f.members()...)
			}
		}
		if depth > 0 && len(all)+len(next) > maxFields {
			break
		}
		for _, f := range next {
			all = append(all, f.Input)
		}
		level = next
	}
	slices.SortFunc(all, func(a, b Input) int { return slices.Compare(a.keys, b.keys) })
	return all
}

// members finds none in a free-form value, whose schema names no property.
func (f *field) members() (found []*field) {
	byKey, seen := map[string]*field{}, map[*contract.Node]bool{}
	var visit func(schema *contract.Node, path string)
	visit = func(schema *contract.Node, path string) {
		for _, arm := range api.Arms(schema) {
			if seen[arm] {
				continue
			}
			seen[arm] = true
			for key, property := range arm.Get("properties").Members() {
				if byKey[key] == nil {
					name := strings.TrimPrefix(path+"."+key, ".")
					byKey[key] = &field{Input: Input{In: traffic.InBody, Name: name, keys: append(slices.Clone(f.keys), key)}}
					found = append(found, byKey[key])
				}
				byKey[key].schemas = append(byKey[key].schemas, property)
			}
			for part := range arm.Get("allOf").Items() {
				visit(part, path)
			}
			for item := range arm.Get("prefixItems").Items() {
				visit(item, path+"[]")
			}
			visit(arm.Get("items"), path+"[]")
		}
	}
	for _, schema := range f.schemas {
		visit(schema, f.Name)
	}
	return found
}

// Values returns a text for each of an operation's inputs, which differs between two
// requests where the input does. It is empty where the request leaves the input out.
func Values(all []Input, req *traffic.Request) []string {
	var body *jsontree.Value
	if api.IsJSON(req.MediaType) {
		body, _ = jsontree.Parse(req.Body) // what is not JSON has no fields
	}
	values := make([]string, len(all))
	for i, in := range all {
		var texts []string
		switch {
		case in.In == traffic.InPath:
			if slot := slices.Index(req.Operation.Slots(), in.Name); slot < len(req.Values) {
				texts = req.Values[slot : slot+1]
			}
		case in.In == traffic.InQuery:
			texts = queried(req, in.Name)
		case in.In == traffic.InHeader:
			texts = req.Header.Values(in.Name)
		case in.keys == nil:
			texts = []string{string(req.Body)}
		default:
			texts = valuesAt(body, in.keys)
		}
		if len(texts) > 0 {
			values[i] = "=" + strings.Join(texts, "\x00")
		}
	}
	return values
}

// queried takes the members of an object too, which are sent as name[member].
func queried(req *traffic.Request, name string) (texts []string) {
	for key, values := range req.Query {
		if key == name || strings.HasPrefix(key, name+"[") {
			texts = append(texts, key+"="+strings.Join(values, "\x00"))
		}
	}
	slices.Sort(texts)
	return texts
}

func valuesAt(v *jsontree.Value, keys []string) (texts []string) {
	switch {
	case v == nil:
		return nil
	case len(keys) == 0:
		return []string{string(v.Append(nil))}
	}
	for _, item := range v.Items {
		texts = append(texts, valuesAt(item, keys)...)
	}
	return append(texts, valuesAt(v.Get(keys[0]), keys[1:])...)
}
