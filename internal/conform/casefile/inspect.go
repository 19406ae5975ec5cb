package casefile

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/traffic"
)

// A subject is what a step's pointers point into.
type subject struct {
	name             string
	operation, event string
	in               traffic.Part
	value            *jsontree.Value
}

// at returns what a pointer names, or nil. A token * stands for each item of a
// list, and makes the result a list of what is found.
func (s subject) at(pointer string) *jsontree.Value {
	if tokens, ok := jsontree.Tokens(pointer); ok {
		return follow(s.value, tokens)
	}
	return nil
}

func follow(v *jsontree.Value, tokens []string) *jsontree.Value {
	switch {
	case v == nil || len(tokens) == 0:
		return v
	case tokens[0] != "*" || v.Kind != jsontree.Array:
		return follow(v.Child(tokens[0]), tokens[1:])
	}
	list := &jsontree.Value{Kind: jsontree.Array}
	for _, item := range v.Items {
		switch found := follow(item, tokens[1:]); {
		case found == nil:
		case slices.Contains(tokens[1:], "*"):
			list.Items = append(list.Items, found.Items...)
		default:
			list.Items = append(list.Items, found)
		}
	}
	return list
}

// pointer fills in names, each as one token.
func (p *player) pointer(written string) string {
	return dollar.ReplaceAllStringFunc(written, func(match string) string { return jsontree.Escape(p.text(match)) })
}

// A spot is one pointer of one step.
type spot struct {
	t *runner.T
	subject
	written string
	got     *jsontree.Value
	// nth tells the checks of one place apart, so that a tolerance excuses one of them.
	nth string
}

func (p *player) spot(of subject, pointer string) spot {
	at := spot{t: p.t, subject: of, written: pointer, got: of.at(p.pointer(pointer))}
	if of.operation != "" {
		at.t = p.t.About(of.operation)
	}
	place := of.name + " " + pointer
	if p.checked[place]++; p.checked[place] > 1 {
		at.nth = fmt.Sprintf(" (check %d)", p.checked[place])
	}
	return at
}

// differs shows what was wanted as it is written, and leaves what varies to the detail.
func (s spot) differs(ends bool, format string, args ...any) {
	d := runner.Difference{In: s.in, Name: s.event, Pointer: s.written, Ends: ends}
	d.Message = strings.TrimSuffix(s.name+": "+s.written, ": ") + s.nth + ": " + fmt.Sprintf(format, args...)
	if s.got != nil {
		if whole := string(s.got.Append(nil)); !strings.Contains(d.Message, whole) {
			d.Detail = "it is " + whole
		}
	}
	s.t.Differs(d)
}

func (p *player) inspect(s *step, of subject) {
	for _, m := range s.Expect.members() {
		p.spot(of, m.Key).expect(m.Value, p.value(m.Value))
	}
	each := func(checks data, check func(at spot, want *jsontree.Value, written string)) {
		for _, m := range checks.members() {
			if at := p.spot(of, m.Key); at.got == nil {
				at.differs(false, "is missing")
			} else {
				check(at, p.value(m.Value), asWritten(m.Value))
			}
		}
	}
	each(s.Differs, func(at spot, want *jsontree.Value, written string) {
		if equal(at.got, want) {
			at.differs(false, "is %s, and should differ", written)
		}
	})
	each(s.Contains, func(at spot, want *jsontree.Value, written string) {
		if !contains(at.got, want) {
			at.differs(false, "lacks %s", written)
		}
	})
	each(s.Lacks, func(at spot, want *jsontree.Value, written string) {
		if contains(at.got, want) {
			at.differs(false, "contains %s", written)
		}
	})
	each(s.Count, func(at spot, want *jsontree.Value, written string) {
		if at.got.Kind != jsontree.Array && at.got.Kind != jsontree.Object {
			at.differs(false, "is not a list")
		} else if n := strconv.Itoa(len(at.got.Items) + len(at.got.Members)); !equal(&jsontree.Value{Kind: jsontree.Number, Text: n}, want) {
			at.differs(false, "has %s items, want %s", n, written)
		}
	})
	for _, pointer := range s.Present {
		if at := p.spot(of, pointer); at.got == nil || at.foundNone() {
			at.differs(false, "is missing")
		}
	}
	for _, pointer := range s.Missing {
		if at := p.spot(of, pointer); at.got != nil && !at.foundNone() {
			at.differs(false, "is present")
		}
	}
	for _, m := range s.Keep.members() {
		if !s.open() {
			p.names[m.Key] = p.take(of, m.Value.Text)
		} else if p.names[m.Key] = of.at(p.pointer(m.Value.Text)); p.names[m.Key].Is(jsontree.Null) {
			p.names[m.Key] = nil
		}
	}
}

