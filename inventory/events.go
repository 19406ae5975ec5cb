package inventory

import (
	"cmp"
	"slices"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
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

func events(model *api.Model) []Event {
	all := []Event{}
	for _, op := range model.Operations() {
		for _, variant := range op.Events().Variants {
			durability := durabilityOf(variant.Schema)
			i := slices.IndexFunc(all, func(e Event) bool { return e.Type == variant.Name && e.Durability == durability })
			if i < 0 {
				i, all = len(all), append(all, Event{Type: variant.Name, Durability: durability, Schema: nameOf(model.Document, variant.Schema)})
			}
			if !slices.Contains(all[i].Streams, op.Name()) {
				all[i].Streams = append(all[i].Streams, op.Name())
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
	case api.Requires(event, "durable"):
		return "durable"
	}
	return "either"
}
