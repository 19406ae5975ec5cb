package api

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/openapi"
)

// Events is what a document says of a stream's frames.
type Events struct {
	// Payload is the schema of a frame's data, or nil if the document has none.
	Payload *contract.Node
	// Variants are the arms of the payload's union, in the document's order.
	// Several may have one name.
	Variants []Variant
	// FailureEvent is the event name of the frame with which the stream fails, or "".
	FailureEvent string

	cause    *contract.Node
	byName   map[string]Variant // with the schema to check a frame's data by
	prefixes []string           // the longest first
}

// A Variant is one type of event.
type Variant struct {
	// Name is the type, or "prefix*" for the types that start with a prefix.
	Name   string
	Schema *contract.Node
	// Declared is set when the payload's union has an arm for the type.
	Declared bool
}

// Described reports whether the document has a schema for the payloads.
func (e *Events) Described() bool { return e.Payload != nil }

// Types returns the names of the variants, sorted, each once.
func (e *Events) Types() []string { return slices.Sorted(maps.Keys(e.byName)) }

// Variant returns what a frame is, given its event field and the type in its
// payload. A literal tag comes before a prefix, and a longer prefix before a
// shorter. The result's Schema is for the frame's whole data, and may be nil.
func (e *Events) Variant(frameEvent, eventType string) Variant {
	if frameEvent != "" && frameEvent == e.FailureEvent {
		return Variant{Name: frameEvent, Schema: e.cause}
	}
	if variant, ok := e.byName[eventType]; ok {
		return variant
	}
	for _, prefix := range e.prefixes {
		if strings.HasPrefix(eventType, prefix) {
			return e.byName[prefix+"*"]
		}
	}
	return Variant{Name: eventType, Schema: e.Payload}
}

func eventsOf(media *contract.Node) *Events {
	effect := media.Get("x-effect-stream").Resolve()
	e := &Events{
		Payload: payloadOf(media), byName: map[string]Variant{},
		FailureEvent: effect.Get("failureEvent").Text(), cause: effect.Get("causeSchema"),
	}
	// On 1.x the tagged value may be wrapped, as the member "payload".
	if properties := e.Payload.Resolve().Get("properties"); properties.Get("payload") != nil && properties.Get("type") == nil {
		e.collect(properties.Get("payload"), false, map[*contract.Node]bool{})
	} else {
		e.collect(e.Payload, true, map[*contract.Node]bool{})
	}
	slices.SortFunc(e.prefixes, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return e
}

// payloadOf finds the schema of a frame's data. Documents describe either the
// frame, whose data is a string with a contentSchema, or the payload itself.
func payloadOf(media *contract.Node) *contract.Node {
	schema := cmp.Or(media.Get("itemSchema"), media.Get("schema"))
	properties := schema.Resolve().Get("properties")
	if data := properties.Get("data"); data != nil && properties.Get("type") == nil {
		schema = data
	}
	if schema.Resolve().Get("type").Text() == "string" {
		schema = cmp.Or(schema.Get("contentSchema"), schema.Resolve().Get("contentSchema"))
	}
	if schema.Resolve().Len() == 0 {
		return nil
	}
	return schema
}

// collect adds the variants in a schema. whole says that nothing on the way to
// it asks more of the data, so that an arm can be checked in the payload's stead.
func (e *Events) collect(schema *contract.Node, whole bool, seen map[*contract.Node]bool) {
	for ; schema.Ref() != nil; schema = schema.Ref() {
		whole = whole && constraints(schema) == 0
	}
	if seen[schema] {
		return
	}
	seen[schema] = true
	before := len(e.Variants)
	for _, branch := range Branches(schema) {
		e.collect(branch, whole && constraints(schema) == 1, seen)
	}
	if len(e.Variants) > before {
		return
	}
	tag := schema.At("/properties/type")
	names := Literals(tag)
	if prefix, _ := prefixOf(tag); names == nil && prefix != "" {
		names, e.prefixes = []string{prefix + "*"}, append(e.prefixes, prefix)
	}
	for _, name := range names {
		variant := Variant{Name: name, Schema: schema, Declared: true}
		e.Variants = append(e.Variants, variant)
		if _, shared := e.byName[name]; shared || !whole {
			variant.Schema = e.Payload
		}
		e.byName[name] = variant
	}
}

// constraints counts a schema's keywords, $ref aside.
func constraints(schema *contract.Node) (n int) {
	for keyword := range schema.Members() {
		if keyword == "const" || openapi.IsKeyword(keyword) {
			n++
		}
	}
	return n
}
