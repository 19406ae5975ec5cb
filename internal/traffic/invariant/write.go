package invariant

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/traffic"
)

// An announcement is the event that follows a write. It has the ids of the path,
// and the id that the write answered with.
type announcement struct {
	// by holds the event types that will do, the usual one first.
	by string
	// carries pairs members of the request's body with those of the event, as "decision=reply".
	// If the first is not sent, no event is due.
	carries string
	flags   flags
}

type flags int

const (
	// earlier lets an older event do, since the write may have had nothing to change.
	earlier flags = 1 << iota
	// bare marks an event that has none of the write's ids.
	bare
)

const sessionPath = "/api/session/{sessionID}"

var announcements = map[string][]announcement{
	"POST /api/session":                     {{by: "session.created"}},
	"POST /api/experimental/session/import": {{by: "session.created"}},
	"POST " + sessionPath + "/fork":         {{by: "session.forked"}},
	"DELETE " + sessionPath:                 {{by: "session.deleted", flags: earlier}},
	"PATCH " + sessionPath: {
		{"session.renamed session.created", "title", earlier},
		{"session.metadata.updated session.created", "metadata", earlier},
		{"session.permissions session.created", "permissions", earlier},
	},
	"POST " + sessionPath + "/agent":        {{"session.agent.selected session.created", "agent", earlier}},
	"POST " + sessionPath + "/model":        {{"session.model.selected session.created", "model/id model/providerID", earlier}},
	"POST " + sessionPath + "/prompt":       {{by: "session.inbox.enqueued"}},
	"POST " + sessionPath + "/synthetic":    {{by: "session.inbox.enqueued"}},
	"POST " + sessionPath + "/compact":      {{by: "session.inbox.enqueued", flags: earlier}},
	"POST " + sessionPath + "/shell":        {{"session.shell.started", "command=shell/command", earlier}},
	"POST " + sessionPath + "/revert/stage": {{"session.revert.staged", "messageID=revert/messageID", earlier}},

	"POST /api/experimental/session/{sessionID}/skill": {{by: "session.skill.activated", carries: "id"}},

	"PATCH " + sessionPath + "/inbox/{inboxID}":             {{by: "session.inbox.delivery.changed", carries: "delivery"}},
	"DELETE " + sessionPath + "/inbox/{inboxID}":            {{by: "session.inbox.cancelled session.inbox.delivered", flags: earlier}},
	"POST " + sessionPath + "/permission":                   {{by: "permission.asked"}},
	"POST " + sessionPath + "/permission/{requestID}/reply": {{by: "permission.replied", carries: "decision=reply"}},
	"POST " + sessionPath + "/form":                         {{by: "form.created"}},
	"POST " + sessionPath + "/form/{formID}/reply":          {{by: "form.replied", carries: "answer"}},
	"DELETE " + sessionPath + "/form/{formID}":              {{by: "form.cancelled"}},

	"POST /api/shell":         {{by: "shell.created"}},
	"DELETE /api/shell/{id}":  {{by: "shell.deleted", flags: earlier}},
	"POST /api/pty":           {{by: "pty.created"}},
	"PUT /api/pty/{ptyID}":    {{"pty.updated pty.created", "title=info/title", earlier}},
	"DELETE /api/pty/{ptyID}": {{by: "pty.deleted", flags: earlier}},

	"POST /api/experimental/session/{sessionID}/terminal": {{by: "persistent-pty.added"}},
	"DELETE /api/experimental/persistent-pty/{ptyID}":     {{by: "persistent-pty.removed", flags: earlier}},

	"PUT /api/experimental/mcp/{server}":                {{by: "mcp.status.changed", flags: earlier}},
	"POST /api/credential":                              {{by: "credential.updated", flags: bare}},
	"POST /api/integration/{integrationID}/connect/key": {{by: "credential.updated", flags: bare}, {by: "credential.switched"}},
	"PATCH /api/project/{projectID}":                    {{"project.updated", "name", earlier}},
	"POST /api/worktree":                                {{"worktree.updated", "projectID", bare}},
	"DELETE /api/worktree":                              {{"worktree.updated", "projectID", bare}},

	"POST /session":                                   {{by: "session.created"}},
	"POST /session/{sessionID}/fork":                  {{by: "session.created", flags: bare}},
	"PATCH /session/{sessionID}":                      {{"session.updated session.created", "title=info/title", earlier}},
	"DELETE /session/{sessionID}":                     {{by: "session.deleted", flags: earlier}},
	"DELETE /session/{sessionID}/message/{messageID}": {{by: "message.removed", flags: earlier}},
	"POST /session/{sessionID}/message":               {{by: "message.updated", flags: earlier}},
	"POST /permission/{requestID}/reply":              {{"permission.replied", "reply", earlier}},
	"POST /question/{requestID}/reply":                {{"question.replied", "answers", earlier}},
	"POST /question/{requestID}/reject":               {{by: "question.rejected", flags: earlier}},
	"POST /pty":                                       {{by: "pty.created"}},
	"DELETE /pty/{ptyID}":                             {{by: "pty.deleted", flags: earlier}},
}