func (s spot) foundNone() bool {
	return strings.Contains(s.written+"/", "/*/") && s.got.Kind == jsontree.Array && len(s.got.Items) == 0
}

func (p *player) take(of subject, pointer string) *jsontree.Value {
	if found := of.at(p.pointer(pointer)); found != nil {
		return found
	}
	p.spot(of, pointer).differs(true, "is missing, and later steps need it")
	return nil
}

// expect goes into objects, so that each member that differs has a line of its own.
func (s spot) expect(written, want *jsontree.Value) {
	switch {
	case equal(s.got, want):
	case s.got == nil:
		s.differs(false, "is missing, want %s", asWritten(written))
	case s.got.Kind == jsontree.Object && written.Kind == jsontree.Object:
		within := func(shown, key string) spot {
			member := s
			member.written, member.got = s.written+"/"+jsontree.Escape(shown), s.got.Get(key)
			return member
		}
		for i, m := range written.Members {
			within(m.Key, want.Members[i].Key).expect(m.Value, want.Members[i].Value)
		}
		for _, m := range s.got.Members {
			if want.Get(m.Key) == nil {
				within(m.Key, m.Key).differs(false, "is present")
			}
		}
	case holdsName(written):
		s.differs(false, "is not %s", asWritten(written))
	default:
		s.differs(false, "got %s, want %s", steady(s.got), asWritten(written))
	}
}

func (p *player) inspectHeaders(s *step, answer subject, header http.Header) {
	for _, m := range s.ExpectHeaders.members() {
		if got := strings.Join(header.Values(m.Key), ", "); got != textOf(p.value(m.Value)) {
			p.t.About(answer.operation).Differs(runner.Difference{
				Message: fmt.Sprintf("%s: header %s: is not %s", answer.name, m.Key, asWritten(m.Value)),
				Detail:  fmt.Sprintf("it is %q", got), In: traffic.InHeader, Name: m.Key,
			})
		}
	}
}

func asWritten(v *jsontree.Value) string {
	if soleName(v) != "" {
		return v.Text
	}
	return string(v.Append(nil))
}

// times matches the seconds or milliseconds since 1970, and an ISO time.
var times = regexp.MustCompile(`^[12]\d{9}(\d{3})?(\.\d+)?$|\b[12]\d{12}\b|\b\d{4}-\d\d-\d\dT[\d:.]+Z?`)

// steady shows a server's value for a mismatch's line. The runner masks ids and paths.
func steady(v *jsontree.Value) string {
	switch v.Kind {
	case jsontree.Object:
		return "an object"
	case jsontree.Array:
		items := make([]string, len(v.Items))
		for i, item := range v.Items {
			items[i] = steady(item)
		}
		return "[" + strings.Join(items, ",") + "]"
	}
	return times.ReplaceAllString(string(v.Append(nil)), "<time>")
}

func equal(got, want *jsontree.Value) bool { return matches(got, want, true) }

// matches lets an object have further members, unless it is to be exact.
func matches(got, want *jsontree.Value, exact bool) bool {
	if got == nil || got.Kind != want.Kind {
		return false
	}
	switch want.Kind {
	case jsontree.Object:
		return (!exact || len(got.Members) == len(want.Members)) &&
			!slices.ContainsFunc(want.Members, func(m jsontree.Member) bool { return !matches(got.Get(m.Key), m.Value, exact) })
	case jsontree.Array:
		return slices.EqualFunc(got.Items, want.Items, func(g, w *jsontree.Value) bool { return matches(g, w, exact) })
	case jsontree.Number:
		// As a client in JavaScript reads them, so 1.0 is 1.
		g, _ := strconv.ParseFloat(got.Text, 64)
		w, _ := strconv.ParseFloat(want.Text, 64)
		return g == w
	}
	return got.Text == want.Text
}

func contains(got, want *jsontree.Value) bool {
	switch got.Kind {
	case jsontree.String:
		return strings.Contains(got.Text, textOf(want))
	case jsontree.Array:
		return slices.ContainsFunc(got.Items, func(item *jsontree.Value) bool { return matches(item, want, false) })
	}
	return matches(got, want, false)
}
