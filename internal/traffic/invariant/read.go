package invariant

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/traffic"
)

// The reads that say most of a session.
const (
	getSession    = "GET /api/session/{sessionID}"
	listMessages  = "GET /api/session/{sessionID}/message"
	listInbox     = "GET /api/session/{sessionID}/inbox"
	listActive    = "GET /api/session/active"
	getSessionV1  = "GET /session/{sessionID}"
	listMessageV1 = "GET /session/{sessionID}/message"
)

// lists holds the operations that list all the things of one kind that a session has.
var lists = map[string]kind{
	listMessages: message, listMessageV1: message, listInbox: inboxItem,
	"GET /api/session/{sessionID}/form":       form,
	"GET /api/session/{sessionID}/permission": permission,
}

// pageSize is the fewest items that a list without a limit may end a page at.
const pageSize = 50

// read holds each thing in an answer against what the events say of it.
func (m *Memory) read(x *exchange) {
	listed := map[string]bool{}
	var order []*thing
	walk(x.answer, "", true, func(object *value, pointer string, described bool) bool {
		key, ok := m.described(object)
		if described = described && !strings.HasSuffix(pointer, "/metadata"); !ok || !described {
			return described
		}
		listed[key.id] = true
		if t := m.things[key]; t != nil && key.kind == message && !t.isLoose() {
			order = append(order, t)
		}
		m.compare(x, x.place.under(pointer), key, object)
		if key.kind == message && !m.options.V1 {
			m.readParts(x, x.place.under(pointer+"/content"), key.id, items(object.Get("content")))
		}
		return true
	})
	m.readCatalog(x)
	if x.op.String() == listActive {
		m.readActive(x)
	}
	s := m.find(session, x.slots["sessionID"])
	if s == nil || x.query.Has("cursor") || x.query.Has("type") || x.query.Has("before") {
		return
	}
	limit, err := strconv.Atoi(x.query.Get("limit"))
	if err != nil {
		limit = pageSize
	}
	k, isList := lists[x.op.String()]
	if isList && max(len(items(x.answer)), len(items(x.answer.Get("data")))) >= limit {
		return
	}
	s.log.read[x.op.String()] = x.sent
	if isList {
		m.readList(x, s, k, listed, order)
	}
}

// described returns the thing that an object describes.
func (m *Memory) described(object *value) (thingKey, bool) {
	id := text(object.Get("id"))
	k, ok := kindByPrefix[prefixOf(id)]
	switch {
	case k == message && object.Get("delivery") != nil:
		k = inboxItem
	case k == permission && object.Get("effect") != nil:
		ok = false // a verdict
	}
	return thingKey{k, id}, ok
}

// compare claims that each fact of an object is one that the thing has had since the request.
func (m *Memory) compare(x *exchange, at place, key thingKey, object *value) {
	m.claim(x.weight/8, func() *Breach {
		t := m.things[key]
		if t == nil {
			return m.unannounced(x, at, key)
		}
		if t.isLoose() || !m.ours(t.session, t.folder) {
			return nil
		}
		since := x.since(t)
		// A settled form can still be read, and a prompt that is sent again is answered as before.
		lingers := (t.kind == form || t.kind == inboxItem) && !strings.HasSuffix(at.at.Pointer, "/*")
		if t.endedBefore(since) && !lingers {
			return at.breach(traffic.RuleReadBack, t.id, "is %s that was announced as gone", t.kind.one())
		}
		var lostNumber *Breach
		for _, fact := range t.names {
			got := factOf(object, fact)
			if t.allows(fact, got, since) || x.excuses(t, fact) {
				continue
			}
			last, there := t.latest(fact), at.under("/"+strings.TrimSuffix(fact, "?"))
			detail := fmt.Sprintf("of %s it is %s, and the event has %s", t.id, got, last.value)
			if !t.allows(fact, factOf(finite(object), fact), since) {
				return there.breach(traffic.RuleReadBack, detail, "differs from the event %s", last.by)
			}
			// This has a line of its own, so that its tolerance excuses no other difference.
			lostNumber = there.breach(traffic.RuleReadBack, detail, "has a number that is not finite where the event %s has null", last.by)
		}
		return lostNumber
	})
}

// finite returns a value with null for each number that JSON has to spell as a text.
func finite(v *value) *value {
	v = v.Clone()
	v.Walk(func(v *value) {
		if spelt := text(v); spelt == "Infinity" || spelt == "-Infinity" || spelt == "NaN" {
			v.Kind, v.Text = jsontree.Null, "null"
		}
	})
	return v
}

