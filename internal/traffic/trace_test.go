package traffic

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
)

// watcher is the transport of a reverse proxy that has all its traffic judged.
// It uses only what the package exports.
type watcher struct {
	checker *Checker
	found   chan<- []Finding
}

func (w watcher) RoundTrip(out *http.Request) (*http.Response, error) {
	sent := Sent{Method: out.Method, Base: "http://" + out.URL.Host, URI: out.URL.RequestURI(), Header: out.Header}
	if out.Body != nil {
		sent.Body, _ = io.ReadAll(out.Body)
		out.Body = io.NopCloser(bytes.NewReader(sent.Body))
	}
	trace, found := w.checker.Trace(sent)
	res, err := http.DefaultTransport.RoundTrip(out)
	if err != nil {
		trace.Failed(err)
		return nil, err
	}
	answer := Answer{Status: res.StatusCode, Header: res.Header}
	if answer.MediaType() != api.EventStream {
		answer.Body, _ = io.ReadAll(res.Body)
		_ = res.Body.Close()
		res.Body = io.NopCloser(bytes.NewReader(answer.Body))
		w.found <- append(found, trace.Answered(answer)...)
		return res, nil
	}
	found = append(found, trace.Answered(answer)...)
	source := res.Body
	passed, pass := io.Pipe()
	res.Body = passed
	go func() {
		events := trace.Events(io.TeeReader(source, pass))
		for err == nil {
			var more []Finding
			_, more, err = events.Next()
			found = append(found, more...)
		}
		_, _ = source.Close(), pass.Close()
		w.found <- found
	}()
	return res, nil
}

func watched(t *testing.T, handler http.HandlerFunc) (base string, checker *Checker, found <-chan []Finding) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	target, _ := url.Parse(server.URL)
	findings := make(chan []Finding, 1)
	checker = NewChecker(specOf(t, "npm-2.1.2-restored"), &Redactor{})
	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host, r.Out.URL.RawQuery = "http", target.Host, r.In.URL.RawQuery
		},
		Transport: watcher{checker, findings},
	})
	t.Cleanup(proxy.Close)
	return proxy.URL, checker, findings
}

func send(t *testing.T, method, address, body string) *http.Response {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set("Content-Type", jsonType)
	req.SetBasicAuth(User, password)
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	return res
}

var exceptProblem = cmpopts.IgnoreFields(Finding{}, "Problem")

func TestAnotherClientsRequestsAreJudged(t *testing.T) {
	const (
		list, create = "GET /api/credential", "POST /api/session"
		read         = "GET /api/fs/read/*"
		get          = "GET /api/session/{sessionID}"
	)
	base, checker, found := watched(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", jsonType)
		switch {
		case r.URL.Path != "/api/credential":
			w.WriteHeader(http.StatusBadRequest)
			_, _ = io.WriteString(w, `{"_tag":"InvalidRequestError","message":"no"}`)
		case r.URL.Query().Has("broken"):
			_, _ = io.WriteString(w, `{"data":5}`)
		default:
			_, _ = io.WriteString(w, `{"data":[]}`)
		}
	})
	for _, test := range []struct {
		method, uri, body string
		want              []Finding
	}{
		{"GET", "/api/credential", "", nil},
		{"GET", "/api/fs/read/a/b%20c.txt?location%5Bdirectory%5D=/a;b", "", nil},
		{"GET", "/api/credential?broken", "", []Finding{
			{Side: ClientSide, Rule: RuleUndeclared, Operation: list, In: InQuery, Name: "broken"},
			{Side: ServerSide, Rule: RuleSchema, Operation: list, Status: 200, In: InBody, Pointer: "/data"},
		}},
		{"POST", "/api/session", `{"titel":"x"}`, []Finding{{Side: ClientSide, Rule: RuleSchema, Operation: create, In: InBody, Pointer: "/titel"}}},
		{"POST", "/api/session", "", []Finding{{Side: ClientSide, Rule: RuleRequired, Operation: create, In: InContent}}},
		{"GET", "/api/session/wrong", "", []Finding{{Side: ClientSide, Rule: RuleSchema, Operation: get, In: InPath, Name: "sessionID"}}},
		{"GET", "/api/fs/read/a?location=%zz", "", []Finding{{Side: ClientSide, Rule: RuleSyntax, Operation: read, In: InQuery}}},
		{"GET", "/session.list", "", []Finding{{Side: ClientSide, Rule: RuleUndeclared, In: InRoute}}},
	} {
		_ = send(t, test.method, base+test.uri, test.body).Body.Close()
		if diff := cmp.Diff(test.want, <-found, exceptProblem); diff != "" {
			t.Errorf("%s %s (-want +got):\n%s", test.method, test.uri, diff)
		}
	}
	booked := checker.Operations()[slices.Index(checker.Model.Operations(), checker.Model.Find(list))]
	if x := booked.Examples[0]; !booked.Succeeded || x.Response.Body.Text != `{"data":[]}` || recorded.Value(x.Request.Headers, "Authorization") != "Basic "+Redacted || x.Curl != "" {
		t.Errorf("booked as %+v", booked)
	}
}

