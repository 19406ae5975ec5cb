package mutanttest

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// fieldDepth is how far into a body fields are ignored.
const fieldDepth = 3

// ignoreMutants keep one input from the server. A required one is blanked where it
// can be, since a refusal is easier to notice than an input without effect.
func ignoreMutants(spec *api.Model) (all []Mutant) {
	s := shaper{spec.Document}
	for _, op := range spec.Operations() {
		ignore := func(input string, change func(message) message) Mutant {
			return on("ignore", op.String()+" "+input, request, op.String(), func(m message) []message { return []message{change(m)} })
		}
		for _, p := range op.Parameters() {
			switch name := p.Get("name").Text(); p.Get("in").Text() {
			case "query":
				all = append(all, ignore("?"+name, func(m message) message { return s.withoutQuery(m, p) }))
			case "header":
				all = append(all, ignore(name+":", func(m message) message {
					m.Header = m.Header.Clone()
					m.Header.Del(name)
					return m
				}))
			}
		}
		body := api.Media(op.RequestBody().Get("content"), "application/json").Get("schema")
		var fields []string
		places(body, "", fieldDepth, func(place string, _ *contract.Node) {
			if !slices.Contains(fields, place) {
				fields = append(fields, place)
			}
		})
		for _, field := range fields {
			keys, _ := jsontree.Tokens(field)
			mutant := ignore(field, func(m message) message {
				return withBody(m, func(v *jsontree.Value) { s.withoutField(body, v, keys) })
			})
			mutant.weight = weightOf(field, fields)
			all = append(all, mutant)
		}
	}
	return all
}

// weightOf has the fields within a field weigh as much together as that one, or the
// one body that holds a whole session would be most of the kind.
func weightOf(field string, fields []string) float64 {
	parent := func(place string) string { return strings.TrimRight(path.Dir(place), "/*") }
	if parent(field) == "" {
		return 1
	}
	siblings := 0
	for _, other := range fields {
		if parent(other) == parent(field) {
			siblings++
		}
	}
	return weightOf(parent(field), fields) / float64(siblings)
}

func (s shaper) withoutQuery(m message, parameter *contract.Node) message {
	name := parameter.Get("name").Text()
	var kept []string
	for pair := range strings.SplitSeq(m.Query, "&") {
		key, value, _ := strings.Cut(pair, "=")
		key, _ = url.QueryUnescape(key)
		switch {
		case key != name && !strings.HasPrefix(key, name+"["):
			kept = append(kept, pair)
		case parameter.Get("required").IsTrue():
			if blank := s.blank(parameter.Get("schema"), jsontree.NewString(value)).Text; blank != value || isEnum(parameter.Get("schema")) {
				kept = append(kept, key+"="+blank)
			}
		}
	}
	m.Query = strings.Join(kept, "&")
	return m
}

// withoutField leaves alone a body that breaks its schema, which the server refuses anyway.
func (s shaper) withoutField(schema *contract.Node, v *jsontree.Value, keys []string) {
	arm, key := s.armOf(schema, v), keys[0]
	property, member := arm.Get("properties").Get(key), v.Get(key)
	switch {
	case arm == nil:
	case key == "*":
		for i, item := range v.Items {
			s.withoutField(itemSchema(arm, i), item, keys[1:])
		}
	case member == nil:
	case len(keys) > 1:
		s.withoutField(property, member, keys[1:])
	case api.Requires(arm, key) && s.canBlank(property):
		v.Set(key, s.blank(property, member))
	default:
		v.Delete(key)
	}
}

func isEnum(schema *contract.Node) bool { return len(api.Literals(schema.Resolve())) > 1 }