// excuses reports whether an answer need not have a fact as the events give it.
func (x *exchange) excuses(t *thing, fact string) bool {
	switch {
	case t.kind == session && strings.HasPrefix(fact, "tokens/"):
		// Totals are announced a moment later, and one may overtake the other.
		return !x.readsBack || t.running().open()
	case t.kind == form && strings.HasPrefix(fact, "state/"):
		return x.answer.At("/data/state") == nil
	}
	return false
}

// unannounced is for an object whose event has not come. That its id names something is a claim of its own.
func (m *Memory) unannounced(x *exchange, at place, key thingKey) *Breach {
	s := m.find(session, x.slots["sessionID"])
	switch {
	case s == nil || s.loose || s.log.inherited || !s.log.ours:
		if x.writes() {
			return undecided
		}
		return nil
	case !m.options.V1 && (key.kind == part || key.kind == message && (m.find(inboxItem, key.id) != nil || m.makesMessages(key.id))):
		return at.breach(traffic.RuleReadBack, key.id, "is %s that was never announced", key.kind.one())
	}
	return undecided
}

// makesMessages reports whether a message has the id of an event whose type says when it makes one.
func (m *Memory) makesMessages(id string) bool {
	note, _ := m.eventBehind(id)
	return slices.ContainsFunc(m.effects[note.eventType], func(f effect) bool { return f.kind == message })
}

// readParts holds the content of a 2.x message against the events of its step.
func (m *Memory) readParts(x *exchange, at place, messageID string, content []*value) {
	owner := m.find(message, messageID)
	if owner != nil && owner.isLoose() {
		return
	}
	counts, listed := map[string]int{}, map[string]bool{}
	for _, object := range content {
		partType := text(object.Get("type"))
		within := strconv.Itoa(counts[partType])
		if counts[partType]++; partType == "tool" {
			within = text(object.Get("id"))
		}
		if id := partID(messageID, partType, within); partType == "text" || partType == "reasoning" || partType == "tool" {
			listed[id] = true
			m.compare(x, at.under("/*"), thingKey{part, id}, object)
		}
	}
	if owner == nil || !m.ours(owner.session, "") {
		return
	}
	for _, t := range owner.parts {
		if t.born < x.since(t) && !listed[t.id] {
			m.note(at.breach(traffic.RuleReadBack, t.id, "lacks %s that was announced", part.one()))
		}
	}
}

// readList claims that a whole list has what began before the request and has not ended, messages in their order.
func (m *Memory) readList(x *exchange, s *thing, k kind, listed map[string]bool, order []*thing) {
	if !s.log.ours {
		return
	}
	at := x.place
	if !m.options.V1 {
		at = at.under("/data")
	}
	for _, t := range s.log.things {
		if t.kind == k && !listed[t.id] && t.born < x.since(t) {
			m.claim(200, func() *Breach {
				if t.ended != 0 || t.isLoose() || s.ended != 0 {
					return nil
				}
				return at.breach(traffic.RuleReadBack, t.id, "lacks %s that was announced", k.one())
			})
		}
	}
	byBirth := func(a, b *thing) int { return int(a.born - b.born) }
	if !m.options.V1 && !slices.IsSortedFunc(order, byBirth) {
		if slices.Reverse(order); !slices.IsSortedFunc(order, byBirth) {
			m.note(at.breach(traffic.RuleReadBack, s.id, "is not in the order of the events"))
		}
	}
}

// readActive claims that each execution which is not running has ended.
func (m *Memory) readActive(x *exchange) {
	for _, s := range m.sessions {
		running := s.running()
		if running.open() && running.began < x.sent && s.log.ours && x.answer.At("/data").Get(s.id) == nil {
			m.claim(200, func() *Breach {
				if !running.open() || s.ended != 0 || s.loose {
					return nil
				}
				return x.place.under("/data").breach(traffic.RuleLifecycle, s.id, "lacks a session whose %s has not ended", execution)
			})
		}
	}
}

// missed claims that a session which is not found has been deleted.
func (m *Memory) missed(x *exchange) {
	s := m.find(session, x.slots["sessionID"])
	if op := x.op.String(); s == nil || op != getSession && op != getSessionV1 || !s.log.ours || s.born > x.since(s) {
		return
	}
	s.log.read[x.op.String()] = x.sent
	if tag := text(x.answer.Get("_tag")); tag != "SessionNotFoundError" && !m.options.V1 {
		return
	}
	m.claim(x.weight, func() *Breach {
		if s.ended != 0 || s.loose {
			return nil
		}
		at := x.place
		at.at.In = traffic.InStatus
		return at.breach(traffic.RuleReadBack, s.id, "is for a session that no event deleted")
	})
}
