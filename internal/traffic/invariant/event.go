package invariant

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/traffic"
)

// event is one that is being judged.
type event struct {
	*traffic.Event
	family, verb string
	root, data   *value
	dataPointer  string
	// located is set if it says where it happened, even if as "".
	located bool
	session *thing // nil unless its birth was seen
	place   place
}

// eventNote is what is kept of every event of the live stream.
type eventNote struct {
	eventType, session, digest string
}

func (m *Memory) eventOf(x *exchange, e *traffic.Event) *event {
	parsed := &event{Event: e, root: parse(e.Raw), session: m.find(session, e.SessionID), dataPointer: "/data"}
	parsed.family, parsed.verb = splitType(e.Type)
	for _, pointer := range []string{"/properties", "/payload/properties"} {
		if parsed.root.At(pointer) != nil {
			parsed.dataPointer = pointer
		}
	}
	parsed.data, parsed.located = parsed.root.At(parsed.dataPointer), e.Directory != "" || present(parsed.root.Get("location"))
	parsed.place = place{
		at:     traffic.Finding{Side: traffic.ServerSide, Operation: x.op.String(), In: traffic.InEvent, Name: traffic.Abridge(e.Type, maxValue)},
		record: func() *traffic.Record { return x.record.WithOnly(e.Frame, e.Raw) },
	}
	return parsed
}

// weight estimates the bytes of a parsed event.
func (e *event) weight() int { return 8 * len(e.Raw) }

// objects returns the event's data, and the objects directly in it that have an id.
func (e *event) objects() (all []*value) {
	if e.data.Is(jsontree.Object) {
		all = append(all, e.data)
	}
	for _, member := range members(e.data) {
		if prefixOf(text(member.Value.Get("id"))) != "" && !opaque[member.Key] && member.Key != "metadata" {
			all = append(all, member.Value)
		}
	}
	return all
}

func digest(texts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(texts, "\x00")))
	return string(sum[:16])
}

// fault notes a breach in an event, unless that is about somebody else's work.
func (m *Memory) fault(e *event, b *Breach) {
	if m.ours(e.session, e.Directory) {
		m.note(b)
	}
}

// hear judges an event of the live stream.
func (m *Memory) hear(x *exchange, raw *traffic.Event) {
	// A plugin's events hold what it likes, and a sync of 1.x wraps an event that comes by itself too.
	if strings.HasPrefix(raw.Type, "rpc.") || raw.Type == "sync" {
		return
	}
	e := m.eventOf(x, raw)
	if e.root == nil {
		if e.session != nil && len(e.Raw) > maxBody {
			e.session.loose = true
			clear(e.session.log.spans)
			e.session.log.blind = true
		}
		return
	}
	if e.ID != "" {
		note := eventNote{e.place.at.Name, strings.Clone(e.SessionID), digest(spell(e.data))}
		first, used := m.events[e.ID]
		if used && first.eventType == note.eventType {
			return // the checker reports a repeat
		}
		if used {
			m.fault(e, e.place.under("/id").breach(traffic.RuleReference, e.ID+" of "+first.eventType, "is that of another event"))
		}
		m.events[traffic.Abridge(e.ID, maxValue)], m.size = note, m.size+250
	}
	m.countDoubles(e)
	m.apply(e)
	m.remember(e)
	m.judgeEnvelope(e)
	m.references(e.place.under(e.dataPointer), e.data, scope{session: e.SessionID, folder: e.Directory, weight: e.weight(), event: e})
	if s := e.session; s != nil {
		if s.log.changed = m.now; s.log.blind {
			return
		}
		m.sequence(e)
		m.follow(e)
		m.followPart(e)
	}
}

// names holds the members that name something without being an id, and so cannot be empty.
var names = []string{"directory", "file", "server", "branch", "canonical", "slug", "version", "worktree"}

// judgeEnvelope holds an event's aggregate, location and inner objects against its session.
func (m *Memory) judgeEnvelope(e *event) {
	if d := e.Durable; d != nil {
		named := slices.ContainsFunc(members(e.data), func(member jsontree.Member) bool { return text(member.Value) == d.AggregateID })
		if !named || e.SessionID != "" && d.AggregateID != e.SessionID {
			m.note(e.place.under("/durable/aggregateID").breach(traffic.RuleReference, d.AggregateID, "is not what the event is about"))
		}
	}
	for _, object := range e.objects() {
		inner := text(object.Get("sessionID"))
		if id := text(object.Get("id")); inner == "" && prefixOf(id) == "ses" {
			inner = id
		}
		if inner != "" && e.SessionID != "" && inner != e.SessionID {
			m.note(e.place.under(e.dataPointer).breach(traffic.RuleReference, e.SessionID+" and "+inner, "names two sessions as its own"))
		}
		for _, name := range names {
			if m.blank(object, name) {
				m.fault(e, e.place.under(e.dataPointer).breach(traffic.RuleReference, "", "has an empty %s", name))
			}
		}
	}
	if m.blank(e.data.Get("error"), "type") {
		m.fault(e, e.place.under(e.dataPointer+"/error/type").breach(traffic.RuleReference, "", "is empty"))
	}
	if m.options.V1 {
		return // an event is of the folder that the request named
	}
	if m.blank(e.root.Get("location"), "directory") {
		m.note(e.place.under("/location/directory").breach(traffic.RuleReference, "", "is empty"))
	} else if e.session != nil && !e.session.loose {
		m.located(e, e.session.log.folders, session)
	}
}

