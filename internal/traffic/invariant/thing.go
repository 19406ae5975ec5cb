package invariant

import (
	"slices"
	"strings"
)

// A kind of thing is named as findings name it.
type kind string

const (
	session    kind = "session"
	message    kind = "message"
	part       kind = "part of a message"
	inboxItem  kind = "inbox item"
	permission kind = "permission request"
	form       kind = "form"
	question   kind = "question"
	terminal   kind = "terminal"
	shell      kind = "shell"
)

// one returns the kind with its article.
func (k kind) one() string {
	if strings.IndexAny(string(k), "aeiou") == 0 {
		return "an " + string(k)
	}
	return "a " + string(k)
}

// kindByPrefix has the ids that events announce. An inbox item has the id of the message that it becomes.
var kindByPrefix = map[string]kind{
	"ses": session, "msg": message, "prt": part, "per": permission, "frm": form, "que": question, "pty": terminal, "sh": shell,
}

type thingKey struct {
	kind kind
	id   string
}

// A thing is something that an event announced.
type thing struct {
	thingKey
	// session is the one that it is or belongs to, if that was seen to begin.
	session *thing
	folder  string
	// birth is the event that announced it, kept only for an inbox item.
	birth       *value
	born, ended tick
	endedBy     string
	// parts holds those of a 2.x message.
	parts []*thing
	// past holds the types of the events that can happen to it only once.
	past []string
	// loose marks one that may change or go without an event, or whose id is used again.
	loose bool

	facts map[string][]version
	names []string // of the facts, oldest first
	log   *sessionLog
}

// A version is what a fact was from one event on.
type version struct {
	since tick
	value string
	by    string // the event's type
}

// anything is the value of a fact that the events do not give.
const anything = ""

// sessionLog is what only a session has.
type sessionLog struct {
	ours bool
	// inherited marks a fork or an import, whose first messages no event announces.
	inherited bool
	// blind marks one whose spans cannot be followed, as after an event too long to look into.
	blind   bool
	things  []*thing
	folders []string
	spans   map[spanKey]*span
	// aliases gives the message of a shell or of the running compaction.
	aliases map[string]string
	seq     int64
	// Each of these is set while the session may take numbers that the live stream leaves out.
	maySkip, untitled bool

	// changed is when an event last came, and read when each operation was last asked.
	changed tick
	read    map[string]tick
}

func (m *Memory) find(k kind, id string) *thing { return m.things[thingKey{k, id}] }

func (m *Memory) add(key thingKey, s *thing, folder string) *thing {
	t := &thing{thingKey: thingKey{key.kind, strings.Clone(key.id)}, session: s, folder: folder, born: m.now, facts: map[string][]version{}}
	m.things[t.thingKey], m.size = t, m.size+500
	switch {
	case key.kind == session:
		t.session, t.log = t, &sessionLog{spans: map[spanKey]*span{}, aliases: map[string]string{}, read: map[string]tick{}, seq: -1}
		m.sessions = append(m.sessions, t)
	case s != nil:
		s.log.things = append(s.log.things, t)
	}
	return t
}

// set adds to a fact's history. What its birth says of a thing has always been so.
func (m *Memory) set(t *thing, fact, to, by string) {
	history, since := t.facts[fact], m.now
	if history == nil {
		t.names = append(t.names, fact)
		history = []version{{value: anything}}
		if t.born == m.now {
			history, since = nil, 0
		}
	}
	if len(history) == 0 || history[len(history)-1].value != to {
		t.facts[fact], m.size = append(history, version{since, to, by}), m.size+len(to)+100
	}
}

// latest returns a fact's last version.
func (t *thing) latest(fact string) version {
	if history := t.facts[fact]; len(history) > 0 {
		return history[len(history)-1]
	}
	return version{value: anything}
}

// allows reports whether a fact had a value at some time from a tick on.
func (t *thing) allows(fact, got string, from tick) bool {
	for _, v := range slices.Backward(t.facts[fact]) {
		if v.value == got || v.value == anything {
			return true
		}
		if v.since < from {
			break
		}
	}
	return false
}

func (t *thing) isLoose() bool { return t.loose || t.session != nil && t.session.loose }

// endedBefore reports whether a thing had gone by a tick, alone or with its session.
func (t *thing) endedBefore(at tick) bool {
	return t.ended != 0 && t.ended < at || t.kind == message && t.session != nil && t.session.endedBefore(at)
}

// loosen gives up on the things of some kinds.
func loosen(things []*thing, kinds ...kind) {
	for _, t := range things {
		t.loose = t.loose || t.ended == 0 && slices.Contains(kinds, t.kind)
	}
}
