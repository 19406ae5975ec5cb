package scenario

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/terminal/plain"
)

// An ending is how a call came out for the client's caller.
type ending string

const (
	returns    ending = "result"
	fails      ending = "error"
	ends       ending = "end"
	reconnects ending = "reconnect"
	// retries is never right: the client asks again and again, and its caller is told nothing.
	retries ending = "retries"
)

func (s *scenario) entry(outcome Outcome, observed string) Entry {
	return Entry{ID: s.ID, Outcome: outcome, Observed: observed, Right: s.Right, Source: s.Source, Operation: s.Operation}
}

func (l *library) judge(s *scenario, o observation) Entry {
	var e Entry
	switch {
	case o.last.Unsupported != nil:
		return s.entry(Unsupported, cmp.Or(plain.Clip(*o.last.Unsupported, 200), "no reason given"))
	case o.fault != "":
		e = s.entry(Fail, o.fault)
	case o.broken != nil:
		e = s.entry(Error, "the adapter "+o.broken.Error())
	default:
		wrong := l.wrongIn(s, o)
		if wrong == "" && s.ClientsDiffer {
			return s.entry(Reported, l.describe(s, o))
		}
		if wrong == "" {
			return s.entry(Pass, l.describe(s, o))
		}
		e = s.entry(Fail, wrong)
	}
	e.Log = o.log
	return e
}

// wrongIn words the first thing that a right client would not have done.
func (l *library) wrongIn(s *scenario, o observation) string {
	if o.requests == 0 {
		return "makes no request, and " + o.end()
	}
	delivered, expected := l.withoutOptional(s, o.events), l.texts.events(s.Expect.Events...)
	for i, e := range delivered {
		if i == len(expected) {
			return fmt.Sprintf("delivers %s as an event", e)
		}
		if e != expected[i] {
			return fmt.Sprintf("delivers %s in place of %s", e, expected[i])
		}
	}
	switch failure := o.last.Error; {
	case len(delivered) < len(expected):
		return fmt.Sprintf("delivers %d of %d events, and %s", len(delivered), len(expected), o.end())
	case o.heldBack:
		return "holds events back while the stream is open"
	case o.ending == retries || len(s.Expect.Ends) > 0 && !slices.Contains(s.Expect.Ends, o.ending):
		return o.end()
	case o.ending == fails && s.Expect.Tag != "" && failure.Tag != s.Expect.Tag:
		return fmt.Sprintf("reports an error with the tag %q, not %q", plain.Clip(failure.Tag, 80), s.Expect.Tag)
	case o.ending == fails && failure.Status != 0 && o.status != 0 && failure.Status != o.status:
		return fmt.Sprintf("reports the status %d, not %d", failure.Status, o.status)
	case o.ending == returns && o.status >= 400:
		return fmt.Sprintf("takes a %d for a success", o.status)
	case o.ending == returns:
		return s.wrongInResult(o.last.Result)
	}
	return ""
}

func (s *scenario) wrongInResult(text []byte) string {
	result, err := contract.ParseValue(text)
	if err != nil {
		return "returns a value that cannot be read: " + plain.Clip(err.Error(), 200)
	}
	for _, pointer := range slices.Sorted(maps.Keys(s.Expect.Value)) {
		value, _ := contract.ParseValue(s.Expect.Value[pointer])
		found := result.At(pointer)
		// A client may take a value out of its envelope.
		if inner, wrapped := strings.CutPrefix(pointer, "/data/"); wrapped && result.Get("data") == nil {
			found = result.At("/" + inner)
		}
		if got, want := canonical(found), canonical(value); !bytes.Equal(got, want) {
			return fmt.Sprintf("returns %s at %s, not %s", plain.Clip(string(got), 120), cmp.Or(pointer, "the top"), want)
		}
	}
	return ""
}

// withoutOptional goes by the id, since a typed client may give an unknown event a type of its own.
func (l *library) withoutOptional(s *scenario, events []event) []event {
	for _, optional := range l.texts.events(s.Expect.Optional) {
		if i := slices.IndexFunc(events, func(e event) bool { return e.ID == optional.ID }); i >= 0 {
			return slices.Delete(slices.Clone(events), i, i+1)
		}
	}
	return events
}

func (l *library) describe(s *scenario, o observation) string {
	switch {
	case s.Expect.Optional != "" && len(l.withoutOptional(s, o.events)) < len(o.events):
		return "passes it on"
	case s.Expect.Optional != "":
		return "leaves it out"
	case o.ending == returns && !s.ClientsDiffer:
		return "returns the result"
	case o.ending == returns:
		return "returns a result"
	case len(s.Expect.Events) > 0 && len(s.Expect.Ends) == 0 && !s.ClientsDiffer:
		return "delivers every event"
	}
	return o.end()
}

func (o observation) end() string {
	switch o.ending {
	case returns:
		return "returns " + plain.Clip(string(o.last.Result), 80) + " as a success"
	case fails:
		return "reports an error: " + plain.Clip(cmp.Or(o.last.Error.Tag, o.last.Error.Message, "with no message"), 200)
	case ends:
		return "ends silently"
	case reconnects:
		return "reconnects"
	default:
		return "keeps asking, and tells its caller nothing"
	}
}
