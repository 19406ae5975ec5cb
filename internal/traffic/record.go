package traffic

import (
	"bytes"
	"encoding/base64"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
	"github.com/ocsnap/ocsnap/internal/traffic/withhold"
)

const (
	shownBody  = 64 << 10
	shownFrame = 4 << 10
	keptFrames = 40
	// margin is kept beyond what is shown, so that a secret across the cut is
	// whole when it is redacted.
	margin = 4 << 10
)

// Record is an exchange as it happened, bounded in size and not yet redacted.
// Redacting is left until a record is shown, which few are, and by which time
// every secret of the run is known.
type Record struct {
	operation, caseID string
	started           time.Time
	method, base, uri string
	header            http.Header
	body              excerpt
	credential        credential

	mu       sync.Mutex
	elapsed  time.Duration
	status   int
	answer   http.Header
	received excerpt
	failure  string
	frames   []keptFrame
	omitted  int
	log      *recorded.Log
}

type excerpt struct {
	head []byte
	size int
}

type keptFrame struct {
	recorded.Frame
	data excerpt
}

func excerptOf(data []byte, shown int) excerpt {
	return excerpt{head: bytes.Clone(data[:min(len(data), shown+margin)]), size: len(data)}
}

func (r *Record) answered(status int, header http.Header, body []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.elapsed, r.status, r.answer, r.received = time.Since(r.started), status, header, excerptOf(body, shownBody)
}

func (r *Record) failed(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.failure = err.Error()
}

func (r *Record) addFrame(frame recorded.Frame, data []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.frames) >= keptFrames && frame.Kind != recorded.CloseFrame {
		r.omitted++
		return
	}
	frame.Millis = millis(time.Since(r.started))
	r.frames = append(r.frames, keptFrame{frame, excerptOf(data, shownFrame)})
}

// WithOnly returns the record of a stream as if it had carried just one event.
func (r *Record) WithOnly(frame Frame, data []byte) *Record {
	r.mu.Lock()
	defer r.mu.Unlock()
	only := &Record{
		operation: r.operation, caseID: r.caseID, started: r.started, method: r.method, base: r.base, uri: r.uri,
		header: r.header, credential: r.credential, elapsed: r.elapsed, status: r.status, answer: r.answer,
	}
	only.addFrame(recorded.Frame{Kind: recorded.EventFrame, Event: frame.Event}, data)
	return only
}

// richness ranks the candidates for an operation's example: one that shows
// some content is better than an empty list or a body that had to be cut.
func (r *Record) richness() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.received.size > shownBody {
		return 0
	}
	return 1 + min(r.received.size, 600) + len(r.frames)
}

// Exchange returns the record redacted, and nil for a nil record.
func (r *Record) Exchange(redactor *Redactor) *recorded.Exchange {
	if r == nil {
		return nil
	}
	x, uri := r.exchange(redactor), redactor.Text(r.uri)
	r.mu.Lock()
	x.Log = r.showLog(redactor)
	r.mu.Unlock()
	if v := redactor.Vocabulary; v != nil {
		uri = v.URI(uri)
		sent := x.Request.Body
		x = withheld(v, x, withhold.Address(r.base)+uri)
		if sent != nil && *sent != *x.Request.Body {
			return x // a shape is no body to send
		}
	}
	x.Curl = curl(x, uri, r.credential)
	return x
}

// Verbatim returns the record with its secrets, to be read and never saved. A nil record gives nil.
func (r *Record) Verbatim() *recorded.Exchange {
	if r == nil {
		return nil
	}
	return r.exchange(verbatim{})
}

// A censor decides what an exchange shows.
type censor interface {
	body(route, text string) string
	header(name, value string) string
}

type verbatim struct{}

func (verbatim) body(_, text string) string    { return text }
func (verbatim) header(_, value string) string { return value }

func (r *Record) exchange(redactor censor) *recorded.Exchange {
	r.mu.Lock()
	defer r.mu.Unlock()
	show := func(e excerpt, limit int) *recorded.Body { return e.show(redactor, r.uri, limit) }
	x := &recorded.Exchange{
		Operation: r.operation, Case: r.caseID, Started: r.started.UTC(), Millis: millis(r.elapsed),
		Request: recorded.Request{
			Method: r.method, URL: r.base + redactor.body("", r.uri),
			Headers: showHeaders(redactor, r.header), Body: show(r.body, shownBody),
		},
		Error: redactor.body("", r.failure), FramesOmitted: r.omitted,
	}
	if r.status != 0 {
		x.Response = &recorded.Response{Status: r.status, Headers: showHeaders(redactor, r.answer), Body: show(r.received, shownBody)}
	}
	for _, kept := range r.frames {
		frame := kept.Frame
		if data := show(kept.data, shownFrame); data != nil {
			frame.Data = *data
		}
		x.Frames = append(x.Frames, frame)
	}
	return x
}

func (e excerpt) show(redactor censor, route string, limit int) *recorded.Body {
	if e.size == 0 {
		return nil
	}
	text := redactor.body(route, string(e.head))
	body := &recorded.Body{Size: e.size, Truncated: e.size > limit}
	if body.Truncated {
		text = cutAtRune(text, limit)
	}
	body.Text = text
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		body.Text, body.Base64 = base64.StdEncoding.EncodeToString([]byte(text)), true
	}
	return body
}

func cutAtRune(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	end := limit
	for end > limit-utf8.UTFMax && end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end]
}

func showHeaders(redactor censor, header http.Header) []recorded.Header {
	var shown []recorded.Header
	for _, name := range slices.Sorted(maps.Keys(header)) {
		for _, value := range header[name] {
			shown = append(shown, recorded.Header{Name: name, Value: redactor.header(name, value)})
		}
	}
	return shown
}

func millis(d time.Duration) float64 {
	return float64(d.Microseconds()) / 1000
}

var sessionID = regexp.MustCompile(`\bses_[0-9A-Za-z]+`)

// SessionIDs returns the session ids in the request's path and the answer's
// body. A nil record has none.
func (r *Record) SessionIDs() []string {
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return sessionID.FindAllString(r.uri+" "+string(r.received.head), 20)
}
