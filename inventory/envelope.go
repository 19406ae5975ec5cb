package inventory

import (
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/document/api"
)

// Envelope is how a success response wraps its payload.
type Envelope string

// The envelopes.
const (
	NoEnvelope   Envelope = "none"          // there is no body
	Data         Envelope = "data"          // {data}
	DataLocation Envelope = "data-location" // {data, location}
	CursorData   Envelope = "cursor-data"   // {cursor, data}
	DataHasMore  Envelope = "data-has-more" // {data, hasMore}
	SingleKey    Envelope = "single-key"    // an inline object with one key other than data
	Bare         Envelope = "bare"          // the body is the payload
)

var envelopesByKeys = map[string]Envelope{
	"data":          Data,
	"data,location": DataLocation,
	"cursor,data":   CursorData,
	"data,hasMore":  DataHasMore,
}

// envelopeOf also returns the key of a single-key envelope.
func envelopeOf(op *api.Operation) (Envelope, string) {
	if op.Success(func(string) bool { return true }) == nil {
		return NoEnvelope, ""
	}
	schema := op.Success(api.IsJSON).Get("schema")
	var keys []string
	for key := range schema.Resolve().Get("properties").Members() {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	if envelope, known := envelopesByKeys[strings.Join(keys, ",")]; known {
		return envelope, ""
	}
	if len(keys) == 1 && schema.Ref() == nil {
		return SingleKey, keys[0]
	}
	return Bare, ""
}
