package traffic

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
)

// eventSchema is what a document says of a stream's payloads. A variant is the
// branch of the payload's union that one event type selects.
type eventSchema struct {
	payload *contract.Node // nil if the document does not describe it
	// variants are keyed by type, or by "prefix*" for a branch tagged by a prefix.
	variants map[string][]*contract.Node
	// wrapped is set where the tagged value is the payload's member "payload", as on 1.x.
	wrapped bool

	failureEvent string
	cause        *contract.Node
}

// frameVerdict is the judgement of one frame.
type frameVerdict struct {
	variant    string // what the frame is counted under
	checked    bool
	mismatches []string
}

var prefixPattern = regexp.MustCompile(`^\^((?:[\w-]|\\[.-])+)(?:\[\\s\\S\]\*\??\$|\.\*\$?)?$`)

func newEventSchema(media *contract.Node) *eventSchema {
	effect := media.Get("x-effect-stream")
	s := &eventSchema{
		payload: payloadSchema(media), variants: map[string][]*contract.Node{},
		failureEvent: effect.Get("failureEvent").Text(), cause: effect.Get("causeSchema"),
	}
	union := s.payload
	if inner := s.payload.Resolve().At("/properties/payload"); inner != nil {
		union, s.wrapped = inner, true
	}
	s.collect(union, map[*contract.Node]bool{})
	return s
}

// payloadSchema finds the schema of a frame's data. Documents describe either
// the frame, whose data is a string with a contentSchema, or the payload itself.
func payloadSchema(media *contract.Node) *contract.Node {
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

func (s *eventSchema) collect(schema *contract.Node, visited map[*contract.Node]bool) {
	schema = schema.Resolve()
	if schema == nil || visited[schema] {
		return
	}
	visited[schema] = true
	for branch := range cmp.Or(schema.Get("anyOf"), schema.Get("oneOf")).Items() {
		s.collect(branch, visited)
	}
	for _, name := range tags(schema.At("/properties/type").Resolve()) {
		s.variants[name] = append(s.variants[name], schema)
	}
}

func tags(tag *contract.Node) []string {
	if literal := tag.Get("const"); literal != nil {
		return []string{literal.Text()}
	}
	if m := prefixPattern.FindStringSubmatch(tag.Get("pattern").Text()); m != nil {
		return []string{strings.ReplaceAll(m[1], `\`, "") + "*"}
	}
	var names []string
	for literal := range tag.Get("enum").Items() {
		names = append(names, literal.Text())
	}
	return names
}

// variantOf returns the key of the variant for an event type: literal tags come
// before prefixes, and a longer prefix before a shorter.
func (s *eventSchema) variantOf(eventType string) (string, bool) {
	if s.variants[eventType] != nil {
		return eventType, true
	}
	name := short(eventType)
	for end := len(name); end > 0; end-- {
		if key := name[:end] + "*"; s.variants[key] != nil {
			return key, true
		}
	}
	return name, false
}

func (o *Operation) eventTypes() []string {
	if o.events == nil {
		return nil
	}
	return slices.Collect(maps.Keys(o.events.variants))
}

// DescribesEvents reports whether the document has a schema for the payloads of the operation's stream.
func (o *Operation) DescribesEvents() bool {
	return o.events != nil && o.events.payload != nil
}

// FailureEvent returns the event name with which the document says that the
// operation's stream fails, or "".
func (o *Operation) FailureEvent() string {
	if o.events == nil {
		return ""
	}
	return o.events.failureEvent
}

func (s *Spec) checkFrame(op *Operation, e *Event) frameVerdict {
	events := cmp.Or(op.events, &eventSchema{})
	variant, declared := events.variantOf(e.Type)
	schema := events.payload
	switch branches := events.variants[variant]; {
	case events.failureEvent != "" && e.Frame.Event == events.failureEvent:
		variant, schema = events.failureEvent, events.cause
	case declared && len(branches) == 1 && !events.wrapped:
		schema = branches[0]
	}
	verdict := frameVerdict{variant: variant, checked: schema != nil}
	found := s.violations(schema, e.Raw)
	if len(found) > 0 && !declared && e.Type != "" && schema == events.payload && len(events.variants) > 0 {
		found = []string{"the document has no such event type on " + op.String()}
	}
	for _, line := range found {
		verdict.mismatches = append(verdict.mismatches, fmt.Sprintf("event %s: %s", cmp.Or(variant, "without a type"), line))
	}
	return verdict
}
