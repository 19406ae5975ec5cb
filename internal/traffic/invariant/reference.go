package invariant

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/traffic"
)

// A gift is something that a request said or did, with the id or name that it is about.
type gift struct {
	how string
	of  string
}

// How a request gave an id. Besides these, a session's id says that a request to that session held it.
const (
	// anywhere is for every id of a write, and chosen for that of a thing to be made.
	anywhere = "anywhere"
	chosen   = "chosen"
	imported = "imported"
	// made is for an id in the answer to a write.
	made = "made"
	// contested is for a thing that two writes were aimed at, at once.
	contested = "contested"
	// outran is for a thing that an event was about before it began.
	outran = "outran"
	// blank is for the name of a member that was sent empty.
	blank = "blank"
)

func (m *Memory) give(how, of string) {
	if g := (gift{how, traffic.Abridge(of, maxValue)}); !m.given[g] {
		m.given[g], m.size = true, m.size+150
	}
}

// noteGifts notes the ids in a write. The server may store them without knowing them.
func (m *Memory) noteGifts(x *exchange) {
	isImport := strings.HasSuffix(x.op.Path, "/import") || strings.HasPrefix(x.op.Path, "/sync/")
	for _, id := range x.slots {
		m.give(anywhere, id)
	}
	x.body.Walk(func(v *value) {
		for _, member := range v.Members {
			id := text(member.Value)
			switch {
			case member.Value.Is(jsontree.String) && id == "":
				m.give(blank, member.Key)
			case id == "" || !namesID(member.Key):
			case isImport:
				m.give(imported, id)
				m.give(chosen, id)
				fallthrough
			default:
				m.give(anywhere, id)
				m.give(x.slots["sessionID"], id)
				if member.Key == "id" || m.options.V1 && member.Key == "messageID" {
					m.give(chosen, id)
				}
			}
		}
	})
}

// blank reports whether a member is an empty string that no request had.
func (m *Memory) blank(object *value, name string) bool {
	v := object.Get(name)
	return v.Is(jsontree.String) && v.Text == "" && !m.given[gift{blank, name}]
}

// A scope is where an object stands.
type scope struct {
	session, folder string
	// free is set within metadata, whose ids may be of any session.
	free   bool
	weight int
	event  *event
}

// references holds that each id in a value names something that was announced, under the right session.
func (m *Memory) references(at place, root *value, outer scope) {
	walk(root, "", outer, func(object *value, pointer string, in scope) scope {
		id := text(object.Get("id"))
		in.free = in.free || strings.HasSuffix(pointer, "/metadata")
		switch {
		case prefixOf(id) == "ses":
			in.session = id
		case object.Get("sessionID") != nil:
			in.session = text(object.Get("sessionID"))
		case pointer == "/boundary":
			in.session = text(root.Get("parentID"))
		}
		if of := text(object.Get("messageID")); of != "" && id != "" && !m.options.V1 && (strings.HasSuffix(pointer, "/source") || strings.HasSuffix(pointer, "/tool")) {
			m.referToCall(at.under(pointer+"/id"), of, id, in)
		}
		for _, member := range object.Members {
			switch id := text(member.Value); {
			case prefixOf(member.Key) == "ses":
				m.refer(at.under(pointer+"/*"), member.Key, scope{weight: in.weight})
			case !namesID(member.Key) && member.Key != "to":
			case id != "":
				// The answer to an ask that needed none has an id of nothing.
				if effect := object.Get("effect"); effect == nil || text(effect) == "ask" {
					m.refer(at.under(pointer+"/"+token(member.Key)), id, in)
				}
			case in.event != nil && m.blank(object, member.Key):
				m.fault(in.event, at.under(pointer+"/"+token(member.Key)).breach(traffic.RuleReference, "", "is empty"))
			}
		}
		return in
	})
}

// announced returns the kind of an id that events announce.
func (m *Memory) announced(id string, in scope) (k kind, ok bool) {
	k, ok = kindByPrefix[prefixOf(id)]
	if e := in.event; ok && m.options.V1 && e != nil && (strings.HasPrefix(e.Type, "session.next.") || strings.Contains(e.Type, ".v2.")) {
		ok = k == session // the preview of 2.x has things of its own
	}
	return k, ok
}

// eventBehind returns the event that a message has its id from, if any.
func (m *Memory) eventBehind(messageID string) (eventNote, bool) {
	note, ok := m.events["evt_"+strings.TrimPrefix(messageID, "msg_")]
	return note, ok
}

// referToCall is for an object that names a tool's call by its id, beside that of its message.
func (m *Memory) referToCall(at place, messageID, callID string, in scope) {
	m.claim(in.weight, func() *Breach {
		owner := m.find(message, messageID)
		if owner == nil || owner.isLoose() || !m.ours(owner.session, "") || m.given[gift{anywhere, callID}] || m.find(part, partID(messageID, "tool", callID)) != nil {
			return nil
		}
		return at.breach(traffic.RuleReference, callID+" in "+messageID, "names a call that its message does not have")
	})
}

func (m *Memory) refer(at place, id string, in scope) {
	k, ok := m.announced(id, in)
	if !ok {
		return
	}
	m.claim(in.weight, func() *Breach {
		s := m.find(session, in.session)
		t := m.find(k, id)
		owner := ""
		switch note, ofEvent := m.eventBehind(id); {
		case s != nil && (s.loose || s.log.inherited && k != session):
			return nil
		case k == message && t == nil && ofEvent:
			owner = note.session
		case k == message && t == nil:
			t = m.find(inboxItem, id)
		}
		if t != nil && t.session != nil && k != session && !t.isLoose() {
			owner = t.session.id
		}
		switch {
		case t == nil && owner == "" && !m.given[gift{anywhere, id}] && m.ours(s, in.folder) && (m.whole || k != session || id == in.session && in.event != nil):
			return at.breach(traffic.RuleReference, id, "names %s that was never announced", k.one())
		case owner != "" && prefixOf(in.session) == "ses" && owner != in.session && !in.free && !m.given[gift{in.session, id}] &&
			m.ours(cmp.Or(s, m.find(session, owner)), in.folder):
			return at.breach(traffic.RuleReference, fmt.Sprintf("%s is of %s, not %s", id, owner, in.session), "names %s of another session", k.one())
		}
		return nil
	})
}
