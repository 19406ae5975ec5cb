package schema

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/changes/formula"
	"github.com/ocsnap/ocsnap/internal/document/openapi"
)

// A Family is a few keywords that make one constraint together. A difference
// in one is decided as a whole, and not explained any deeper.
type Family struct {
	Keywords []string
	Kinds    formula.Kinds
	// Entangled is set if it can bear on what members or items may be.
	Entangled bool

	build func(*Reader, *Schema) formula.Formula
}

// Families lists every family.
var Families []*Family

// familyOf finds a keyword's family.
var familyOf = map[string]*Family{}

func init() {
	const containers = formula.Object | formula.Array
	add := func(kinds formula.Kinds, entangled bool, build func(*Reader, *Schema) formula.Formula, keywords ...string) {
		family := &Family{keywords, kinds, entangled, build}
		Families = append(Families, family)
		for _, keyword := range keywords {
			familyOf[keyword] = family
		}
	}
	counting := func(kind formula.Kinds, entangled bool, atom func(*formula.Set, int) formula.Formula, keyword string) {
		add(kind, entangled, func(r *Reader, s *Schema) formula.Formula { return atom(r.set, count(s.Node.Get(keyword), 0)) }, keyword)
	}
	add(formula.Number, false, (*Reader).integer, "type")
	add(formula.Number, false, (*Reader).minimum, "minimum", "exclusiveMinimum")
	add(formula.Number, false, (*Reader).maximum, "maximum", "exclusiveMaximum")
	add(formula.Number, false, (*Reader).multipleOf, "multipleOf")
	counting(formula.String, false, (*formula.Set).MinLength, "minLength")
	counting(formula.String, false, (*formula.Set).MaxLength, "maxLength")
	add(formula.String, false, (*Reader).pattern, "pattern")
	add(formula.String, false, (*Reader).encoding, "contentEncoding", "format")
	counting(formula.Array, false, (*formula.Set).MinItems, "minItems")
	counting(formula.Array, true, (*formula.Set).MaxItems, "maxItems")
	add(formula.Array, true, (*Reader).uniqueItems, "uniqueItems")
	add(formula.Array, true, (*Reader).contains, "contains", "minContains", "maxContains")
	counting(formula.Object, false, (*formula.Set).MinProperties, "minProperties")
	counting(formula.Object, true, (*formula.Set).MaxProperties, "maxProperties")
	add(formula.Object, true, (*Reader).propertyNames, "propertyNames")
	add(formula.Object, true, (*Reader).dependents, "dependentRequired", "dependentSchemas")
	add(containers, true, (*Reader).enum, "enum", "const")
	add(formula.AnyKind, true, (*Reader).not, "not")
	add(formula.AnyKind, true, (*Reader).conditional, "if", "then", "else")
}

// structural lists the keywords that are judged outside any family.
var structural = map[string]bool{
	"$ref": true, "$dynamicRef": true, "allOf": true, "anyOf": true, "oneOf": true, "discriminator": true,
	"properties": true, "patternProperties": true, "additionalProperties": true, "unevaluatedProperties": true,
	"required": true, "prefixItems": true, "items": true, "unevaluatedItems": true,
	"contentSchema": true, "contentMediaType": true,
	"readOnly": true, "writeOnly": true, "default": true, "deprecated": true, openapi.UnreadKey: true,
}

// Judged reports whether a keyword can lead to a finding.
func Judged(keyword string) bool { return structural[keyword] || familyOf[keyword] != nil }

func count(n *contract.Node, absent int) int {
	if n == nil {
		return absent
	}
	f, _ := strconv.ParseFloat(n.Text(), 64)
	return int(min(f, formula.Unbounded))
}

var kindsByName = map[string]formula.Kinds{
	"null": formula.Null, "boolean": formula.Bool, "integer": formula.Number, "number": formula.Number,
	"string": formula.String, "array": formula.Array, "object": formula.Object,
}

func declaredKinds(n *contract.Node) (kinds formula.Kinds, integer bool) {
	types := n.Get("type")
	if types == nil {
		return formula.AnyKind, false
	}
	kinds, integer = kindsByName[types.Text()], types.Text() == "integer"
	fraction := false
	for item := range types.Items() {
		kinds |= kindsByName[item.Text()]
		integer = integer || item.Text() == "integer"
		fraction = fraction || item.Text() == "number"
	}
	return kinds, integer && !fraction
}

func (r *Reader) integer(s *Schema) formula.Formula {
	if _, integer := declaredKinds(s.Node); integer {
		return r.set.MultipleOf("1")
	}
	return formula.True
}

