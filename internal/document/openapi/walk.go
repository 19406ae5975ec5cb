package openapi

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// A walker checks each value against its role, and finds the references.
// Going by role is what tells a reference from an example, or a property, that
// happens to be named "$ref".
type walker struct {
	Options
	decoder *decoder
	legacy  bool

	files  []*file
	byPath map[string]*file

	seen     map[*jsontree.Value]uint32 // a bit for each role
	schemas  []*jsontree.Value          // those that upgrade may respell
	patterns map[string]bool

	references []reference
	resources  map[string]scope // by $id
	anchors    map[anchor][]*jsontree.Value
	indexes    map[*jsontree.Value]map[string]*jsontree.Value
	targets    map[*jsontree.Value]*jsontree.Value
}

// first reports whether a value is met in a role for the first time.
func (w *walker) first(v *jsontree.Value, r role) bool {
	before := w.seen[v]
	w.seen[v] = before | 1<<r
	return before&(1<<r) == 0
}

func newWalker(main *file, o Options, d *decoder, legacy bool) *walker {
	w := &walker{
		Options: o, decoder: d, legacy: legacy,
		byPath:    map[string]*file{},
		seen:      map[*jsontree.Value]uint32{},
		patterns:  map[string]bool{},
		resources: map[string]scope{},
		anchors:   map[anchor][]*jsontree.Value{},
		indexes:   map[*jsontree.Value]map[string]*jsontree.Value{},
		targets:   map[*jsontree.Value]*jsontree.Value{},
	}
	w.add(main)
	return w
}

func (w *walker) run() error {
	main := w.files[0]
	if err := w.object(fileScope(main), main.root, document); err != nil {
		return err
	}
	// Following a reference may find more, so the list grows under this loop.
	for i := 0; i < len(w.references); i++ {
		if err := w.follow(w.references[i]); err != nil {
			return err
		}
	}
	return w.checkChains()
}

func (w *walker) object(in scope, v *jsontree.Value, r role) error {
	f := &forms[r]
	if w.Lenient && v.Kind != jsontree.Object {
		w.mendObject(in, v, r)
	}
	if r == schema && v.Kind == jsontree.Bool {
		return nil
	}
	if v.Kind != jsontree.Object {
		return in.slipf(v, "%s must be an object, not %s", f.name, describe(v))
	}
	if !w.first(v, r) {
		return nil
	}
	if r == schema {
		in = w.enterSchema(in, v)
	}
	if ref := refOf(v, r); ref != nil && !f.noRef {
		if ref.Kind != jsontree.String {
			return in.file.errorf(ref, "$ref must be a string, not %s", describe(ref))
		}
		w.references = append(w.references, reference{scope: in, holder: v, ref: ref, role: r})
		if r != pathItem && (r != schema || w.legacy) {
			return nil // OpenAPI ignores what stands beside such a reference.
		}
	}
	if w.Lenient && r != document {
		return w.readLeniently(in, v, r)
	}
	for _, key := range f.required {
		if v.Get(key) == nil {
			return in.file.errorf(v, "%s needs %q", f.name, key)
		}
	}
	for _, m := range v.Members {
		if err := w.slot(in, m.Key, m.Value, f.slotOf(m.Key)); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) slot(in scope, key string, v *jsontree.Value, s slot) error {
	switch {
	case s.role == 0:
		return nil
	case s.shape == one:
		return w.value(in, key, v, s.role)
	case s.shape == listOf && v.Kind != jsontree.Array:
		return in.slipf(v, "%q must be an array, not %s", key, describe(v))
	case s.shape == mapOf && v.Kind != jsontree.Object:
		return in.slipf(v, "%q must be an object, not %s", key, describe(v))
	case s == slot{schema, listOf} && len(v.Items) == 0:
		return in.slipf(v, "%q needs at least one schema", key)
	}
	if w.Lenient && s.shape == mapOf && s.role <= schema && isString(v.Get("$ref")) {
		w.references = append(w.references, reference{scope: in, holder: v, ref: v.Get("$ref"), role: s.role, spliced: true})
		v.Delete("$ref")
	}
	for _, item := range v.Items {
		if err := w.value(in, key, item, s.role); err != nil {
			return err
		}
	}
	for _, m := range v.Members {
		if key == "patternProperties" {
			if err := w.pattern(in, m.Value, m.Key); err != nil {
				return err
			}
		}
		if err := w.value(in, m.Key, m.Value, s.role); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) value(in scope, key string, v *jsontree.Value, r role) error {
	if r <= schema {
		return w.object(in, v, r)
	}
	if want, ok := w.leaf(v, r); !ok {
		return in.slipf(v, "%q takes %s, not %s", key, want, describe(v))
	}
	if r == pattern {
		return w.pattern(in, v, v.Text)
	}
	return nil
}

func (w *walker) leaf(v *jsontree.Value, r role) (want string, ok bool) {
	switch r {
	case flag:
		return "true or false", v.Is(jsontree.Bool)
	case number:
		return "a number", v.Is(jsontree.Number)
	case positive:
		return "a number above zero", v.Is(jsontree.Number) && float(v) > 0
	case count:
		return "a whole number from zero up", v.Is(jsontree.Number) && float(v) >= 0 && float(v) == math.Trunc(float(v))
	case bound:
		return "a number (true or false in OpenAPI 3.0)", v.Is(jsontree.Number) || (w.legacy || w.Lenient) && v.Is(jsontree.Bool)
	case array:
		return "an array", v.Is(jsontree.Array)
	case names:
		return "an array of strings", v.Is(jsontree.Array) && all(v.Items, isString)
	case types:
		return "one or more of " + typeList, isType(v) || len(v.Items) > 0 && all(v.Items, isType)
	case location:
		return "path, query, querystring, header or cookie", isString(v) && slices.Contains(locations, v.Text)
	default:
		return "a string", isString(v)
	}
}

func (w *walker) pattern(in scope, at *jsontree.Value, source string) error {
	if w.patterns[source] {
		return nil
	}
	if _, err := CompilePattern(source); err != nil {
		return in.slipf(at, "the pattern %q is not a regular expression: %v", source, err)
	}
	w.patterns[source] = true
	return nil
}

const typeList = "array, boolean, integer, null, number, object, string"

var (
	typeNames = strings.Split(typeList, ", ")
	locations = []string{"path", "query", "querystring", "header", "cookie"}
)

func isString(v *jsontree.Value) bool { return v.Is(jsontree.String) }

func isType(v *jsontree.Value) bool { return isString(v) && slices.Contains(typeNames, v.Text) }

func all(values []*jsontree.Value, ok func(*jsontree.Value) bool) bool {
	return !slices.ContainsFunc(values, func(v *jsontree.Value) bool { return !ok(v) })
}

func float(v *jsontree.Value) float64 {
	f, _ := strconv.ParseFloat(v.Text, 64) // out of range still has its sign
	return f
}

func describe(v *jsontree.Value) string {
	if written := v.Append(nil); len(written) <= 40 {
		return string(written)
	}
	return "this " + v.Kind.String()
}
