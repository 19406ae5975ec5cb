package openapi

import (
	"errors"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// maxChain bounds references that lead straight to another reference.
const maxChain = 1000

// A scope is what a relative reference is relative to: a file, or the nearest
// enclosing schema with an $id.
type scope struct {
	file     *file
	resource *jsontree.Value
	id       *url.URL // nil for a file
	// recursive is the nearest enclosing schema with a $recursiveAnchor.
	recursive *jsontree.Value
}

func fileScope(f *file) scope { return scope{file: f, resource: f.root} }

type reference struct {
	scope  scope
	holder *jsontree.Value
	ref    *jsontree.Value
	role   role // zero within what is unread
	// spliced is set if it stands for the members of a map.
	spliced bool
}

type anchor struct {
	resource *jsontree.Value // nil for the dynamic anchors of the whole document
	name     string
}

func refOf(v *jsontree.Value, r role) *jsontree.Value {
	if ref := v.Get("$ref"); ref != nil || r != schema {
		return ref
	}
	return v.Get("$dynamicRef")
}

// enterSchema records the names that a schema gives itself.
func (w *walker) enterSchema(in scope, v *jsontree.Value) scope {
	if w.legacy || w.Lenient && slices.ContainsFunc(v.Members, isLegacy) {
		w.schemas = append(w.schemas, v)
	}
	if v.Get("$recursiveAnchor").IsTrue() {
		in.recursive = v
	}
	if id := v.Get("$id"); isString(id) {
		if u, err := url.Parse(id.Text); err == nil {
			in = scope{in.file, v, in.absolute(u), in.recursive}
			w.resources[in.id.String()] = in
		}
	}
	if name := v.Get("$anchor"); isString(name) {
		w.name(anchor{in.resource, name.Text}, v)
	}
	if name := v.Get("$dynamicAnchor"); isString(name) {
		w.name(anchor{in.resource, name.Text}, v)
		w.name(anchor{nil, name.Text}, v)
	}
	return in
}

func (w *walker) name(a anchor, v *jsontree.Value) { w.anchors[a] = append(w.anchors[a], v) }

// absolute returns the resource that u names from this scope.
func (s scope) absolute(u *url.URL) *url.URL {
	base := s.id
	if base == nil {
		base = &url.URL{Path: "/" + s.file.path}
	}
	resolved := base.ResolveReference(u)
	resolved.Fragment, resolved.RawFragment = "", ""
	return resolved
}

func (w *walker) follow(r reference) error {
	in, target, err := w.resolve(r)
	switch {
	case err != nil && r.role == 0:
		return nil
	case err != nil:
		return r.scope.file.errorf(r.ref, "the reference %q cannot be followed: %v", r.ref.Text, err)
	case r.spliced:
		return w.splice(r, in, target)
	}
	if w.targets[r.holder] = target; r.role == 0 {
		w.findReferences(in, target)
		return nil
	}
	if r.holder.Get("$ref") == nil {
		r.holder.Delete("$dynamicRef")
		r.holder.Set("$ref", r.ref)
	}
	if target.Kind != jsontree.Object && (r.role != schema || target.Kind != jsontree.Bool) {
		return r.scope.file.errorf(r.ref, "the reference %q must lead to an object, not %s", r.ref.Text, describe(target))
	}
	return w.object(in, target, r.role)
}

func (w *walker) resolve(r reference) (scope, *jsontree.Value, error) {
	address, fragment, _ := strings.Cut(r.ref.Text, "#")
	if decoded, err := url.PathUnescape(fragment); err == nil {
		fragment = decoded
	}
	if r.ref == r.holder.Get("$dynamicRef") && len(w.anchors[anchor{nil, fragment}]) > 1 {
		return scope{}, nil, errors.New("$dynamicRef is supported only where one schema has that $dynamicAnchor")
	}
	in := r.scope
	if address != "" {
		var err error
		if in, err = w.resource(in, address); err != nil {
			return scope{}, nil, err
		}
	}
	target := w.find(in.resource, fragment)
	if target == nil && address == "" && in.id != nil {
		// Many documents give a schema an $id and still point into components.
		in = fileScope(in.file)
		target = w.find(in.resource, fragment)
	}
	if target == nil {
		return scope{}, nil, errors.New("nothing is there")
	}
	return in, target, nil
}

func (w *walker) resource(from scope, address string) (scope, error) {
	u, err := url.Parse(address)
	if err != nil {
		return scope{}, errors.New("it is not a URI reference")
	}
	if known, ok := w.resources[from.absolute(u).String()]; ok {
		return known, nil
	}
	if u.Scheme != "" || u.Host != "" {
		return scope{}, errors.New("ocsnap fetches nothing; save that file in the document's folder and refer to it by a relative path")
	}
	name := u.Path
	if !path.IsAbs(name) {
		name = path.Join(path.Dir(from.file.path), name)
	}
	f, err := w.open(name)
	if err != nil {
		return scope{}, err
	}
	return fileScope(f), nil
}

func (w *walker) find(v *jsontree.Value, fragment string) *jsontree.Value {
	tokens, isPointer := jsontree.Tokens(fragment)
	if !isPointer {
		if named := w.anchors[anchor{v, fragment}]; len(named) > 0 {
			return named[0]
		}
		return nil
	}
	for _, token := range tokens {
		v = w.child(v, token)
	}
	return v
}

// child indexes large objects, or a document's references would cost the
// square of its size.
func (w *walker) child(v *jsontree.Value, token string) *jsontree.Value {
	if v == nil || len(v.Members) < 16 {
		return v.Child(token)
	}
	index := w.indexes[v]
	if index == nil {
		index = make(map[string]*jsontree.Value, len(v.Members))
		for _, m := range v.Members {
			index[m.Key] = m.Value
		}
		w.indexes[v] = index
	}
	return index[token]
}

// checkChains refuses references that only lead to each other, or on and on.
func (w *walker) checkChains() error {
	lengths := map[*jsontree.Value]int{}
	for _, r := range w.references {
		var chain []*jsontree.Value
		v := r.holder
		for ; w.targets[v] != nil && lengths[v] == 0; v = w.targets[v] {
			lengths[v] = -1
			chain = append(chain, v)
		}
		switch {
		case lengths[v] < 0:
			return r.scope.file.errorf(r.ref, "the reference %q leads back to itself and never reaches a definition", r.ref.Text)
		case lengths[v]+len(chain) > maxChain:
			return r.scope.file.errorf(r.ref, "the reference %q starts a chain past the limit of %d references", r.ref.Text, maxChain)
		}
		for i, link := range chain {
			lengths[link] = lengths[v] + len(chain) - i
		}
	}
	return nil
}