func (r *Reader) minimum(s *Schema) formula.Formula {
	return r.bound(s.Node.Get("minimum"), s.Node.Get("exclusiveMinimum"), r.set.Minimum)
}

func (r *Reader) maximum(s *Schema) formula.Formula {
	return r.bound(s.Node.Get("maximum"), s.Node.Get("exclusiveMaximum"), r.set.Maximum)
}

func (r *Reader) bound(inclusive, exclusive *contract.Node, atom func(string, bool) formula.Formula) formula.Formula {
	f := formula.True
	if inclusive != nil {
		f = atom(inclusive.Text(), false)
	}
	if exclusive.Kind() == contract.Number {
		f = r.set.All(f, atom(exclusive.Text(), true))
	}
	return f
}

func (r *Reader) multipleOf(s *Schema) formula.Formula {
	return r.set.MultipleOf(s.Node.Get("multipleOf").Text())
}

func (r *Reader) pattern(s *Schema) formula.Formula {
	return r.set.Pattern(s.Node.Get("pattern").Text())
}

// encoding asserts base64, as the validator does, and in OpenAPI 3.0's spelling too.
func (r *Reader) encoding(s *Schema) formula.Formula {
	if s.Node.Get("contentEncoding").Text() != "base64" && s.Node.Get("format").Text() != "byte" {
		return formula.True
	}
	return r.set.Pattern(`^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$`)
}

func (r *Reader) uniqueItems(s *Schema) formula.Formula {
	if s.Node.Get("uniqueItems").IsTrue() {
		return r.set.Unique()
	}
	return formula.True
}

func (r *Reader) contains(s *Schema) formula.Formula {
	if s.Node.Get("contains") == nil {
		return formula.True
	}
	least, most := count(s.Node.Get("minContains"), 1), count(s.Node.Get("maxContains"), formula.Unbounded)
	return r.set.Contains(r.keyword(s, "contains"), least, most)
}

func (r *Reader) propertyNames(s *Schema) formula.Formula {
	return r.set.Members(r.keyword(s, "propertyNames").Not(), formula.False)
}

func (r *Reader) dependents(s *Schema) formula.Formula {
	var all []formula.Formula
	for name, others := range s.Node.Get("dependentRequired").Members() {
		for other := range others.Items() {
			all = append(all, r.set.Any(r.has(name).Not(), r.set.Required(other.Text())))
		}
	}
	for name, n := range s.Node.Get("dependentSchemas").Members() {
		all = append(all, r.set.Any(r.has(name).Not(), r.build(s.nested[n])))
	}
	return r.set.All(all...)
}

func (r *Reader) has(name string) formula.Formula {
	return r.set.All(r.set.Kinds(formula.Object), r.set.Required(name))
}

func (r *Reader) enum(s *Schema) formula.Formula {
	f := r.set.Values(s.literals...)
	if only := s.Node.Get("const"); only != nil && s.Node.Get("enum") != nil {
		f = r.set.All(f, r.set.Values(Value(only)))
	}
	return f
}

func (r *Reader) not(s *Schema) formula.Formula { return r.keyword(s, "not").Not() }

func (r *Reader) conditional(s *Schema) formula.Formula {
	if s.Node.Get("if") == nil {
		return formula.True
	}
	condition := r.keyword(s, "if")
	return r.set.All(r.set.Any(condition.Not(), r.keyword(s, "then")), r.set.Any(condition, r.keyword(s, "else")))
}

// keyword returns the formula of the subschema that a keyword holds.
func (r *Reader) keyword(s *Schema, keyword string) formula.Formula {
	return r.build(s.nested[s.Node.Get(keyword)])
}

// plainFormats narrow nothing, or are asserted as base64.
var plainFormats = map[string]bool{"int64": true, "double": true, "password": true, "byte": true}

// formatOf returns what a schema says of a scalar's form that no validator
// checks. OpenAPI 3.0 and 3.1 spell binary data differently.
func formatOf(n *contract.Node) string {
	format, encoding, mediaType := n.Get("format").Text(), n.Get("contentEncoding").Text(), n.Get("contentMediaType").Text()
	if plainFormats[format] || format == "binary" && mediaType != "" {
		format = ""
	}
	switch {
	case mediaType == "application/json", mediaType == "application/octet-stream" && encoding != "":
		mediaType = ""
	case mediaType == "application/octet-stream":
		mediaType = "binary"
	}
	if encoding == "base64" {
		encoding = ""
	}
	return strings.Join(slices.DeleteFunc([]string{format, encoding, mediaType}, func(s string) bool { return s == "" }), " ")
}
