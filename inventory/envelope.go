package inventory

import (
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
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
func envelopeOf(op contract.Operation) (Envelope, string) {
	if successSchema(op, func(string) bool { return true }) == nil {
		return NoEnvelope, ""
	}
	schema := successSchema(op, isJSON)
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

// successSchema returns the schema of the first 2xx body whose media type is
// wanted. For a body without a schema it returns the media type's object,
// which says nothing when read as one.
func successSchema(op contract.Operation, wanted func(mediaType string) bool) *contract.Node {
	for status, response := range op.Node.Get("responses").Members() {
		if !strings.HasPrefix(status, "2") {
			continue
		}
		for mediaType, media := range response.Resolve().Get("content").Members() {
			essence, _, _ := strings.Cut(strings.ToLower(mediaType), ";")
			if !wanted(strings.TrimSpace(essence)) {
				continue
			}
			if schema := media.Get("schema"); schema != nil {
				return schema
			}
			return media
		}
	}
	return nil
}

func isJSON(mediaType string) bool {
	return mediaType == "application/json" || strings.HasSuffix(mediaType, "+json")
}

func isEventStream(mediaType string) bool { return mediaType == "text/event-stream" }
