package scenario

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
)

// Epoch stands for every moment of a run. Times that differ in one run can be
// equal in the next, so no other replacement would be the same each time.
var Epoch = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)

const (
	serverPort = "4096"
	// lifetime is how long after Epoch whatever expires does.
	lifetime = 10 * time.Minute
)

// Steady replaces what differs between two runs of a case. It numbers values as
// they first occur, so what was equal stays equal, and what differed still does.
type Steady struct {
	started time.Time
	// names holds, for each kind of value, the replacement of each so far.
	names map[string]map[string]string
}

// NewSteady returns a Steady for one file of the run that started then.
func NewSteady(started time.Time) *Steady {
	return &Steady{started, map[string]map[string]string{}}
}

// A rule replaces the second group of its pattern; the first is context. Each
// keeps a value's form, so that it still fits its schema.
type rule struct {
	pattern *regexp.Regexp
	name    func(n int, old string) string
}

func padded(n int, old string) string { return fmt.Sprintf("%0*d", len(old), n) }

func numbered(format string) func(int, string) string {
	return func(n int, _ string) string { return fmt.Sprintf(format, n) }
}

func always(text string) func(int, string) string { return func(int, string) string { return text } }

var rules = []rule{
	{regexp.MustCompile(`()((?:/[\w.@+-]+)*/ocsnap-seal-\d+)`), always("/tmp/scenario")},
	{regexp.MustCompile(`()((?:%2F[\w.@+-]+)*%2Focsnap-seal-\d+)`), always("%2Ftmp%2Fscenario")},
	{regexp.MustCompile(`((?:location|home|work)-)(\d{4,10})\b`), numbered("%d")},
	{regexp.MustCompile(`(/worktree/)([0-9a-f]{6,40}/[a-z]+-[a-z]+)`), numbered("project/tree-%d")},
	// A message can share the end of its id with the event that made it.
	{regexp.MustCompile(`(\b[a-z]{2,12}_)([0-9A-Za-z]{20,})\b`), padded},
	{regexp.MustCompile(`(_persistent_)(\d+)`), numbered("%d")},
	{regexp.MustCompile(`(\bcall_)(\d+)_`), numbered("%d")},
	{regexp.MustCompile(`(\berr_)([0-9a-f]{8})\b`), padded},
	{regexp.MustCompile(`()\b([0-9a-f]{64}|[0-9a-f]{40}|[0-9a-f]{32})\b`), padded},
	{regexp.MustCompile(`()\b([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\b`), numbered("00000000-0000-4000-8000-%012d")},
	{regexp.MustCompile(`("next":"|"previous":"|cursor=|before=|^)(eyJ[\w-]+)`), numbered("cursor%d")},
	// Cases mark what is theirs with rand.Text.
	{regexp.MustCompile(`()\b([A-Z2-7]{26})\b`), numbered("MARK%d")},
	{regexp.MustCompile(`("slug":")([a-z]+-[a-z]+)"`), numbered("slug-%d")},
	{regexp.MustCompile(`("title":"Terminal )(\w{4})"`), numbered("%d")},
	{regexp.MustCompile(`("hostname":")([^"\\]+)"`), always("localhost")},
	{regexp.MustCompile(`("pid":)([1-9]\d*)`), numbered("100%d")},
	{regexp.MustCompile(`^(W/")([0-9a-f]+-[0-9a-f]+)"$`), numbered("%d")},
}

var (
	port     = regexp.MustCompile(`((?:127\.0\.0\.1|localhost):)(\d{5})\b`)
	millis   = regexp.MustCompile(`("expires\w*":|)\b(\d{13}(?:\.\d+)?)\b`)
	isoTime  = regexp.MustCompile(`()\b(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z)`)
	isoDate  = regexp.MustCompile(`("date":")(\d{4}-\d\d-\d\d)"`)
	httpTime = regexp.MustCompile(`()(\w{3}, \d\d \w{3} \d{4} [\d:]{8} GMT)`)
)

// replace rewrites the second group of each match.
func replace(pattern *regexp.Regexp, text string, with func(before, old string) string) string {
	var b strings.Builder
	done := 0
	for _, at := range pattern.FindAllStringSubmatchIndex(text, -1) {
		b.WriteString(text[done:at[4]])
		b.WriteString(with(text[at[2]:at[3]], text[at[4]:at[5]]))
		done = at[5]
	}
	return b.String() + text[done:]
}

