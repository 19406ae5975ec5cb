// Package scenario holds what a case did, step by step, and turns that into
// files from which a client's tests can replay it.
package scenario

import (
	"net/http"
	"regexp"
	"slices"
	"time"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/traffic"
)

// A Step is one thing that a case did or saw. Its Kind says which fields it has.
type Step struct {
	Kind Kind
	At   time.Time

	// Record is an exchange, or for an event that of its stream.
	Record *traffic.Record
	Event  *traffic.Event
	// Stream is the operation that carried the event, and Awaited says that the case took it.
	Stream  string
	Awaited bool

	// Path is absolute. Files are those of a new folder, by slash path.
	Path    string
	Files   map[string]string
	Content string
	Args    []string

	Pause time.Duration
}

// Kind tells steps apart.
type Kind int

// The kinds.
const (
	Exchange Kind = iota
	Event
	Folder // made, with Files
	Write  // a file's Content
	Remove
	Git // run with Args in Path
	Pause
	// Repeated is a request of a poll that a later one replaced.
	Repeated

	// These only note that the case used something.
	ReadEvents
	ReadFiles
	ReadDocument
	UsedModel
	UsedProcess
	Raced
	Altered
	// Cut stands for steps beyond the limit.
	Cut
)

// These bound a scenario. A turn has about 30 steps and 15 KiB.
const (
	maxSteps = 1000
	maxBytes = 2 << 20
)

var id = regexp.MustCompile(`\b[a-z]{2,12}_(?:[0-9A-Za-z]{20,}|persistent_\d+)\b`)

// Of returns a case's exchanges and its own events, in an order that does not
// depend on timing: an event stands where the case waited for it or a later one.
// It returns nil for a case that did too much to be kept whole.
func Of(steps []Step, redactor *traffic.Redactor) (saved []runfile.Step) {
	if slices.ContainsFunc(steps, func(s Step) bool { return s.Kind == Cut }) {
		return nil
	}
	own, size := ownIDs(steps), 0
	for _, s := range steps {
		switch {
		case s.Kind == Exchange:
			x := s.Record.Exchange(redactor)
			if x.Curl = ""; x.Response != nil && x.Response.Status != http.StatusSwitchingProtocols {
				x.Frames, x.FramesOmitted = nil, 0 // a stream's events are steps
			}
			if size += len(x.Request.Body.Content()); x.Response != nil {
				size += len(x.Response.Body.Content())
			}
			saved = append(saved, runfile.Step{Exchange: x})
		case s.Kind == Event && (s.Awaited || mentions(s.Event, own)):
			if s.Event.SessionID != "" {
				own[s.Event.SessionID] = true // as of a child session
			}
			size += len(s.Event.Raw)
			saved = append(saved, runfile.Step{Stream: s.Stream, Event: redactor.Text(string(s.Event.Raw))})
		}
		if len(saved) > maxSteps || size > maxBytes {
			return nil
		}
	}
	return saved
}

// ownIDs returns the ids that a case sent, or got for what it made. Those in a
// list that it only read may be another case's.
func ownIDs(steps []Step) map[string]bool {
	own := map[string]bool{}
	for _, s := range steps {
		if s.Kind != Exchange {
			continue
		}
		x := s.Record.Verbatim()
		text := x.Request.URL + " " + x.Request.Body.Content()
		if x.Request.Method != http.MethodGet && x.Response != nil {
			text += " " + x.Response.Body.Content()
		}
		for _, found := range id.FindAllString(text, -1) {
			own[found] = true
		}
	}
	return own
}

func mentions(e *traffic.Event, ids map[string]bool) bool {
	return slices.ContainsFunc(id.FindAll(e.Raw, -1), func(found []byte) bool { return ids[string(found)] })
}

// Borrows reports whether an answer holds an id that the case did not make or send.
func Borrows(steps []Step, answer string) bool {
	own := ownIDs(steps)
	return slices.ContainsFunc(id.FindAllString(answer, -1), func(found string) bool { return !own[found] })
}

// Sessions returns the sessions that a case made or named.
func Sessions(steps []Step) map[string]bool {
	own := ownIDs(steps)
	for _, s := range steps {
		if s.Kind == Event && s.Event.SessionID != "" && mentions(s.Event, own) {
			own[s.Event.SessionID] = true
		}
	}
	return own
}
