package client

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/traffic"
	"github.com/ocsnap/ocsnap/internal/userfile"
)

// maxFaults bounds what one request is charged with.
const maxFaults = 200

// checkKeys finds the keys that no schema declares. The server drops them in
// silence, so it does not matter whether the object is written as closed.
func (j *judgement) checkKeys(value *contract.Node, pointer string, schemas ...*contract.Node) {
	j.shape.add(pointer, fmt.Sprint(value.Kind()), literal(value.Text(), schemas...))
	switch value.Kind() {
	case contract.Array:
		var items []*contract.Node
		for _, form := range formsOf(schemas...) {
			for _, part := range form {
				items = slices.AppendSeq(append(items, part.Get("items")), part.Get("prefixItems").Items())
			}
		}
		for item := range value.Items() {
			j.checkKeys(item, pointer+"/*", items...)
		}
	case contract.Object:
		forms := slices.DeleteFunc(objectForms(schemas...), func(f form) bool { return f.taggedOtherwise(value) })
		for key, member := range value.Members() {
			j.checkMember(forms, pointer, key, member)
		}
	}
}

func (j *judgement) checkMember(forms forms, parent, key string, member *contract.Node) {
	token := traffic.Abridge(jsontree.Escape(key), maxName)
	if key != "" && strings.Trim(key, "0123456789") == "" {
		token = "*" // as the checker has it
	}
	at := traffic.Finding{Side: traffic.ClientSide, Operation: j.Operation.String(), In: traffic.InBody, Pointer: parent + "/" + token}
	if !forms.allow(key) {
		j.stray, at.Rule, at.Problem = true, traffic.RuleUndeclared, "is not a key that the document declares"
		j.shape.add(at.Pointer)
		if len(j.faults) < maxFaults {
			j.faults = slices.DeleteFunc(j.faults, func(f fault) bool { return f.In == at.In && f.Pointer == at.Pointer })
			j.faults = append(j.faults, fault{at, func() string { return userfile.DidYouMean(traffic.Abridge(key, maxName), forms.keys()) }})
		}
		return
	}
	var declared, rest []*contract.Node
	for _, form := range forms {
		for _, part := range form {
			if property := part.Get("properties").Get(key); property != nil {
				declared = append(declared, property)
			}
			rest = append(rest, part.Get("additionalProperties"))
			for _, patterned := range part.Get("patternProperties").Members() {
				rest = append(rest, patterned)
			}
		}
	}
	if declared == nil {
		j.checkKeys(member, parent+"/*", rest...)
		return
	}
	if declared[0].Get("deprecated").IsTrue() && len(j.faults) < maxFaults {
		at.Rule, at.Problem = ruleDeprecated, "is deprecated"
		j.faults = append(j.faults, fault{Finding: at})
	}
	j.checkKeys(member, at.Pointer, declared...)
}

// A form is one thing that a value may be: the schemas that then all apply.
type (
	form  []*contract.Node
	forms []form
)

// maxParts ends schemas that contain themselves.
const maxParts = 64

func formsOf(schemas ...*contract.Node) (all forms) {
	for _, schema := range schemas {
		for _, arm := range api.Arms(schema) {
			parts := form{arm}
			if whole := schema.Resolve(); whole != arm {
				parts = append(parts, whole) // what stands beside a union holds for each arm
			}
			for i := 0; i < len(parts) && len(parts) < maxParts; i++ {
				for part := range parts[i].Get("allOf").Items() {
					parts = append(parts, api.Arms(part)...)
				}
			}
			all = append(all, parts)
		}
	}
	return all
}

func objectForms(schemas ...*contract.Node) forms {
	return slices.DeleteFunc(formsOf(schemas...), func(f form) bool {
		kind := f[0].Get("type")
		return kind.Kind() == contract.String && kind.Text() != "object" || f[0].Kind() == contract.Bool && !f[0].IsTrue()
	})
}

// taggedOtherwise reports whether an object's tag chooses another form.
func (f form) taggedOtherwise(object *contract.Node) bool {
	for key, schema := range f[0].Get("properties").Members() {
		if tag := object.Get(key); tag.Kind() == contract.String {
			if tags := api.Literals(schema); len(tags) == 1 && tags[0] != tag.Text() {
				return true
			}
		}
	}
	return false
}

// isMap reports whether keys are the client's to choose: the form names none, or has a schema for the rest.
func (f form) isMap() bool {
	named := false
	for _, part := range f {
		rest := part.Get("additionalProperties")
		if rest.Kind() == contract.Object || part.Get("patternProperties") != nil {
			return true
		}
		named = named || part.Get("properties").Len() > 0 || rest.Kind() == contract.Bool && !rest.IsTrue()
	}
	return !named
}

// allow reports whether a key has a meaning. Without any form, nothing is known against it.
func (all forms) allow(key string) bool {
	return len(all) == 0 || slices.ContainsFunc(all, func(f form) bool {
		return f.isMap() || slices.ContainsFunc(f, func(part *contract.Node) bool { return part.Get("properties").Get(key) != nil })
	})
}

func (all forms) keys() (keys []string) {
	for _, part := range slices.Concat(all...) {
		for key := range part.Get("properties").Members() {
			keys = append(keys, key)
		}
	}
	return keys
}

// literal returns a value if a schema lists it, and "" for a free one.
func literal(value string, schemas ...*contract.Node) string {
	for _, schema := range schemas {
		for _, arm := range api.Arms(schema) {
			if slices.Contains(api.Literals(arm), value) {
				return value
			}
		}
	}
	return ""
}

// A shape is the set of a request's keys, types and listed values.
type shape map[string]bool

func (s shape) add(words ...string) { s[strings.Join(words, "\x00")] = true }

func (s shape) sum() [sha256.Size]byte {
	return sha256.Sum256([]byte(strings.Join(slices.Sorted(maps.Keys(s)), "\n")))
}