func (s *Steady) known(pattern *regexp.Regexp) map[string]string {
	if s.names[pattern.String()] == nil {
		s.names[pattern.String()] = map[string]string{}
	}
	return s.names[pattern.String()]
}

func (s *Steady) apply(r rule, text string) string {
	known := s.known(r.pattern)
	return replace(r.pattern, text, func(_, old string) string {
		if known[old] == "" {
			known[old] = r.name(len(known)+1, old)
		}
		return known[old]
	})
}

// during leaves alone the dates that are data, such as a model's release.
func (s *Steady) during(t time.Time) bool { return t.Sub(s.started).Abs() < 24*time.Hour }

// Text returns a URL, a header's value, a body or an event, made steady.
func (s *Steady) Text(text string) string {
	for _, r := range rules {
		text = s.apply(r, text)
	}
	text = s.apply(rule{port, numbered("410%d")}, text)
	text = replace(millis, text, func(expiry, old string) string {
		if n, _ := strconv.ParseFloat(old, 64); !s.during(time.UnixMilli(int64(n))) {
			return old
		}
		if expiry != "" {
			return strconv.FormatInt(Epoch.Add(lifetime).UnixMilli(), 10)
		}
		return strconv.FormatInt(Epoch.UnixMilli(), 10)
	})
	dates := func(pattern *regexp.Regexp, read, write string) {
		text = replace(pattern, text, func(_, old string) string {
			if t, err := time.Parse(read, old); err != nil || !s.during(t) {
				return old
			}
			return Epoch.Format(write)
		})
	}
	dates(isoTime, time.RFC3339, "2006-01-02T15:04:05.000Z")
	dates(isoDate, time.DateOnly, time.DateOnly)
	dates(httpTime, http.TimeFormat, http.TimeFormat)
	return text
}

// The handshake that RFC 6455 gives as its example.
var handshake = map[string]string{"Sec-Websocket-Key": "dGhlIHNhbXBsZSBub25jZQ==", "Sec-Websocket-Accept": "s3pPLMBiTxaQ9kYGzzhZRbK+xOo="}

// Exchange returns a steady copy of an exchange. Its sizes and Content-Length
// are those of the bodies that it now holds.
func (s *Steady) Exchange(x recorded.Exchange) recorded.Exchange {
	if own := port.FindStringSubmatch(strings.TrimSuffix(x.Request.URL, x.Request.Target())); own != nil {
		s.known(port)[own[2]] = serverPort
	}
	x.Started, x.Millis, x.Curl, x.Error = Epoch, 0, "", s.Text(x.Error)
	x.Request.URL, x.Request.Body = s.Text(x.Request.URL), s.body(x.Request.Body)
	x.Request.Headers = s.headers(x.Request.Headers, x.Request.Body, true)
	if x.Response != nil {
		res := *x.Response
		res.Body = s.body(res.Body)
		// These two give the length of a body that they leave out.
		res.Headers = s.headers(res.Headers, res.Body, x.Request.Method != http.MethodHead && res.Status != http.StatusNotModified)
		x.Response = &res
	}
	x.Frames = slices.Clone(x.Frames)
	for i, f := range x.Frames {
		x.Frames[i].Millis, x.Frames[i].Data = 0, *s.body(&f.Data)
	}
	return x
}

func (s *Steady) body(old *recorded.Body) *recorded.Body {
	if old == nil {
		return nil
	}
	body := *old
	if !body.Base64 {
		body.Text = s.Text(body.Text)
	} else if content := body.Content(); s.Text(content) != content {
		body.Text = base64.StdEncoding.EncodeToString([]byte(s.Text(content)))
	}
	body.Size = len(body.Content())
	return &body
}

func (s *Steady) headers(old []recorded.Header, body *recorded.Body, measured bool) []recorded.Header {
	headers := slices.Clone(old)
	for i, h := range headers {
		switch name := http.CanonicalHeaderKey(h.Name); {
		case name == "Content-Length" && measured:
			headers[i].Value = strconv.Itoa(len(body.Content()))
		case handshake[name] != "":
			headers[i].Value = handshake[name]
		default:
			headers[i].Value = s.Text(h.Value)
		}
	}
	return headers
}
