package changes

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/changes/schema"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/document/treediff"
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
	d.record(u, change{
		rule: mediaTypeChanged, detail: "media type " + transition(each(extra, list)), at: contents,
		wire: classOf(lost || len(extra[u.direction.writer()]) > 0),
	})
}

func (d *differ) compareMedia(u use, entries nodes) {
	media := resolve(entries)
	d.compareEncodings(u, media)
	d.compareStreams(u, media)
	whole, items := get(media, "schema"), get(media, "itemSchema")
	for _, s := range sides {
		// Before itemSchema, the schema of an event stream was that of a frame.
		if api.IsEventStream(entries[s].Key()) && items[s] == nil && whole[s.other()] == nil && items[s.other()] != nil {
			whole[s], items[s] = nil, whole[s]
		}
	}
	if items != (nodes{}) {
		d.askAt(u, media, items, false)
	}
	if !isRaw(entries[was].Key(), whole[was]) || !isRaw(entries[now].Key(), whole[now]) {
		d.askAt(u, media, whole, false)
	}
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

// compareEncodings compares how the fields of a form are serialised.
func (d *differ) compareEncodings(u use, media nodes) {
	encodings := get(media, "encoding")
	for _, field := range keysOf(encodings) {
		if lacksField(media[was], field) || lacksField(media[now], field) {
			continue // the field itself came or went
		}
		n := resolve(get(encodings, field))
		ways := each(n, func(n *contract.Node) string {
			return strings.TrimSpace(styleOf(n, "query").String() + " " + n.Get("contentType").Text())
		})
		if ways[was] != ways[now] {
			d.record(u, change{rule: encodingChanged, detail: "encoding of " + field + " " + transition(ways), at: media, wire: Breaking})
		}
		if set := each(get(n, "allowReserved"), (*contract.Node).IsTrue); set[was] != set[now] {
			detail := "allowReserved of " + field + " is now " + strconv.FormatBool(set[now])
			d.record(u, change{rule: encodingChanged, detail: detail, at: media, wire: classOf(set[u.direction.writer()])})
		}
		d.compareHeaders(u, n)
	}
	for _, key := range []string{"prefixEncoding", "itemEncoding"} {
		if treediff.Deep(media[was].Get(key), media[now].Get(key)) != nil {
			d.record(u, change{rule: encodingChanged, detail: key + " changed", at: media, wire: Breaking, undecided: true})
		}
	}
}

// lacksField reports whether a form lists its fields, and that one is not among them.
func lacksField(media *contract.Node, field string) bool {
	form := media.Get("schema").Resolve()
	return form.Get("properties") != nil && cmp.Or(form.Get("properties").Get(field), form.Get("allOf"), form.Get("anyOf"), form.Get("oneOf")) == nil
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