func TestAnotherClientsStreamIsJudgedAsItFlows(t *testing.T) {
	const (
		live  = "GET /api/event"
		hello = `data: {"id":"evt_1","type":"server.connected","data":{}}` + "\n\n"
	)
	greeted := make(chan struct{})
	base, checker, found := watched(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", api.EventStream+"; charset=utf-8")
		_, _ = io.WriteString(w, hello)
		_ = http.NewResponseController(w).Flush()
		select {
		case <-greeted:
		case <-r.Context().Done():
		}
		_, _ = io.WriteString(w, ": beat\n\n"+hello+`data: {"id":5,"type":"server.connected","data":{}}`+"\n\ndata: {")
	})
	res := send(t, "GET", base+"/api/event", "")
	defer func() { _ = res.Body.Close() }()
	lines := bufio.NewReader(res.Body)
	if _, err := lines.ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	close(greeted)
	_, _ = io.Copy(io.Discard, lines)
	want := []Finding{
		{Side: ServerSide, Rule: RuleOrder, Operation: live, In: InEvent, Name: "server.connected"},
		{Side: ServerSide, Rule: RuleSchema, Operation: live, In: InEvent, Name: "server.connected", Pointer: "/id"},
		{Side: ServerSide, Rule: RuleFraming, Operation: live, In: InFrame},
	}
	if diff := cmp.Diff(want, <-found, exceptProblem); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if got := seenEvents(checker)["server.connected"]; got != [3]int{2, 1, 0} {
		t.Errorf("validated, invalid and unchecked: %v", got)
	}
}

func TestAnotherClientsSocketIsJudged(t *testing.T) {
	const connect = "GET /api/pty/{ptyID}/connect"
	checker := NewChecker(specOf(t, "npm-2.1.2-restored"), &Redactor{})
	result := make(chan []Finding, 1)
	// The server has its own traffic judged, and echoes each message.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		trace, found := checker.Trace(Sent{Method: r.Method, URI: r.RequestURI, Header: r.Header})
		defer func() { result <- found }()
		conn, err := websocket.Accept(w, r, nil)
		if err != nil {
			return
		}
		found = append(found, trace.Answered(Answer{Status: http.StatusSwitchingProtocols, Header: w.Header()})...)
		for {
			kind, data, err := conn.Read(context.WithoutCancel(r.Context()))
			if err != nil {
				trace.Closed(ClientSide, int(websocket.CloseStatus(err)), "")
				return
			}
			m := Message{Binary: kind == websocket.MessageBinary, Data: data}
			found = slices.Concat(found, trace.Message(ClientSide, m), trace.Message(ServerSide, m))
			_ = conn.Write(r.Context(), kind, data)
		}
	}))
	defer server.Close()
	conn, _, err := websocket.Dial(t.Context(), server.URL+"/api/pty/pty_1/connect", nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, kind := range []websocket.MessageType{websocket.MessageBinary, websocket.MessageText} {
		_ = conn.Write(t.Context(), kind, []byte("\xff"))
		_, _, _ = conn.Read(t.Context())
	}
	_ = conn.Close(websocket.StatusNormalClosure, "")
	want := []Finding{
		{Side: ClientSide, Rule: RuleFraming, Operation: connect, In: InFrame},
		{Side: ServerSide, Rule: RuleFraming, Operation: connect, In: InFrame},
	}
	if diff := cmp.Diff(want, <-result, exceptProblem); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if booked := checker.Operations()[slices.Index(checker.Model.Operations(), checker.Model.Find(connect))]; !booked.Succeeded || len(booked.Examples[0].Frames) != 5 {
		t.Errorf("booked as %+v", booked)
	}
}
