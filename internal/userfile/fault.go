package userfile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	keyword "github.com/santhosh-tekuri/jsonschema/v6/kind"
	"github.com/tailscale/hujson"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// maxFaults is how many faults one error lists.
const maxFaults = 10

// faults turns what the validator found into messages with lines. A schema
// words its own: a "title" says what a value must be, such as "an exact
// version", and a "description" explains an empty value or a rule over several.
type faults struct {
	file      *File
	shapeOnly bool
	keysOnly  bool
	nulls     []null
	list      []fault
	members   map[*hujson.Value]map[string]*hujson.ObjectMember
}

// A fault is worded only if it is shown, since a file can have very many.
type fault struct {
	at   *hujson.Value
	word func() string
}

func (found *faults) add(at *hujson.Value, word func() string) {
	found.list = append(found.list, fault{at, word})
}

func (found *faults) repeated(key *hujson.Value, first int) {
	found.add(key, func() string {
		return fmt.Sprintf("key %s is repeated (first on line %d); keep one", describe(*key), found.file.lineAt(first))
	})
}

// gather flattens the validator's tree. holder is the last $ref on the way.
func (found *faults) gather(e, holder *jsonschema.ValidationError) {
	switch k := e.ErrorKind.(type) {
	case *keyword.Reference:
		holder = e
	case *keyword.Schema, *keyword.Group, *keyword.AllOf:
	case *keyword.AdditionalProperties:
		object := found.locate(e.InstanceLocation)
		for _, key := range k.Properties {
			found.add(&found.member(object, key).Value, func() string {
				return fmt.Sprintf("unknown key %q%s", clip(key, 60), hintOrList(key, slices.Sorted(maps.Keys(annotations(e).Properties))))
			})
		}
		return
	default:
		if _, shape := k.(*keyword.Type); !found.keysOnly && (shape || !found.shapeOnly) {
			at := found.locate(e.InstanceLocation)
			found.add(at, func() string { return explain(e, holder, *at) })
		}
		return
	}
	for _, cause := range e.Causes {
		// One message is enough for a misspelt key that is required.
		if _, missing := cause.ErrorKind.(*keyword.Required); !missing || !found.hasUnknownKey(cause) {
			found.gather(cause, holder)
		}
	}
}

func (found *faults) hasUnknownKey(e *jsonschema.ValidationError) bool {
	schema := annotations(e)
	return schema.AdditionalProperties == false && slices.ContainsFunc(found.locate(e.InstanceLocation).Value.(*hujson.Object).Members,
		func(m hujson.ObjectMember) bool { return schema.Properties[keyOf(m)] == nil })
}

func (found *faults) locate(tokens []string) *hujson.Value {
	v := &found.file.tree
	for _, token := range tokens {
		if list, ok := v.Value.(*hujson.Array); ok {
			i, _ := strconv.Atoi(token)
			v = &list.Elements[i]
		} else {
			v = &found.member(v, token).Value
		}
	}
	return v
}

// member indexes an object, or its faults would cost the square of its size.
func (found *faults) member(object *hujson.Value, key string) *hujson.ObjectMember {
	if found.members[object] == nil {
		members := object.Value.(*hujson.Object).Members
		found.members[object] = map[string]*hujson.ObjectMember{}
		for i := range slices.Backward(members) {
			found.members[object][keyOf(members[i])] = &members[i]
		}
	}
	return found.members[object][key]
}

// err lists the first faults, one for each place.
func (found *faults) err() error {
	slices.SortStableFunc(found.list, func(a, b fault) int { return a.at.StartOffset - b.at.StartOffset })
	list := slices.CompactFunc(found.list, func(a, b fault) bool { return a.at == b.at })
	var problems []error
	for _, f := range list[:min(len(list), maxFaults)] {
		problems = append(problems, found.file.errorAt(*f.at, "%s", f.word()))
	}
	if more := len(list) - maxFaults; more > 0 {
		problems = append(problems, fmt.Errorf("and %d more", more))
	}
	return errors.Join(problems...)
}

func explain(e, holder *jsonschema.ValidationError, v hujson.Value) string {
	schema, what, got := annotations(e), subject(e.InstanceLocation), describe(v)
	advice := schema.Description
	if holder != nil && slices.Equal(holder.InstanceLocation, e.InstanceLocation) {
		advice = cmp.Or(annotations(holder).Description, advice)
	}
	literal, _ := v.Value.(hujson.Literal)
	switch k := e.ErrorKind.(type) {
	case *keyword.Type:
		return fmt.Sprintf("%s must be %s, got %s", what, typeNames[k.Want[0]], got)
	case *keyword.Enum:
		var known []string
		for _, value := range k.Want {
			known = append(known, fmt.Sprint(value))
		}
		return fmt.Sprintf("unknown %s %s%s", cmp.Or(schema.Title, strings.Trim(what, `"`)), got, hintOrList(literal.String(), known))
	case *keyword.Required:
		if schema.Types == nil && advice != "" {
			return advice
		}
		return "this object needs " + missing(schema, k.Missing)
	case *keyword.MinItems:
		return strings.TrimSpace(what + " must not be empty. " + advice)
	case *keyword.MinLength, *keyword.Pattern:
		if schema.Title == "" && strings.TrimSpace(literal.String()) == "" {
			return strings.TrimSpace(what + " must not be blank. " + advice)
		}
	}
	if schema.Title != "" {
		return fmt.Sprintf("%s: %s is not %s", what, got, schema.Title)
	}
	return what + ": " + cmp.Or(advice, e.ErrorKind.LocalizedString(message.NewPrinter(language.English)))
}

// annotations returns the schema that found a fault, which is compiled already.
func annotations(e *jsonschema.ValidationError) *jsonschema.Schema {
	schema, _ := schemaAt(e.SchemaURL)
	return cmp.Or(schema, &jsonschema.Schema{})
}

func missing(object *jsonschema.Schema, keys []string) string {
	if len(keys) > 1 {
		return `the keys "` + strings.Join(keys, `", "`) + `"`
	}
	for schema := object.Properties[keys[0]]; schema != nil; schema = schema.Ref {
		if schema.Types != nil {
			return fmt.Sprintf("the key %q, %s", keys[0], typeNames[schema.Types.ToStrings()[0]])
		}
	}
	return fmt.Sprintf("the key %q", keys[0])
}

var typeNames = map[string]string{
	"object": "an object", "array": "a list in [ ]", "string": "a string in double quotes",
	"boolean": "true or false", "number": "a number", "integer": "a whole number",
}

func subject(tokens []string) string {
	if len(tokens) == 0 {
		return "this object"
	}
	last := len(tokens) - 1
	if _, err := strconv.Atoi(tokens[last]); err == nil {
		return "an entry of " + subject(tokens[:last])
	}
	return strconv.Quote(tokens[last])
}

func hintOrList(word string, known []string) string {
	return cmp.Or(DidYouMean(word, known), "; known here: "+strings.Join(known, ", "))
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
