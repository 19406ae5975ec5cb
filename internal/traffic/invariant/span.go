package invariant

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/traffic"
)

// A family is the event types of something that starts and ends within a
// session, such as session.text.started, .delta and .ended.
type family struct {
	name, start string
	// key holds the pointers of the data that tell one span of it from another.
	key []string
	habits
}

// habits are what is known of a family beyond its names. Without any, a span may start
// again, and fail without having started.
type habits struct {
	// strict has it start once, and fail only after it started.
	strict bool
	// within is the family that it lies in, and after the one whose end it follows.
	within, after string
	// failsAlone excuses a failure without a start. streams requires deltas for a text.
	failsAlone, streams bool
	// restarts lets the deltas begin again, so that only the last of them make the text.
	restarts bool
}

const (
	execution  = "session.execution"
	step       = "session.step"
	toolInput  = "session.tool.input"
	compaction = "session.compaction"
)

var habitsOf = map[string]habits{
	execution:           {strict: true},
	step:                {strict: true, within: execution},
	"session.text":      {strict: true, within: step, streams: true},
	"session.reasoning": {strict: true, within: step, streams: true},
	toolInput:           {strict: true, within: step},
	"session.tool":      {strict: true, within: step, after: toolInput, failsAlone: true},
	compaction:          {strict: true, within: execution, failsAlone: true, streams: true, restarts: true},
	"session.shell":     {strict: true},
}

var (
	startVerbs   = []string{"started", "called"}
	successVerbs = []string{"ended", "succeeded", "success"}
	failureVerbs = []string{"failed", "interrupted"}
)

// familiesOf finds the families among a stream's event types. A span's key is
// the ids that the document requires of both its start and its end.
func familiesOf(events *api.Events) map[string]*family {
	data := map[string]*contract.Node{}
	for _, v := range cmp.Or(events, &api.Events{}).Variants {
		properties := v.Schema.Get("properties")
		data[v.Name] = cmp.Or(properties.Get("data"), properties.Get("properties")).Resolve()
	}
	families := map[string]*family{}
	for eventType, start := range data {
		name, verb := splitType(eventType)
		for _, success := range successVerbs {
			if end, ok := data[name+"."+success]; ok && slices.Contains(startVerbs, verb) {
				key := slices.DeleteFunc(requiredIDs(start, ""), func(pointer string) bool { return !slices.Contains(requiredIDs(end, ""), pointer) })
				families[name] = &family{name: name, start: eventType, key: key, habits: habitsOf[name]}
			}
		}
	}
	return families
}

func requiredIDs(object *contract.Node, pointer string) (all []string) {
	for name, schema := range object.Get("properties").Members() {
		switch {
		case !api.Requires(object, name):
		case name == "id", pointer == "" && (namesID(name) || name == "ordinal"):
			all = append(all, pointer+"/"+jsontree.Escape(name))
		case pointer == "":
			all = append(all, requiredIDs(schema.Resolve(), "/"+jsontree.Escape(name))...)
		}
	}
	return all
}

func splitType(eventType string) (family, verb string) {
	dot := strings.LastIndexByte(eventType, '.')
	return eventType[:max(dot, 0)], eventType[dot+1:]
}

type spanKey struct{ family, ids string }

// A span is one execution, step, text or the like.
type span struct {
	family       *family
	outer        *span
	began, ended tick
	// text is its deltas so far, and once it has ended its final text.
	text     strings.Builder
	streamed bool
}

func (f *family) of(e *event) (key spanKey) {
	if f == nil {
		return key
	}
	key.family = f.name
	for _, pointer := range f.key {
		key.ids += spell(e.data.At(pointer))
	}
	return key
}

func (s *span) open() bool { return s != nil && s.ended == 0 }

// running returns a session's latest execution.
func (t *thing) running() *span { return t.log.spans[spanKey{execution, strconv.Quote(t.id)}] }

