package derived

import (
	"cmp"
	"encoding/json"
	"math/rand/v2"
	"regexp/syntax"
	"strconv"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
)

const (
	// fixedWord is the only text that an operation which is not inert is sent.
	fixedWord = "ocsnapabsent"
	// maxDepth ends a schema that requires itself.
	maxDepth = 12
)

type object = map[string]json.RawMessage

// generator draws the smallest values of schemas. It may miss a constraint, so
// its values are checked before they are sent. Without rand, they are fixed values.
type generator struct {
	rand *rand.Rand
}

func (g generator) pick(n int) int {
	if g.rand == nil {
		return 0
	}
	return g.rand.IntN(n)
}

func (g generator) word() string {
	if g.rand == nil {
		return fixedWord
	}
	word := []byte("ocsnap")
	for range 10 {
		word = append(word, byte('a'+g.rand.IntN(26)))
	}
	return string(word)
}

func (g generator) value(schema *contract.Node, depth int) json.RawMessage {
	schema = concrete(schema)
	if literal := schema.Get("const"); literal != nil {
		return encode(literal)
	}
	if enum := schema.Get("enum"); enum.Len() > 0 {
		return encode(enum.At("/" + strconv.Itoa(g.pick(enum.Len()))))
	}
	switch name := typeOf(schema); {
	case depth > maxDepth || name == "null":
		return json.RawMessage("null")
	case name == "object":
		return encode(g.object(schema, depth))
	case name == "array":
		items := make([]json.RawMessage, max(count(schema, "minItems"), schema.Get("prefixItems").Len()))
		for i := range items {
			items[i] = g.value(cmp.Or(schema.At("/prefixItems/"+strconv.Itoa(i)), schema.Get("items")), depth+1)
		}
		return encode(items)
	case name == "boolean":
		return json.RawMessage("false")
	case name == "integer" || name == "number":
		return encode(max(count(schema, "minimum"), count(schema, "exclusiveMinimum")+1))
	}
	return encode(g.text(schema))
}

// object holds the required members only.
func (g generator) object(schema *contract.Node, depth int) object {
	members := object{}
	for _, name := range required(schema) {
		members[name] = g.value(concrete(schema).Get("properties").Get(name), depth+1)
	}
	return members
}

// parameter returns a value as it is written in a path or a query.
func (g generator) parameter(schema *contract.Node) string {
	value := g.value(schema, 0)
	var text string
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}

func (g generator) text(schema *contract.Node) string {
	pattern := keyword(schema, "pattern").Text()
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if pattern == "" || err != nil {
		return g.word()
	}
	text := shortest(parsed)
	if strings.HasSuffix(pattern, "$") {
		return text
	}
	// An open pattern is the prefix of an id.
	return strings.TrimSuffix(text, "_") + "_" + g.word()
}

// shortest returns a short text that a regular expression matches.
func shortest(re *syntax.Regexp) string {
	switch re.Op {
	case syntax.OpLiteral:
		return string(re.Rune)
	case syntax.OpCharClass:
		for i := 0; i < len(re.Rune); i += 2 {
			if re.Rune[i] <= 'a' && 'a' <= re.Rune[i+1] {
				return "a"
			}
		}
		return string(re.Rune[:min(1, len(re.Rune))])
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "a"
	case syntax.OpCapture, syntax.OpPlus, syntax.OpAlternate:
		return shortest(re.Sub[0])
	case syntax.OpRepeat:
		return strings.Repeat(shortest(re.Sub[0]), re.Min)
	case syntax.OpConcat:
		var text strings.Builder
		for _, part := range re.Sub {
			text.WriteString(shortest(part))
		}
		return text.String()
	}
	return ""
}

// concrete follows references, and of a union takes the first branch that is not null.
func concrete(schema *contract.Node) *contract.Node {
	for range maxDepth {
		schema = schema.Resolve()
		var first *contract.Node
		for branch := range cmp.Or(schema.Get("anyOf"), schema.Get("oneOf")).Items() {
			if first == nil && typeOf(branch.Resolve()) != "null" {
				first = branch
			}
		}
		if first == nil {
			break
		}
		schema = first
	}
	return schema
}

// keyword also looks into allOf, where some generators put constraints.
func keyword(schema *contract.Node, name string) *contract.Node {
	found := schema.Get(name)
	for part := range schema.Get("allOf").Items() {
		found = cmp.Or(found, part.Resolve().Get(name))
	}
	return found
}

func typeOf(schema *contract.Node) string {
	declared := schema.Get("type")
	return cmp.Or(declared.At("/0"), declared).Text()
}

func required(schema *contract.Node) []string {
	var names []string
	for name := range concrete(schema).Get("required").Items() {
		names = append(names, name.Text())
	}
	return names
}

func count(schema *contract.Node, name string) int {
	n, _ := strconv.Atoi(keyword(schema, name).Text())
	return min(max(n, 0), 1000)
}

// encode is for values that always encode.
func encode[V any](value V) json.RawMessage {
	text, _ := json.Marshal(value)
	return text
}
