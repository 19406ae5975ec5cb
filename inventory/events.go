package inventory

import (
	"cmp"
	"slices"

	"github.com/ocsnap/ocsnap/contract"
)

// An Event is one type of payload on an SSE stream.
type Event struct {
	// Type ends in "*" for a prefix-tagged arm.
	Type string `json:"type"`
	// Durability is "durable" for an event with the envelope that places it in
	// an aggregate's log, "ephemeral" for one without, and "either" where the
	// envelope is optional, as on 1.x.
	Durability string `json:"durability"`
	Schema     string `json:"schema"`
	// Streams holds the ids of the operations that carry it.
	Streams []string `json:"streams"`
}

func events(doc *contract.Document) []Event {
	all := []Event{}
	for _, op := range doc.Operations() {
		for _, arm := range arms(payload(op)) {
			durability := durabilityOf(arm)
			tags, prefix := tagOf(arm, "type")
			if prefix != "" {
				tags = []string{prefix + "*"}
			}
			for _, tag := range tags {
				i := slices.IndexFunc(all, func(e Event) bool { return e.Type == tag && e.Durability == durability })
				if i < 0 {
					i, all = len(all), append(all, Event{Type: tag, Durability: durability, Schema: nameOf(doc, arm)})
				}
				if !slices.Contains(all[i].Streams, label(op)) {
					all[i].Streams = append(all[i].Streams, label(op))
				}
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Event) int { return cmp.Compare(a.Type, b.Type) })
	return all
}

func durabilityOf(event *contract.Node) string {
	switch {
	case event.At("/properties/durable") == nil:
		return "ephemeral"
	case requires(event, "durable"):
		return "durable"
	}
	return "either"
}

// payload returns the schema of a stream's events, or nil if the operation is
// no stream or does not describe them. A document gives the frame, whose data
// is JSON text; or, on 1.x, the event itself, which may be wrapped in payload.
func payload(op contract.Operation) *contract.Node {
	schema := successSchema(op, isEventStream).Resolve()
	if schema.At("/properties/event") != nil && schema.At("/properties/data") != nil {
		schema = schema.At("/properties/data").Resolve()
	}
	if schema.Get("type").Text() == "string" {
		schema = schema.Get("contentSchema").Resolve()
	}
	if wrapped := schema.At("/properties/payload"); wrapped != nil && schema.At("/properties/type") == nil {
		return wrapped
	}
	if schema.Len() == 0 {
		return nil
	}
	return schema
}

// label returns an operation's id, or its route for want of one.
func label(op contract.Operation) string {
	return cmp.Or(op.ID, route(op))
}

func route(op contract.Operation) string { return op.Method + " " + op.Path }
