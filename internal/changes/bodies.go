package changes

import (
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/changes/schema"
	"github.com/ocsnap/ocsnap/internal/document/api"
)

func (d *differ) compareRequestBodies(u use, ops nodes) {
	bodies := resolve(get(ops, "requestBody"))
	required := each(get(bodies, "required"), (*contract.Node).IsTrue)
	switch {
	case bodies[was] != nil && bodies[now] != nil:
		d.compareRequired(u, bodies)
		d.compareContent(u, get(bodies, "content"))
	case bodies[was] != nil:
		d.record(u, change{
			rule: bodyRemoved, detail: "request body removed", at: ops,
			wire: Breaking, loses: true, gone: bodies[was],
		})
	case bodies[now] != nil:
		d.record(u, change{
			rule: bodyAdded, detail: presence(required[now]) + " request body added", at: ops,
			wire: classOf(required[now] && u.direction == request),
		})
	}
}

// compareContent compares two maps from media type to schema.
func (d *differ) compareContent(u use, contents nodes) {
	var extra two[[]string]
	compared := map[nodes]bool{}
	for _, s := range sides {
		for mediaType, own := range contents[s].Members() {
			other := api.Media(contents[s.other()], mediaType)
			if other == nil {
				extra[s] = append(extra[s], mediaType)
			} else if n := oriented(s, own, other); !compared[n] && (s == u.direction.writer() || api.Media(contents[s], other.Key()) == own) {
				compared[n] = true
				d.compareMedia(u, n)
			}
		}
	}
	if len(extra[was])+len(extra[now]) == 0 {
		return
	}
	// A client may ask for any media type that a response had, so that too is
	// an encoding that can be gone.
	lost := slices.ContainsFunc(extra[was], func(mediaType string) bool { return !strings.Contains(mediaType, "*") })
	d.record(u, change{
		rule: mediaTypeChanged, detail: "media type " + transition(each(extra, list)), at: contents,
		wire: classOf(lost || len(extra[u.direction.writer()]) > 0),
	})
}

func (d *differ) compareMedia(u use, n nodes) {
	d.compareEncodings(u, n)
	d.compareStreams(u, n)
	// OpenAPI 3.1 leaves out the schema of raw bytes, where 3.0 calls them a string.
	isRaw := func(n *contract.Node) bool {
		s := n.Get("schema").Resolve()
		return !strings.Contains(api.Essence(n.Key()), "json") && (s.Len() == 0 && s.Kind() != contract.Bool || s.Len() == 2 && s.Get("format").Text() == "binary")
	}
	if !isRaw(n[was]) || !isRaw(n[now]) {
		d.ask(u, n, "schema", false)
	}
}

// compareEncodings compares how the fields of a form are serialised.
func (d *differ) compareEncodings(u use, media nodes) {
	encodings := get(media, "encoding")
	for _, field := range keysOf(encodings) {
		if slices.ContainsFunc(media[:], func(n *contract.Node) bool {
			properties := n.Get("schema").Resolve().Get("properties")
			return properties != nil && properties.Get(field) == nil
		}) {
			continue // the field itself came or went
		}
		n := get(encodings, field)
		ways := each(n, func(n *contract.Node) string {
			return strings.TrimSpace(styleOf(n, "query").String() + " " + n.Get("contentType").Text())
		})
		if ways[was] != ways[now] {
			d.record(u, change{rule: encodingChanged, detail: "encoding of " + field + " " + transition(ways), at: media, wire: Breaking})
		}
		d.compareHeaders(u, n)
	}
}

// compareStreams compares x-effect-stream, which says how a stream is framed
// and how it reports a failure.
func (d *differ) compareStreams(u use, media nodes) {
	streams := get(media, "x-effect-stream")
	switch {
	case streams[was] == nil && streams[now] == nil:
	case streams[now] == nil:
		d.record(u, change{rule: streamChanged, detail: "x-effect-stream removed: failures are no longer described", at: media, wire: Breaking})
	case streams[was] == nil:
		d.record(u, change{rule: streamChanged, detail: "x-effect-stream added: the stream may end with a failure event", at: media, wire: Strict})
	default:
		streams = resolve(streams)
		for _, key := range keysOf(streams) {
			if key == "causeSchema" || key == "errorSchema" {
				d.ask(u, streams, key, false)
			} else if values := each(get(streams, key), schema.JSON); values[was] != values[now] {
				d.record(u, change{
					rule: streamChanged, detail: key + " " + transition(values), at: streams,
					wire: Breaking, undecided: key != "encoding" && key != "failureEvent",
				})
			}
		}
	}
}

// keysOf returns the member names of two objects.
func keysOf(n nodes) []string {
	var keys []string
	for _, s := range sides {
		for key := range n[s].Members() {
			keys = append(keys, key)
		}
	}
	return distinct(keys)
}
