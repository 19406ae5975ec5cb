package openapi

import (
	"errors"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// A slip is a value that does not have the form that its place asks for. Read
// leniently, one with a plain meaning is mended, and any other is set aside.

// UnreadKey is the member under which an object holds the slips that have no
// plain meaning. The references in them are followed, as far as they lead anywhere.
const UnreadKey = "x-ocsnap-unread"

type slipError struct{ error }

func (e slipError) Unwrap() error { return e.error }

func (s scope) slipf(at *jsontree.Value, format string, args ...any) error {
	return slipError{s.file.errorf(at, format, args...)}
}

// readLeniently checks an object's members, and sets aside those that fail.
func (w *walker) readLeniently(in scope, v *jsontree.Value, r role) error {
	f := &forms[r]
	if r == schema {
		w.mendDrafts(in, v)
	}
	var unread []jsontree.Member
	kept := v.Members[:0]
	for _, m := range v.Members {
		s := f.slotOf(m.Key)
		if m.Value.Kind == jsontree.Null && f.members[m.Key].role != 0 && s.role != types && s.role != operation {
			continue // a key with nothing after it
		}
		mend(m.Value, s)
		err := w.slot(in, m.Key, m.Value, s)
		if _, slip := errors.AsType[slipError](err); slip && r != components && r != paths && r != requirement {
			unread = append(unread, m)
		} else if kept = append(kept, m); err != nil {
			return err
		}
	}
	if v.Members = kept; slices.ContainsFunc(f.required, func(key string) bool { return v.Get(key) == nil }) {
		v.Members, unread = nil, append(unread, kept...)
	}
	if unread != nil {
		w.setAside(in, v, &jsontree.Value{Kind: jsontree.Object, Place: unread[0].Value.Place, Members: unread})
	}
	return nil
}

func (w *walker) setAside(in scope, holder, slips *jsontree.Value) {
	holder.Set(UnreadKey, slips)
	w.findReferences(in, slips)
}

// findReferences goes by the key alone, since the roles within a slip are not known.
func (w *walker) findReferences(in scope, v *jsontree.Value) {
	if !w.first(v, 0) {
		return
	}
	if ref := v.Get("$ref"); isString(ref) {
		w.references = append(w.references, reference{scope: in, holder: v, ref: ref})
	}
	for _, item := range v.Items {
		w.findReferences(in, item)
	}
	for _, m := range v.Members {
		w.findReferences(in, m.Value)
	}
}

// mendObject makes an object of what stands in the place of one, but for the
// frame of the document, without which nothing can be compared.
func (w *walker) mendObject(in scope, v *jsontree.Value, r role) {
	if r == schema {
		mendScalar(v, flag)
	}
	written := *v
	switch {
	case r == schema && v.Kind == jsontree.Bool:
	case isEmptyList(v), r == pathItem && v.Kind == jsontree.Null:
		*v = jsontree.Value{Kind: jsontree.Object, Place: v.Place}
	case r > pathItem && r != requirement:
		*v = jsontree.Value{Kind: jsontree.Object, Place: v.Place}
		w.setAside(in, v, &written)
	}
}

// isEmptyList finds what some languages write for an empty object.
func isEmptyList(v *jsontree.Value) bool { return v.Kind == jsontree.Array && len(v.Items) == 0 }

func mend(v *jsontree.Value, s slot) {
	switch {
	case s.shape == mapOf && isEmptyList(v):
		v.Kind = jsontree.Object
	case s.shape == one && v.Kind != jsontree.Array:
		mendScalar(v, s.role)
	case s.role == types:
		for _, item := range v.Items {
			if mendScalar(item, types); item.Kind == jsontree.Null {
				item.Kind = jsontree.String
			}
		}
	case s.shape == listOf:
		for _, item := range v.Items {
			mendScalar(item, s.role)
		}
	}
}

// mendScalar adds or drops quotes, and lowers a capital.
func mendScalar(v *jsontree.Value, r role) {
	switch r {
	case text:
		if v.Kind == jsontree.Number {
			v.Kind = jsontree.String
		}
	case flag:
		if isString(v) && (v.Text == "true" || v.Text == "false") {
			v.Kind = jsontree.Bool
		}
	case number, positive, count, bound:
		if isString(v) && jsonNumber.MatchString(v.Text) && jsontree.CheckNumber(v) == nil {
			v.Kind = jsontree.Number
		}
	case types, location:
		v.Text = strings.ToLower(v.Text)
	}
}

// mendDrafts respells the keywords of JSON Schema's earlier drafts.
func (w *walker) mendDrafts(in scope, s *jsontree.Value) {
	for _, m := range s.Members {
		switch m.Key {
		case "allOf":
			if isEmptyList(m.Value) {
				m.Value.Kind, m.Value.Text = jsontree.Null, "null"
			}
		case "$recursiveRef":
			if m.Value.Text == "#" && in.recursive != nil && in.recursive != s && s.Get("$ref") == nil {
				s.Set("$ref", m.Value.Clone())
				w.targets[s] = in.recursive
			}
		case "dependencies":
			mendDependencies(s, m.Value)
		}
	}
	// A list of one may as well be meant for every item.
	if tuple := s.Get("items"); tuple.Is(jsontree.Array) && s.Get("prefixItems") == nil {
		if rest := s.Get("additionalItems"); len(tuple.Items) > 1 || rest != nil && len(tuple.Items) == 1 {
			s.Set("prefixItems", tuple)
			s.Delete("items")
			if s.Delete("additionalItems"); rest != nil {
				s.Set("items", rest)
			}
		}
	}
}

func mendDependencies(s, dependencies *jsontree.Value) {
	if s.Get("dependentSchemas") != nil || s.Get("dependentRequired") != nil {
		return
	}
	for _, m := range dependencies.Members {
		keyword := "dependentSchemas"
		if m.Value.Kind == jsontree.Array {
			keyword = "dependentRequired"
		}
		if s.Get(keyword) == nil {
			s.Set(keyword, &jsontree.Value{Kind: jsontree.Object, Place: dependencies.Place})
		}
		into := s.Get(keyword)
		into.Members = append(into.Members, jsontree.Member{Key: m.Key, Value: m.Value.Clone()})
	}
}

// splice reads a reference that stands for a whole map, such as a schema's
// properties, as a reference to each member of its target. If that is no such
// map, the reference is an unread member.
func (w *walker) splice(r reference, in scope, target *jsontree.Value) error {
	isMap := target.Kind == jsontree.Object && target.Get("properties") == nil &&
		!slices.ContainsFunc(target.Members, func(m jsontree.Member) bool { return m.Value.Kind != jsontree.Object })
	if !isMap {
		member := &jsontree.Value{Kind: jsontree.Object, Place: r.ref.Place}
		r.holder.Set("$ref", member)
		w.setAside(r.scope, member, newReference(r.ref))
		return nil
	}
	own := make(map[string]bool, len(r.holder.Members))
	for _, m := range r.holder.Members {
		own[m.Key] = true
	}
	for _, m := range target.Members {
		if own[m.Key] {
			continue
		}
		if err := w.decoder.spend(0, 2); err != nil {
			return r.scope.file.locate(err)
		}
		member := newReference(r.ref)
		r.holder.Members, w.targets[member] = append(r.holder.Members, jsontree.Member{Key: m.Key, Value: member}), m.Value
		w.seen[member] = 1 << r.role
		if err := w.object(in, m.Value, r.role); err != nil {
			return err
		}
	}
	return nil
}

func newReference(ref *jsontree.Value) *jsontree.Value {
	return &jsontree.Value{Kind: jsontree.Object, Place: ref.Place, Members: []jsontree.Member{{Key: "$ref", Value: ref.Clone()}}}
}