// located holds that an event is in one of the folders that its thing has had.
func (m *Memory) located(e *event, folders []string, of kind) {
	if e.located && !m.options.V1 && !slices.ContainsFunc(folders, func(folder string) bool { return !otherFolder(e.Directory, folder) }) {
		detail := fmt.Sprintf("it is %s, and the %s is in %s", e.Directory, of, folders[len(folders)-1])
		m.fault(e, e.place.under("/location/directory").breach(traffic.RuleReference, detail, "is not that of its %s", of))
	}
}

// unstreamed holds the event types of a session's log that the live stream leaves out.
var unstreamed = []string{"session.usage.recorded", "session.message.content.updated", "log.synced"}

// skipsOthers reports whether the document has events for a log alone, beyond those whose gaps are known.
func skipsOthers(o Options) bool {
	for _, op := range o.Spec.Operations() {
		for _, eventType := range op.Events().Types() {
			if !slices.Contains(unstreamed, eventType) && o.Events != nil && !o.Events.Variant("", eventType).Declared {
				return true
			}
		}
	}
	return false
}

// sequence holds that no durable event is missing. The live stream leaves out what a
// title or a summary cost, and a fork or an import reserves numbers for its messages.
func (m *Memory) sequence(e *event) {
	log := e.session.log
	if e.Durable == nil || m.options.V1 || m.skipsOthers {
		return
	}
	compacting := log.spans[m.families[compaction].of(e)].open() || e.family == compaction
	if e.Durable.Seq > log.seq+1 && !log.maySkip && !log.untitled && !compacting && e.session.ended == 0 {
		missing := e.place
		missing.at.In, missing.at.Name = traffic.InFrame, ""
		detail := fmt.Sprintf("%s has %d after %d, with %s", e.SessionID, e.Durable.Seq, log.seq, e.Type)
		m.fault(e, missing.breach(traffic.RuleOrder, detail, "a durable event is missing from a session's sequence"))
	}
	log.maySkip = log.maySkip && e.session.born == m.now || e.session.loose
	log.seq = e.Durable.Seq
}

// doubling counts the events of one type, and those that the next repeats under another id.
type doubling struct {
	all, doubled int
	first        *Breach
}

// countDoubles looks for the repeats that no other invariant shows. Two events can
// be alike to the millisecond by chance, but not all of a type.
func (m *Memory) countDoubles(e *event) {
	created := e.root.Get("created")
	if created == nil || e.Durable != nil {
		m.last = ""
		return
	}
	d := m.doubles[e.place.at.Name]
	if d == nil {
		d, m.size = &doubling{}, m.size+500
		m.doubles[e.place.at.Name] = d
	}
	d.all++
	this := digest(e.Type, created.Text, e.Directory, string(e.Data))
	if this != m.last {
		m.last = this
		return
	}
	d.doubled, m.last = d.doubled+1, ""
	if d.first == nil {
		d.first = e.place.breach(traffic.RuleOrder, "", "always comes twice, with two ids")
	}
}

func (d *doubling) breach() *Breach {
	// The twin of the last may still be on its way.
	if d.doubled < 2 || d.all > 2*d.doubled+1 {
		return nil
	}
	return d.first
}

// hearAgain holds an event of another stream, such as a session's log, against
// its request and against the live stream.
func (m *Memory) hearAgain(x *exchange, raw *traffic.Event) {
	if strings.HasPrefix(raw.Type, "rpc.") || raw.Type == "sync" {
		return
	}
	e := m.eventOf(x, raw)
	if asked := x.slots["sessionID"]; asked != "" {
		aggregate := cmp.Or(e.Durable, &traffic.Durable{}).AggregateID
		for _, id := range []string{e.SessionID, aggregate, text(e.root.Get("aggregateID"))} {
			if id != "" && id != asked {
				m.note(e.place.breach(traffic.RuleAgreement, id, "is of another session than the path's on %s", x.op))
			}
		}
	}
	if m.live == nil || m.options.V1 || e.ID == "" || e.root == nil || e.session == nil || !e.session.log.ours {
		return
	}
	if first, ok := m.events[e.ID]; ok && (first.eventType != e.place.at.Name || first.digest != digest(spell(e.data))) {
		m.note(e.place.breach(traffic.RuleReadBack, e.ID, "differs between the live stream and another of %s", x.op))
	}
}
