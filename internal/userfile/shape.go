package userfile

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// maxProblems is how many problems one error lists.
const maxProblems = 10

// A shapeChecker holds a tree against a Go type. It is stricter than
// encoding/json, which takes keys in any case and twice, and knows no lines.
type shapeChecker struct {
	file     *File
	problems []error
}

type field struct {
	key      string
	typ      reflect.Type
	required bool
	oneOf    []string
}

var header = []field{
	{key: "$schema", typ: reflect.TypeFor[string]()},
	{key: "format", typ: reflect.TypeFor[string]()},
	{key: "formatVersion", typ: reflect.TypeFor[int]()},
}

func (f *File) checkShape(t reflect.Type) error {
	if t == nil || t.Kind() != reflect.Pointer || t.Elem().Kind() != reflect.Struct {
		return fmt.Errorf("cannot decode %s into %v", f.name, t)
	}
	c := shapeChecker{file: f}
	c.object(f.tree, append(fieldsOf(t.Elem()), header...))
	if more := len(c.problems) - maxProblems; more > 0 {
		c.problems = append(c.problems[:maxProblems], fmt.Errorf("and %d more", more))
	}
	return errors.Join(c.problems...)
}

func (c *shapeChecker) report(at hujson.Value, format string, args ...any) {
	c.problems = append(c.problems, c.file.errorAt(at, format, args...))
}

// value checks v, which the message calls what.
func (c *shapeChecker) value(v hujson.Value, t reflect.Type, what string) {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	kind := v.Value.Kind()
	switch {
	case decodesItself(t):
		if err := json.Unmarshal(minimized(v), reflect.New(t).Interface()); err != nil {
			c.report(v, "%s: %w", what, err)
		}
	case t.Kind() == reflect.Struct && kind == '{':
		c.object(v, fieldsOf(t))
	case t.Kind() == reflect.Map && kind == '{':
		for _, m := range c.members(v) {
			c.value(m.Value, t.Elem(), fmt.Sprintf("%q", keyOf(m)))
		}
	case t.Kind() == reflect.Slice && kind == '[':
		for _, element := range v.Value.(*hujson.Array).Elements {
			c.value(element, t.Elem(), "each entry of "+what)
		}
	case kind == 'n' && t.Kind() != reflect.Interface, json.Unmarshal(minimized(v), reflect.New(t).Interface()) != nil:
		c.report(v, "%s must be %s, got %s", what, describeType(t), describe(v))
	}
}

// members returns an object's members, and reports those that repeat a key.
func (c *shapeChecker) members(v hujson.Value) []hujson.ObjectMember {
	var members []hujson.ObjectMember
	first := map[string]int{}
	for _, m := range v.Value.(*hujson.Object).Members {
		if offset, repeated := first[keyOf(m)]; repeated {
			c.report(m.Name, "key %q is repeated (first on line %d); keep one", keyOf(m), c.file.lineAt(offset))
			continue
		}
		first[keyOf(m)] = m.Name.StartOffset
		members = append(members, m)
	}
	return members
}

func (c *shapeChecker) object(v hujson.Value, fields []field) {
	var keys []string
	for _, f := range fields {
		keys = append(keys, f.key)
	}
	present := map[string]bool{}
	for _, m := range c.members(v) {
		key := keyOf(m)
		i := slices.Index(keys, key)
		if i < 0 {
			c.report(m.Name, "unknown key %q%s", key, hintOrList(key, keys))
			// One message is enough for a misspelt required key.
			present[nearest(key, keys)] = true
			continue
		}
		// As for encoding/json, null stands for a key left out.
		if m.Value.Value.Kind() != 'n' {
			present[key] = true
			c.field(m.Value, fields[i])
		}
	}
	for _, f := range fields {
		if f.required && !present[f.key] {
			c.report(v, "this object needs the key %q, %s", f.key, describeType(f.typ))
		}
	}
}

func (c *shapeChecker) field(v hujson.Value, f field) {
	c.value(v, f.typ, fmt.Sprintf("%q", f.key))
	if v.Value.Kind() != '"' {
		return
	}
	text := v.Value.(hujson.Literal).String()
	switch {
	case f.required && strings.TrimSpace(text) == "":
		c.report(v, "%q must not be blank", f.key)
	case f.oneOf != nil && !slices.Contains(f.oneOf, text):
		c.report(v, "unknown %s %q%s", f.key, text, hintOrList(text, f.oneOf))
	}
}

func hintOrList(word string, known []string) string {
	if hint := DidYouMean(word, known); hint != "" {
		return hint
	}
	return "; known here: " + strings.Join(slices.Compact(slices.Sorted(slices.Values(known))), ", ")
}

func fieldsOf(t reflect.Type) []field {
	var fields []field
	for sf := range t.Fields() {
		key, _, _ := strings.Cut(sf.Tag.Get("json"), ",")
		if sf.Anonymous && key == "" && sf.Type.Kind() == reflect.Struct {
			fields = append(fields, fieldsOf(sf.Type)...)
			continue
		}
		if key == "-" || !sf.IsExported() {
			continue
		}
		if key == "" {
			key = sf.Name
		}
		f := field{key: key, typ: sf.Type}
		for option := range strings.SplitSeq(sf.Tag.Get("userfile"), ",") {
			if values, ok := strings.CutPrefix(option, "oneof="); ok {
				f.oneOf = strings.Fields(values)
			}
			f.required = f.required || option == "required"
		}
		fields = append(fields, f)
	}
	return fields
}

func decodesItself(t reflect.Type) bool {
	p := reflect.PointerTo(t)
	return p.Implements(reflect.TypeFor[json.Unmarshaler]()) || p.Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

func describeType(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return describeType(t.Elem())
	case reflect.Struct, reflect.Map:
		return "an object"
	case reflect.Slice, reflect.Array:
		return "a list in [ ]"
	case reflect.String:
		return "a string in double quotes"
	case reflect.Bool:
		return "true or false"
	case reflect.Float32, reflect.Float64:
		return "a number"
	case reflect.Interface:
		return "a JSON value"
	}
	return "a whole number"
}

func describe(v hujson.Value) string {
	switch v.Value.Kind() {
	case '{':
		return "an object"
	case '[':
		return "a list"
	}
	return clip(string(minimized(v)), 60)
}
