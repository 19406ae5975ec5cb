package casefile

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/traffic"
)

// filters picks a step's events. Cases share a stream, so unless the step says
// whose events it means, it gets the case's own.
func (p *player) filters(s *step) []runner.Filter {
	var filters []runner.Filter
	switch {
	case s.Of != "":
		filters = append(filters, runner.InSession(p.session(s)))
	case !holdsName(s.Where.Value):
		filters = append(filters, p.owns)
	}
	for _, m := range s.Where.members() {
		pointer, want := p.pointer(m.Key), p.value(m.Value)
		filters = append(filters, func(e runner.Event) bool { return equal(p.eventSubject(e).at(pointer), want) })
	}
	return filters
}

func (p *player) owns(e runner.Event) bool {
	if e.SessionID != "" {
		_, named := p.sessions[e.SessionID]
		return named
	}
	return e.Directory == "" || e.Directory == p.t.Dir()
}

func (p *player) eventSubject(e runner.Event) subject {
	value, _ := jsontree.Parse(e.Raw) // stream/frames reports what is not JSON
	return subject{name: "event " + e.Type, operation: p.t.LiveOperation(), in: traffic.InEvent, event: e.Type, value: value}
}

func (p *player) await(eventType string, filters []runner.Filter) runner.Event {
	e := p.t.Events().Await(eventType, filters...)
	p.awaited = append(p.awaited, e)
	return e
}

func same(e runner.Event) runner.Filter {
	return func(other runner.Event) bool { return bytes.Equal(e.Raw, other.Raw) }
}

// upTo returns the events from the case's start to this one, so that no verdict
// depends on what happens to have arrived since.
func (p *player) upTo(last runner.Event, filters []runner.Filter) []runner.Event {
	all := p.t.Events().Seen()
	return slices.DeleteFunc(all[:slices.IndexFunc(all, same(last))+1], func(e runner.Event) bool {
		return slices.ContainsFunc(filters, func(passes runner.Filter) bool { return !passes(e) })
	})
}

func (p *player) absent(s *step) {
	bound := p.awaited[len(p.awaited)-1]
	for _, e := range p.upTo(bound, append([]runner.Filter{runner.OfType(s.Absent)}, p.filters(s)...)) {
		if !slices.ContainsFunc(p.awaited, same(e)) {
			p.t.About(p.t.LiveOperation()).Differs(runner.Difference{
				Message: fmt.Sprintf("event %s came before %s, and should be absent", e.Type, bound.Type),
				Detail:  string(e.Raw), In: traffic.InEvent, Name: e.Type,
			})
		}
	}
}

// sequence waits for the last type that it lists, and compares all that have come of these types.
func (p *player) sequence(s *step) {
	filters := append([]runner.Filter{runner.OfType(s.Sequence...)}, p.filters(s)...)
	last := s.Sequence[len(s.Sequence)-1]
	count := func(types []string) int {
		return len(slices.DeleteFunc(slices.Clone(types), func(name string) bool { return name != last }))
	}
	stream := p.t.Events()
	seen := stream.Seen(filters...)
	for ; count(runner.Types(seen)) < count(s.Sequence); seen = stream.Seen(filters...) {
		stream.Peek(last, append(slices.Clip(filters), func(e runner.Event) bool { return !slices.ContainsFunc(seen, same(e)) })...)
	}
	p.awaited = append(p.awaited, seen...)
	if got := runner.Types(seen); !slices.Equal(got, s.Sequence) {
		p.t.About(p.t.LiveOperation()).Differs(runner.Difference{
			Message: fmt.Sprintf("events in order: got [%s], want [%s]", strings.Join(got, ", "), strings.Join(s.Sequence, ", ")),
			Rule:    traffic.RuleOrder, In: traffic.InEvent,
		})
	}
}
