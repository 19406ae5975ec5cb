package traffic

import (
	"cmp"
	"encoding/json"
	"strings"
)

// Event is one frame of an event stream, with the fields that either runtime
// addresses it by. A field that the event lacks is empty.
type Event struct {
	Type, ID  string
	SessionID string
	Directory string
	Durable   *Durable
	// Data is the member data, or on 1.x properties. Raw is the whole payload.
	Data, Raw json.RawMessage
	Frame     Frame
}

// Durable is the envelope of an event that was committed to an aggregate's log.
type Durable struct {
	AggregateID string `json:"aggregateID"`
	Seq         int64  `json:"seq"`
	Version     int    `json:"version"`
}

type envelope struct {
	Type       string          `json:"type"`
	ID         string          `json:"id"`
	Durable    *Durable        `json:"durable"`
	Data       json.RawMessage `json:"data"`
	Properties json.RawMessage `json:"properties"`
	Location   struct {
		Directory string `json:"directory"`
	} `json:"location"`
	// The global stream of 1.x wraps each event.
	Directory string    `json:"directory"`
	Payload   *envelope `json:"payload"`
}

type sessionRef struct {
	SessionID string `json:"sessionID"`
}

// parseEvent takes what it can from a frame; judging it is the schema's job.
func parseEvent(item sseItem) *Event {
	var outer envelope
	_ = json.Unmarshal(item.data, &outer)
	inner := cmp.Or(outer.Payload, &outer)
	e := &Event{
		Type: inner.Type, ID: inner.ID, Durable: inner.Durable, Data: inner.Data, Raw: item.data, Frame: item.Frame,
		Directory: cmp.Or(inner.Location.Directory, outer.Directory),
	}
	if e.Data == nil {
		e.Data = inner.Properties
	}
	var data struct {
		sessionRef
		Form, Info, Part sessionRef
	}
	_ = json.Unmarshal(e.Data, &data)
	e.SessionID = cmp.Or(data.SessionID, data.Form.SessionID, data.Info.SessionID, data.Part.SessionID)
	return e
}

// maxRemembered bounds what an order holds; it then starts afresh.
const maxRemembered = 1 << 16

// order checks what no schema can: that one stream repeats no event, and that
// each aggregate's sequence rises.
type order struct {
	ids  map[[2]string]bool
	seqs map[string]int64
}

func (o *order) check(at Finding, e *Event) []Finding {
	if o.ids == nil || len(o.ids)+len(o.seqs) > maxRemembered {
		o.ids, o.seqs = map[[2]string]bool{}, map[string]int64{}
	}
	if id := [2]string{short(e.Type), short(e.ID)}; e.ID != "" {
		if o.ids[id] {
			return []Finding{at.about(RuleOrder, "repeated, with the same id")}
		}
		o.ids[id] = true
	}
	if e.Durable == nil {
		return nil
	}
	aggregate := short(e.Durable.AggregateID)
	last, known := o.seqs[aggregate]
	o.seqs[aggregate] = e.Durable.Seq
	// A deleted session's id can be used again, with a new log.
	if strings.HasSuffix(e.Type, ".deleted") {
		delete(o.seqs, aggregate)
	}
	if known && e.Durable.Seq <= last {
		return []Finding{at.about(RuleOrder, "out of order, its durable sequence does not rise")}
	}
	return nil
}

// short bounds a name that a server chose.
func short(name string) string {
	return Abridge(name, 120)
}