// announcing holds the event types that some write is announced by.
var announcing = func() map[string]bool {
	types := map[string]bool{}
	for _, all := range announcements {
		for _, a := range all {
			for eventType := range strings.FieldsSeq(a.by) {
				types[eventType] = true
			}
		}
	}
	return types
}()

// A mention is an event type with an id or a folder that it names, or "" for all of the type.
type mention struct{ eventType, of string }

// heard is what is kept of such an event.
type heard struct {
	at   tick
	data []byte
}

// remember keeps an event that a write or a catalog may be announced by.
func (m *Memory) remember(e *event) {
	kept := &heard{at: m.now}
	keep := func(of string) {
		key := mention{e.Type, of}
		m.mentions[key], m.size = append(m.mentions[key], kept), m.size+150
	}
	if m.catalogs[e.family] && e.verb == "updated" || e.Type == "location.shutdown" || e.Type == "server.instance.disposed" {
		keep(cleanFolder(e.Directory))
	}
	if !announcing[e.Type] {
		return
	}
	kept.data, m.size = e.Data, m.size+len(e.Raw)
	keep("")
	for _, id := range idsIn(e) {
		keep(id)
	}
}

func idsIn(e *event) (ids []string) {
	for _, object := range e.objects() {
		for _, member := range object.Members {
			if id := text(member.Value); id != "" && (namesID(member.Key) || member.Key == "server") && !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

// expect claims that a write which succeeded is announced.
func (m *Memory) expect(x *exchange) {
	answered := cmp.Or(x.answer.Get("data"), x.answer)
	id := cmp.Or(text(answered.Get("id")), text(answered.At("/info/id")))
	if prefixOf(id) == "ses" && len(x.slots) == 0 {
		m.give(made, id)
		if s := m.find(session, id); s != nil && s.born > x.sent {
			s.log.ours = true
		}
	}
	if effect := answered.Get("effect"); x.invalid || effect != nil && text(effect) != "ask" {
		return
	}
	ids := []string{id}
	for _, name := range x.op.Slots() {
		ids = append(ids, x.slots[name])
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return id == "" })
	for _, a := range announcements[x.op.String()] {
		if text(x.body.Get("id")) != "" && a.carries != "id" {
			// With the id of something that exists, a write changes nothing.
			if a.flags |= earlier; !m.whole || a.carries != "" {
				continue
			}
		}
		if first, _, _ := strings.Cut(strings.ReplaceAll(a.carries, "=", " "), " "); first != "" {
			if sent := x.body.At("/" + first); !present(sent) || sent.Is(jsontree.String) && strings.TrimSpace(sent.Text) == "" {
				continue
			}
		}
		m.claim(x.weight+500, func() *Breach {
			if m.mayBeSilent(x, a, id) || m.isAnnounced(x, a, ids) {
				return nil
			}
			at := x.place
			at.at.In = traffic.InStatus
			return at.breach(traffic.RuleUnannounced, strings.Join(ids, " "), "is not announced by an event %s with its ids and values", strings.Fields(a.by)[0])
		})
	}
}

// mayBeSilent reports whether a write can have found nothing to do, for a reason that no event shows.
func (m *Memory) mayBeSilent(x *exchange, a announcement, answered string) bool {
	s := m.find(session, x.slots["sessionID"])
	if s != nil && (s.loose || s.log.inherited && a.flags&earlier != 0 && x.op.Method != "DELETE") || m.given[gift{imported, answered}] && a.by != "session.created" {
		return true
	}
	if a.flags&earlier == 0 {
		return false
	}
	// A fork was announced as that, and creating a session under its id returns it.
	if made := m.find(session, answered); made != nil && made.log.inherited && text(x.body.Get("id")) == answered {
		return true
	}
	for name, id := range x.slots {
		k, ok := kindByPrefix[prefixOf(id)]
		if name == "inboxID" {
			k = inboxItem
		}
		t := m.find(k, id)
		switch {
		case !ok && k != inboxItem:
			if !m.whole {
				return true
			}
		case t == nil, t.isLoose(), s != nil && t.session != s, t.session == nil && otherFolder(t.folder, cmp.Or(x.folder, "/none")) && !m.options.V1:
			return true
		}
	}
	return false
}

func (m *Memory) isAnnounced(x *exchange, a announcement, ids []string) bool {
	if a.flags&bare != 0 || len(ids) == 0 {
		ids = []string{""}
	}
	for eventType := range strings.FieldsSeq(a.by) {
		for _, e := range slices.Backward(m.mentions[mention{eventType, ids[0]}]) {
			if e.at < x.sent && a.flags&earlier == 0 {
				break
			}
			lacks := func(id string) bool { return !slices.Contains(m.mentions[mention{eventType, id}], e) }
			if !slices.ContainsFunc(ids[1:], lacks) && carries(a.carries, x.body, e.data) {
				return true
			}
		}
	}
	return false
}

func carries(pairs string, body *value, raw []byte) bool {
	var data *value
	for pair := range strings.FieldsSeq(pairs) {
		sent, announced, _ := strings.Cut(pair, "=")
		if data == nil {
			data = parse(raw)
		}
		if !covers(data.At("/"+cmp.Or(announced, sent)), body.At("/"+sent)) {
			return false
		}
	}
	return true
}

// covers reports whether a value has what was sent. A server may add defaults, and spell a number its own way.
func covers(got, sent *value) bool {
	if !present(sent) {
		return true
	}
	if got == nil || got.Kind != sent.Kind || len(got.Items) != len(sent.Items) {
		return false
	}
	for i, item := range sent.Items {
		if !covers(got.Items[i], item) {
			return false
		}
	}
	differs := func(member jsontree.Member) bool { return !covers(got.Get(member.Key), member.Value) }
	return !slices.ContainsFunc(sent.Members, differs) && (sent.Kind == jsontree.Number || got.Text == sent.Text)
}

// catalogsOf returns the families whose one event says no more than that a Location's list has changed.
func catalogsOf(o Options) map[string]bool {
	catalogs := map[string]bool{}
	if o.Events == nil || o.V1 {
		return catalogs
	}
	for _, v := range o.Events.Variants {
		if name, verb := splitType(v.Name); verb == "updated" && v.Schema.At("/properties/data").Resolve().Get("properties").Len() == 0 {
			catalogs[name] = true
		}
	}
	return catalogs
}

// readCatalog claims that a Location has announced a list which has items. Each is empty until plugins fill it.
func (m *Memory) readCatalog(x *exchange) {
	name, _, _ := strings.Cut(strings.TrimPrefix(x.op.Path, "/api/"), "/")
	folder := cleanFolder(x.answeredFolder())
	if !m.catalogs[name] || x.writes() || len(items(x.answer.Get("data"))) == 0 || !m.ownFolder(x.folder) {
		return
	}
	m.claim(500, func() *Breach {
		if m.mentions[mention{name + ".updated", folder}] != nil || m.mentions[mention{"location.shutdown", folder}] != nil {
			return nil
		}
		return x.place.under("/data").breach(traffic.RuleUnannounced, folder, "has items, and no event %s.updated came from its Location", name)
	})
}