// follow holds that what starts ends once, in order, and that deltas add up.
func (m *Memory) follow(e *event) {
	spans := e.session.log.spans
	if e.Type == "session.retry.scheduled" {
		// The step may start again.
		m.abandon(spans, spans[m.families[step].of(e)])
	}
	f := m.families[e.family]
	if f == nil {
		return
	}
	key := f.of(e)
	s := spans[key]
	disorder := func(format string, args ...any) {
		m.fault(e, e.place.breach(traffic.RuleLifecycle, e.SessionID, format, args...))
	}
	switch failed := slices.Contains(failureVerbs, e.verb); {
	case e.Type == f.start:
		if s.open() && f.strict {
			disorder("comes again before the end of the last")
		}
		outer := spans[m.families[f.within].of(e)]
		if m.families[f.within] != nil && !outer.open() {
			disorder("is outside any %s", f.within)
		}
		if before := m.families[f.after]; before != nil {
			m.judgeInput(e, before, spans[before.of(e)])
		}
		spans[key], m.size = &span{family: f, outer: outer, began: m.now}, m.size+300
	// This has a line of its own, so that its tolerance excuses no other end without a start.
	case e.Type == execution+".interrupted" && !s.open() && slices.ContainsFunc(e.session.log.things, isWaiting):
		disorder("ends an execution that took no input and was never announced")
	case s == nil && failed && (f.failsAlone || !f.strict):
		if before := m.families[f.after]; before != nil && spans[before.of(e)] == nil {
			disorder("has no %s before it", before.start)
		}
	case s == nil:
		if f.strict || e.verb == "delta" || slices.Contains(successVerbs, e.verb) {
			disorder("has no %s before it", f.start)
		}
	case !s.open():
		// A compaction can fail before it starts, and what a tool left running can report on.
		if e.verb != "progress" && f.strict && (!failed || !f.failsAlone || f.after != "") {
			disorder("comes after the end of its %s", f.name)
		}
	case e.verb == "delta":
		delta := text(cmp.Or(e.data.Get("delta"), e.data.Get("text")))
		s.text.WriteString(delta)
		s.streamed, m.size = true, m.size+len(delta)
	case failed:
		m.abandon(spans, s)
	case slices.Contains(successVerbs, e.verb):
		m.addUp(e, s)
		for _, inner := range spans {
			if inner.outer == s && inner.open() {
				disorder("comes before the end of a %s", inner.family.name)
			}
		}
		m.abandon(spans, s)
	}
}

func isWaiting(t *thing) bool { return t.kind == inboxItem && t.ended == 0 }

// abandon ends a span, and all within it.
func (m *Memory) abandon(spans map[spanKey]*span, s *span) {
	if !s.open() {
		return
	}
	s.ended = m.now
	for key, inner := range spans {
		if inner.outer == s {
			m.abandon(spans, inner)
			if s.outer == nil {
				delete(spans, key) // so that a long session costs no more for each turn
			}
		}
	}
}

func (m *Memory) addUp(e *event, s *span) {
	final, deltas := e.data.Get("text"), s.text.String()
	if !final.Is(jsontree.String) {
		return
	}
	s.text.Reset()
	s.text.WriteString(final.Text)
	switch {
	case deltas == final.Text, !s.streamed && !s.family.streams:
	case s.family.restarts && (final.Text != "" && strings.HasSuffix(strings.TrimSpace(deltas), strings.TrimSpace(final.Text)) || !s.streamed && present(e.data.Get("native"))):
	default:
		m.fault(e, sumBreach(e.place.under(e.dataPointer+"/text"), deltas, final))
	}
}

func sumBreach(at place, deltas string, final *value) *Breach {
	detail := fmt.Sprintf("it is %s, and they give %s", spell(final), spell(jsontree.NewString(deltas)))
	return at.breach(traffic.RuleReadBack, detail, "is not what the deltas add up to")
}

// judgeInput holds a tool's call against the text that was streamed for it. One that is no JSON object may have been repaired.
func (m *Memory) judgeInput(e *event, f *family, input *span) {
	if input == nil || input.open() {
		m.fault(e, e.place.breach(traffic.RuleLifecycle, e.SessionID, "comes before the end of its %s", f.name))
		return
	}
	streamed, called := parse([]byte(cmp.Or(input.text.String(), "{}"))), e.data.Get("input")
	if streamed.Is(jsontree.Object) && len(streamed.Members) != len(members(called)) {
		detail := fmt.Sprintf("it is %s, and the text gives %s", spell(called), spell(streamed))
		m.fault(e, e.place.under(e.dataPointer+"/input").breach(traffic.RuleReadBack, detail, "differs from the text of %s.ended", f.name))
	}
}

// followPart adds up the deltas of 1.x, which an update of their part starts and ends.
func (m *Memory) followPart(e *event) {
	spans, object := e.session.log.spans, e.data.Get("part")
	key := spanKey{ids: cmp.Or(text(e.data.Get("partID")), text(object.Get("id")))}
	switch s, final := spans[key], object.Get("text"); {
	case e.Type == "message.part.delta" && s != nil && text(e.data.Get("field")) == "text":
		s.text.WriteString(text(e.data.Get("delta")))
		m.size += len(e.Data)
	case e.Type != "message.part.updated" || final == nil:
	case present(object.At("/time/end")):
		// A plugin may add to the finished text, but none is known to take from it.
		if s != nil && (!strings.Contains(final.Text, strings.TrimSpace(s.text.String())) || s.text.Len() == 0 && final.Text != "") {
			m.fault(e, sumBreach(e.place.under(e.dataPointer+"/part/text"), s.text.String(), final))
		}
		delete(spans, key)
	case final.Text == "" && present(object.At("/time/start")):
		spans[key] = &span{}
	default:
		delete(spans, key) // an old release sends the text so far
	}
}
