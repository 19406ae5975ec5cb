package invariant

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/traffic"
)

// apply has an event do to things what its type does.
func (m *Memory) apply(e *event) {
	effects, listed := m.effects[e.Type]
	if !listed {
		effects = effectsByName(e)
	}
	for _, f := range effects {
		m.affect(e, f, e.data, listed)
	}
	m.aftermath(e)
}

// affect holds that a thing begins once, before all else, and ends once.
func (m *Memory) affect(e *event, f effect, data *value, listed bool) {
	key := thingKey{f.kind, f.id(e)}
	if key.id == "" {
		return
	}
	t := m.things[key]
	switch {
	case t == nil && (f.role == begins || f.role == shows):
		t = m.begin(e, key)
	case t == nil && f.role == repeats:
		return
	case t == nil:
		// A process can end before its start is announced. Its id is a reference all the same.
		if listed && f.kind != terminal && f.kind != shell && !m.options.V1 && (e.session == nil || !e.session.log.inherited) {
			m.fault(e, e.place.breach(traffic.RuleLifecycle, key.id, "is about %s that has not begun", f.kind.one()))
		}
		m.given[gift{outran, key.id}] = true
		return
	case f.role == begins && !m.given[gift{chosen, key.id}]:
		m.fault(e, e.place.breach(traffic.RuleLifecycle, key.id, "begins %s that has begun already", f.kind.one()))
		return
	case f.role == begins, f.role == shows && t.ended != 0:
		m.reuse(e, t)
	case (f.role == ends && t.ended != 0 || slices.Contains(t.past, e.Type)) && !t.isLoose() && !m.given[gift{contested, key.id}]:
		m.fault(e, e.place.breach(traffic.RuleLifecycle, key.id, "ends %s that has ended already", f.kind.one()))
	}
	switch f.role {
	case ends:
		t.ended, t.endedBy = cmp.Or(t.ended, m.now), e.Type
	case changesOnce:
		t.past = append(t.past, e.Type)
	default:
	}
	if f.role != begins && f.role != shows && f.role != repeats && t.folder != "" && t.session == nil {
		m.located(e, []string{t.folder}, t.kind)
	}
	m.state(e, t, f, data)
}

func (m *Memory) begin(e *event, key thingKey) *thing {
	t := m.add(key, e.session, strings.Clone(e.Directory))
	t.loose = m.given[gift{imported, key.id}] || m.given[gift{outran, key.id}]
	switch key.kind {
	case session:
		m.beginSession(e, t)
	case inboxItem:
		t.birth, m.size = e.data, m.size+e.weight()
	case part:
		if owner := m.find(message, stepID(e)); owner != nil {
			owner.parts = append(owner.parts, t)
		}
	default:
	}
	return t
}

func (m *Memory) beginSession(e *event, s *thing) {
	parent := m.find(session, cmp.Or(text(e.data.Get("parentID")), text(e.data.At("/info/parentID"))))
	folder := text(e.data.At("/location/directory"))
	e.session, s.log.ours = s, m.ours(parent, cmp.Or(folder, e.Directory)) || m.given[gift{made, s.id}]
	s.log.inherited = s.loose || e.verb == "forked"
	s.log.maySkip, s.log.untitled = s.log.inherited, text(e.data.Get("title")) == ""
	if e.verb == "forked" && parent != nil && parent != s {
		s.log.untitled, folder = parent.log.untitled, parent.log.folders[len(parent.log.folders)-1]
	}
	s.log.folders = []string{folder}
	if parent == s {
		m.fault(e, e.place.under(e.dataPointer+"/parentID").breach(traffic.RuleReference, s.id, "names the session itself"))
	}
}

// reuse starts the life of an id that a client has chosen again. A read may then be of either.
func (m *Memory) reuse(e *event, t *thing) {
	t.loose, t.ended, t.past = true, 0, nil
	switch t.kind {
	case session:
		// What was under way when it was deleted may still end.
		for _, s := range t.log.spans {
			t.log.blind = t.log.blind || s.open()
		}
		clear(t.log.spans)
		t.log.seq = -1
		m.beginSession(e, t)
	case inboxItem:
		t.birth, t.session = e.data, e.session
	default:
		t.session, t.folder = e.session, e.Directory
	}
}

// aftermath is what some events do to other things than their own, and announce no further.
func (m *Memory) aftermath(e *event) {
	switch e.Type {
	case "location.shutdown", "server.instance.disposed", "global.disposed":
		for _, t := range m.things {
			if !e.located || !otherFolder(t.folder, e.Directory) {
				loosen([]*thing{t}, permission, form, question, terminal, shell)
			}
		}
	case "worktree.resolved":
		// It may move the sessions of other projects to this one.
		for _, s := range m.sessions {
			adopted := slices.ContainsFunc(items(e.data.Get("adopted")), func(v *value) bool { return spell(v) == s.latest("projectID").value })
			if was := s.latest("projectID").value; adopted || was == `"global"` || was == spell(e.data.Get("previous")) {
				m.set(s, "projectID", anything, e.Type)
			}
		}
	}
	s := e.session
	if s == nil {
		return
	}
	switch e.Type {
	case "session.inbox.delivered":
		if item := m.find(inboxItem, inboxID(e)); item != nil && slices.Contains(becomeMessages, text(item.birth.At("/item/type"))) {
			m.affect(e, delivered, item.birth, true)
			item.birth = nil
		}
	case "session.moved":
		s.log.folders = append(s.log.folders, text(e.data.At("/location/directory")))
	case "session.revert.committed":
		// It removes what came from that message on, and an id of the inbox may be used again.
		from := cmp.Or(m.find(inboxItem, text(e.data.Get("to"))), m.find(message, text(e.data.Get("to"))), s).born
		for _, t := range s.log.things {
			t.loose = t.loose || t.born >= from || t.kind == inboxItem && t.ended == 0
		}
		if t := m.find(message, text(e.data.Get("to"))); t != nil {
			t.loose, t.ended, t.endedBy = s.loose, m.now, e.Type
		}
	case "session.execution.interrupted", "session.execution.failed", "session.deleted", "session.tool.failed", "session.error", "session.idle":
		loosen(s.log.things, permission, form, question)
	}
}
