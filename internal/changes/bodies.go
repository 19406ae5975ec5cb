package changes

import (
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/changes/schema"
	"github.com/ocsnap/ocsnap/internal/changes/serial"
	"github.com/ocsnap/ocsnap/internal/document/api"
)

func (d *differ) compareRequestBodies(u use, ops nodes) {
	bodies := resolve(get(ops, "requestBody"))
	required := isRequired(bodies)
	switch {
	case bodies[was] != nil && bodies[now] != nil:
		d.compareRequired(u, bodies, required)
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
			other := api.MediaEntry(contents[s.other()], mediaType)
			if other == nil {
				extra[s] = append(extra[s], mediaType)
			} else if n := oriented(s, own, other); !compared[n] {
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
	// It does not ask for one that is new, as long as what it knows is still listed.
	stays := false
	for n := range compared {
		stays = stays || api.Essence(n[was].Key()) == api.Essence(n[now].Key())
	}
	writer := u.direction.writer()
	d.record(u, change{
		rule: mediaTypeChanged, detail: "media type " + transition(each(extra, list)), at: contents,
		wire: classOf(lost || len(extra[writer]) > 0 && (writer == was || !stays)),
	})
}

func (d *differ) compareMedia(u use, entries nodes) {
	media := resolve(entries)
	d.compareStreams(u, media)
	mediaType := entries[now].Key()
	if strings.Contains(mediaType, "*") {
		mediaType = entries[was].Key()
	}
	whole, items := get(media, "schema"), get(media, "itemSchema")
	for _, s := range sides {
		if items[s] != nil || whole[s.other()] != nil || items[s.other()] == nil {
			continue
		}
		if list := whole[s].Resolve(); isPlainList(list) {
			whole[s], items[s] = nil, list.Get("items")
		} else if api.IsEventStream(mediaType) {
			// Before itemSchema, the schema of an event stream was that of a frame.
			whole[s], items[s] = nil, whole[s]
		}
	}
	if items != (nodes{}) {
		d.ask(u, media, items, asJSON)
	}
	ways := each(media, func(n *contract.Node) serial.Way { return serial.OfMedia(mediaType, n) })
	if ways[now].Layout == serial.Form {
		d.compareEncodings(d.ask(u, media, whole, ways), media, ways)
	} else if !isRaw(entries[was].Key(), whole[was]) || !isRaw(entries[now].Key(), whole[now]) {
		d.ask(u, media, whole, ways)
	}
}

// isPlainList reports whether a schema says no more of a stream than an itemSchema does.
func isPlainList(n *contract.Node) bool {
	for keyword := range n.Members() {
		if keyword != "type" && keyword != "items" && schema.Judged(keyword) {
			return false
		}
	}
	return n.Get("type").Text() == "array"
}

// isRaw reports whether a body is any bytes at all. OpenAPI 3.1 leaves out their
// schema, where 3.0 calls them a string.
func isRaw(mediaType string, n *contract.Node) bool {
	for ; n != nil; n = n.Ref() {
		for keyword, value := range n.Members() {
			bytes := keyword == "type" && value.Text() == "string" && n.Get("format") != nil || keyword == "format" && value.Text() == "binary"
			if !bytes && keyword != "$ref" && schema.Judged(keyword) {
				return false
			}
		}
		if n.Kind() == contract.Bool {
			return false
		}
	}
	return !strings.Contains(api.Essence(mediaType), "json")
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
				d.ask(u, streams, get(streams, key), asJSON)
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
