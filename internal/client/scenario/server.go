package scenario

import (
	"cmp"
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"
)

// mostRetries is how often a request may be repeated before the client counts as never giving up.
const mostRetries = 20

// A server plays one scenario's answers, on loopback.
//
// A chunk boundary cannot be forced by waiting. So the first chunk holds a whole
// event too, and the second is written only once the adapter has reported that
// event: by then the client has read the first.
type server struct {
	*scenario
	texts    texts
	password string
	patience time.Duration

	// The player closes these once the first, and all, of the expected events are delivered.
	first, all chan struct{}
	// asked closes at the first request, and over once no line of the adapter's could change the outcome.
	asked, over chan struct{}

	mu   sync.Mutex
	seen sight
}

// A sight is what the server saw of the client.
type sight struct {
	requests int
	status   int    // of the last answer
	fault    string // of the first wrong request
	heldBack bool   // events were not delivered while the stream was open
}

// listen serves until the context ends, and returns the base URL.
func (s *server) listen(ctx context.Context) (string, error) {
	s.first, s.all, s.asked, s.over = make(chan struct{}), make(chan struct{}), make(chan struct{}), make(chan struct{})
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	web := &http.Server{Handler: s, ReadHeaderTimeout: time.Minute, BaseContext: func(net.Listener) context.Context { return ctx }}
	go func() { _ = web.Serve(listener) }()
	context.AfterFunc(ctx, func() { _ = web.Close() })
	return "http://" + listener.Addr().String() + s.BasePath, nil
}

func (s *server) saw() sight {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.seen
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	a := answer{Body: "$info"} // a client may ask for the version before anything else
	if r.URL.Path != s.BasePath+"/api/info" {
		a = s.answerTo(r)
	}
	switch {
	case a.Messages != nil:
		s.socket(w, r, a)
		return
	case a.Stream != "":
		s.stream(w, r, a)
	default:
		if a.Body != "" {
			w.Header().Set("Content-Type", cmp.Or(a.Type, "application/json"))
		}
		if a.Status == http.StatusUnauthorized {
			w.Header().Set("WWW-Authenticate", `Basic realm="Secure Area"`)
		}
		w.WriteHeader(cmp.Or(a.Status, http.StatusOK))
		_, _ = io.WriteString(w, s.texts.body(a))
	}
	if a.End != "" {
		hangUp(w, a.End == "reset")
	}
}

func (s *server) answerTo(r *http.Request) answer {
	body := readBody(r)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.seen.fault != "" || s.seen.requests > len(s.Answers)+mostRetries {
		return answer{Status: http.StatusBadRequest}
	}
	if s.seen.requests++; s.seen.requests == 1 {
		close(s.asked)
	}
	a := s.Answers[min(s.seen.requests, len(s.Answers))-1]
	s.seen.fault = s.faultIn(r, body, a)
	switch {
	case s.seen.fault != "" || s.seen.requests > len(s.Answers)+mostRetries:
		close(s.over)
		a = answer{Status: http.StatusBadRequest}
	case s.seen.requests > len(s.Answers) && a.Stream != "":
		// The player learns of the reconnection from this event, and so after all earlier ones.
		a = answer{Stream: "data: $connected\n\ndata: $again\n\n"}
	case a.Needs != "" && r.Header.Get(a.Needs) != "1":
		a = *a.Otherwise
	}
	s.seen.status = a.Status
	return a
}

func (s *server) stream(w http.ResponseWriter, r *http.Request, a answer) {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-cache, no-transform")
	chunk := func(text string) {
		_, _ = io.WriteString(w, text)
		_ = http.NewResponseController(w).Flush()
	}
	text := s.texts.expand(a.Stream)
	if a.Split != nil {
		after := s.texts.expand(a.Split.After)
		at := strings.Index(text, after) + len(after) + a.Split.Plus
		chunk(text[:at])
		s.await(r.Context(), s.first)
		text = text[at:]
	}
	chunk(text)
	if a.End != "" {
		s.await(r.Context(), s.all) // a reset discards what is unread
	}
}

func (s *server) await(ctx context.Context, delivered <-chan struct{}) {
	select {
	case <-delivered:
	case <-ctx.Done():
	case <-time.After(s.patience):
		s.mu.Lock()
		defer s.mu.Unlock()
		s.seen.heldBack = true
	}
}

func hangUp(w http.ResponseWriter, reset bool) {
	control := http.NewResponseController(w)
	_ = control.Flush()
	conn, _, err := control.Hijack()
	if err != nil {
		return // the client has gone
	}
	if tcp, ok := conn.(*net.TCPConn); ok && reset {
		_ = tcp.SetLinger(0)
	}
	_ = conn.Close()
}

func (s *server) socket(w http.ResponseWriter, r *http.Request, a answer) {
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return // Accept has told the client why
	}
	for _, m := range a.Messages {
		kind := websocket.MessageText
		if m.Binary != "" {
			kind = websocket.MessageBinary
		}
		_ = conn.Write(r.Context(), kind, []byte(m.Text+m.Binary))
	}
	_ = conn.Close(websocket.StatusNormalClosure, "")
}
