package suite_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"time"

	"github.com/coder/websocket"

	"github.com/ocsnap/ocsnap/internal/conform/proxytest"
	"github.com/ocsnap/ocsnap/internal/sandbox/launcher"
)

// A fault is one way for a server to be wrong. The case must fail, and a
// mismatch of the run must name the fault.
type fault struct {
	name, route string
	apply       proxytest.Sabotage
	caseID      string
	mismatch    string // a regular expression
	// waits marks a fault that only a deadline can catch.
	waits bool
}

const (
	jsonType = "application/json"
	sseType  = "text/event-stream"

	getSession = "GET /api/session/ses_*"
	liveStream = "GET /api/event"
	ptySocket  = "GET /api/pty/*/connect"

	// The cases that the faults are aimed at.
	create      = "session/create"
	delivers    = "event/stream/delivers"
	outlives    = "regression/stream-outlives-greeting"
	missing     = "regression/missing-session"
	walk        = "pagination/sessions/walk"
	roundTrip   = "pty/round-trip"
	cursorOmits = "pty/cursor/omitted"
	closeOnExit = "pty/close/exit"
)

var bodyFaults = []fault{
	{"field dropped", getSession, proxytest.ReplaceInBody(`"projectID":"\w+",`, ""), create, `body /data/projectID: is required`, false},
	{"field retyped", getSession, proxytest.ReplaceInBody(`"cost":0`, `"cost":"0"`), create, `body /data/cost: got (a )?string`, false},
	{"field null", getSession, proxytest.ReplaceInBody(`"cost":0`, `"cost":null`), create, `body /data/cost: got null`, false},
	{"field added", getSession, proxytest.ReplaceInBody(`"cost":0`, `"cost":0,"extra":1`), create, `body /data/extra: is not a property`, false},
	{"field repeated", getSession, proxytest.ReplaceInBody(`"cost":0`, `"cost":0,"cost":1`), create, `cost`, false},
	{"pattern broken", getSession, proxytest.ReplaceInBody(`"id":"ses_`, `"id":"x_`), create, `body /data/id: .*\^ses`, false},
	{"list item retyped", "GET /api/session", proxytest.ReplaceInBody(`"cost":0`, `"cost":[]`), walk, `body /data/\*/cost: got (an )?array`, false},
	{"wrapper renamed", "GET /api/session", proxytest.ReplaceInBody(`^\{"data"`, `{"items"`), walk, `body /data: is required`, false},
	{"value wrong but valid", getSession, proxytest.ReplaceInBody(`"title":"[^"]*"`, `"title":"other"`), create, `"other"`, false},
	{"error tag changed", getSession, proxytest.ReplaceInBody(`SessionNotFoundError`, "StorageError"), missing, `status 404 body /_tag: .*StorageError`, false},
	{"body cut", getSession, proxytest.ReplaceInBody(`\}\}$`, ""), create, `body is not JSON`, false},
	{"body with a tail", getSession, proxytest.ReplaceInBody(`\}$`, "}{}"), create, `body is not JSON`, false},
	{"body not UTF-8", getSession, proxytest.ReplaceInBody(`"title":"`, "\"title\":\"\xff"), create, `body is not UTF-8`, false},
	{"body empty", getSession, proxytest.Answer(200, jsonType, ""), create, `status 200 has an empty body`, false},
	{"body endless", getSession, proxytest.Endless(jsonType, `{"data":"`, strings.Repeat("x", 64<<10)), create, `endless body`, false},
	{"HTML for JSON", "GET /api/project", proxytest.Answer(200, "text/html", "<!doctype html>"), "derived/json-not-html/project.list", `web page fallback`, false},
	{"HTML for the document", "GET /openapi.json", proxytest.Answer(200, "text/html", "<!doctype html>"), "document/matches-snapshot", `no usable document`, false},
	{"document drifts", "GET /openapi.json", proxytest.ReplaceInBody(`"/api/skill"`, `"/api/skills"`), "document/matches-snapshot", `skill`, false},
	{"parameter declared twice", "GET /openapi.json", proxytest.ReplaceInBody(`("operationId":"project.list","parameters":\[)`, `${1}{"name":"archived","in":"query","schema":{}},`),
		"document/well-formed", `~1api~1project/get/parameters/1.*archived`, false},
	{"media type changed", getSession, proxytest.Tamper(func(r *httptest.ResponseRecorder) { r.Header().Set("Content-Type", "text/plain") }), create, `media type text/plain`, false},
}

var statusFaults = []fault{
	{"status undeclared", getSession, proxytest.ChangeStatus(200, 202), create, `status 202 \(not declared\), want 200`, false},
	{"status declared but wrong", getSession, proxytest.Answer(400, jsonType, `{"_tag":"InvalidRequestError","message":"x"}`), create, `status 400 \(InvalidRequestError\), want 200`, false},
	{"missing session is a 400", getSession, proxytest.ChangeStatus(404, 400), missing, `status 400 .*want 404`, false},
	{"server error", getSession, proxytest.Answer(500, "", ""), create, `status 500 \(not declared, empty body\)`, false},
	{"redirect", getSession, func(w http.ResponseWriter, r *http.Request, _ *proxytest.Upstream) {
		http.Redirect(w, r, "/api/info", http.StatusTemporaryRedirect)
	}, create, `status 307`, false},
	{"route gone", "GET /api/project", proxytest.Answer(404, "", ""), "derived/route-served/project.list", `route not served`, false},
	{"method gone", "POST /api/session", proxytest.Answer(405, "", ""), "derived/route-served/session.create", `route not served: status 405`, false},
	{"auth ignored", "GET /api/project", proxytest.ChangeRequest(logIn), "derived/no-credential/project.list", `status 200, want 401`, false},
	{"any password accepted", "GET /api/project", proxytest.ChangeRequest(logIn), "derived/wrong-credential/project.list", `status 200, want 401`, false},
	{"challenge missing", "GET /api/info", proxytest.Tamper(func(r *httptest.ResponseRecorder) { r.Header().Del("WWW-Authenticate") }), "auth/challenge", `scheme of the challenge`, false},
	{"malformed body accepted", "PATCH /api/session/*", proxytest.Answer(204, "", ""), "derived/malformed-body/session.update", `status 204, want 400`, false},
	{"required field not required", "POST /api/session/*/agent", proxytest.Answer(204, "", ""), "derived/missing-field/session.switchAgent", `without the field agent: status 204`, false},
	{"wrong type accepted", "PATCH /api/session/*", proxytest.Answer(204, "", ""), "derived/wrong-type/session.update", `as the field title: status 204`, false},
	{"unknown id accepted", "PATCH /api/session/*", proxytest.Answer(204, "", ""), "derived/unknown-id/session.update", `status 204, want 404`, false},
	{"location ignored", "GET /api/location", proxytest.WithoutQuery("location[directory]"), "derived/unknown-location/location.get", `status 200, want 404`, false},
	{"cursor loop", "GET /api/session", proxytest.ReplaceInBody(`"next":"[^"]+"`, `"next":"again"`).After(rewind()), walk, `cursors .* loop`, false},
	{"limit ignored", "GET /api/session", proxytest.WithoutQuery("limit"), walk, `pages in ascending order`, false},
	{"connection reset", getSession, func(http.ResponseWriter, *http.Request, *proxytest.Upstream) { panic(http.ErrAbortHandler) }, create, `no answer$`, false},
	{"length beyond the body", getSession, func(w http.ResponseWriter, _ *http.Request, _ *proxytest.Upstream) {
		w.Header().Set("Content-Length", "100")
		_ = proxytest.Write(w, "{")
	}, create, `without a whole body$`, false},
	{"write lost", "PATCH /api/session/*", proxytest.Answer(204, "", ""), delivers, `events of the session: got \["session.created","session.deleted"\]`, false},
	{"stall", getSession, proxytest.Stall, create, `no answer in time`, true},
	{"body trickles", getSession, func(w http.ResponseWriter, r *http.Request, _ *proxytest.Upstream) { trickle(w, r, " ") }, create, `without a whole body in time`, true},
}

var streamFaults = []fault{
	{"event field dropped", liveStream, proxytest.ReplaceInEvent("session.created", `"projectID":"\w+",`, ""), create, `^event session.created: /data/projectID: is required`, false},
	{"event field retyped", liveStream, proxytest.ReplaceInEvent("session.created", `"created":(\d+)`, `"created":"$1"`), create, `^event session.created: /created: got (a )?string`, false},
	{"event type unknown", liveStream, proxytest.ReplaceInEvent("session.renamed", `session.renamed`, "session.retitled"), delivers, `event session.retitled: the document has no such event type`, false},
	{"event not JSON", liveStream, proxytest.ReplaceInEvent("session.renamed", `\}\n`, "\n"), delivers, `event without a type: is not JSON`, false},
	{"event lost", liveStream, proxytest.OnEvent("session.renamed", func(io.Writer, string) error { return nil }), delivers, `events of the session: got \["session.created","session.deleted"\]`, false},
	{"event repeated", liveStream, proxytest.OnEvent("session.created", func(w io.Writer, f string) error { return proxytest.Write(w, f, f) }), delivers, `event session.created: repeated`, false},
	{"events reordered", liveStream, proxytest.EditFrames(holdBack("session.created", "session.renamed")), delivers, `event session.created: out of order`, false},
	{"sequence stuck", liveStream, proxytest.ReplaceInEvent("session.renamed", `"seq":\d+`, `"seq":0`), delivers, `event session.renamed: out of order`, false},
	{"greeting missing", liveStream, proxytest.ReplaceInEvent("server.connected", `server.connected`, "agent.updated"), outlives, `first event: got "agent.updated"`, false},
	{"stream closed after the greeting", liveStream, proxytest.OnEvent("server.connected", func(w io.Writer, f string) error { _ = proxytest.Write(w, f); return proxytest.ErrEnd }),
		outlives, `the stream ended before event session.created of session ses_`, false},
	{"frame cut", liveStream, proxytest.OnEvent("session.created", func(w io.Writer, f string) error { _ = proxytest.Write(w, f[:len(f)/2]); return proxytest.ErrEnd }),
		outlives, `ended in the middle of a frame`, false},
	{"frame endless", liveStream, proxytest.Endless(sseType, "data: ", strings.Repeat("x", 64<<10)), outlives, `a frame is longer than`, false},
	{"stream is JSON", liveStream, proxytest.Answer(200, jsonType, "{}"), outlives, `status 200 has media type application/json`, false},
	{"only keep-alives", liveStream, func(w http.ResponseWriter, r *http.Request, _ *proxytest.Upstream) {
		w.Header().Set("Content-Type", sseType)
		_ = proxytest.Write(w, `data: {"id":"evt_1","type":"server.connected","data":{}}`, "\n\n")
		trickle(w, r, ": heartbeat\n\n")
	}, outlives, `^event session.created of session ses_\* did not arrive`, true},
	{"one family of events stops", liveStream, proxytest.OnEvent("session.created", func(io.Writer, string) error { return nil }),
		outlives, `^event session.created of session ses_\* did not arrive`, true},
}

// No case looks for these. They are valid by the document, and break an invariant.
var invariantFaults = []fault{
	{"event says another thing than a read", liveStream, proxytest.ReplaceInEvent("session.created", `"projectID":"\w+"`, `"projectID":"other"`),
		delivers, `^POST /api/session: status 200 body /data/projectID: differs from the event session.created`, false},
	{"event of another aggregate", liveStream, proxytest.ReplaceInEvent("session.renamed", `"aggregateID":"ses_`, `"aggregateID":"ses_0`),
		delivers, `^event session.renamed: /durable/aggregateID: is not what the event is about`, false},
	{"error names another session", getSession, proxytest.ReplaceInBody(`"sessionID":"ses_`, `"sessionID":"ses_0`),
		missing, `status 404 body /sessionID: is not the sessionID of the path`, false},
}

// These need a turn, and so a server that the run launches. One run has both.
var turnFaults = []fault{
	{"the answer to a prompt names another session", "POST /api/session/*/prompt", proxytest.ReplaceInBody(`"sessionID":"ses_`, `"sessionID":"ses_0`),
		"turn/text", `prompt: status 200 body /data/sessionID: is not the sessionID of the path`, false},
	{"delta repeated with a new id", liveStream, proxytest.OnEvent("session.text.delta", func(w io.Writer, f string) error {
		return proxytest.Write(w, f, strings.Replace(f, `"evt_`, `"evt_0`, 1))
	}), "turn/text", `^event session.text.ended: /data/text: is not what the deltas add up to`, false},
}

var socketFaults = []fault{
	{"upgrade refused", ptySocket, proxytest.Answer(400, "", ""), roundTrip, `status 400 \(empty body\), want 101`, false},
	{"upgrade with a wrong key", ptySocket, func(w http.ResponseWriter, _ *http.Request, _ *proxytest.Upstream) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		_ = proxytest.Write(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Accept: x\r\n\r\n")
		_ = conn.Close()
	}, roundTrip, `no valid answer to the upgrade`, false},
	{"upgrade without auth", ptySocket, proxytest.ChangeRequest(logIn), "pty/upgrade/credential", `status 101, want 401`, false},
	{"ticket ignored", ptySocket, proxytest.WithoutQuery("ticket").After(proxytest.ChangeRequest(logIn)), "pty/upgrade/ticket", `status 101, want 403`, false},
	{"replay cursor ignored", ptySocket, proxytest.WithoutQuery("cursor"), "pty/cursor/resume", `the replay from 3`, false},
	{"opcodes swapped", ptySocket, proxytest.SocketEdit{Text: proxytest.Client.Binary, Binary: proxytest.Client.Text}.Apply, cursorOmits, `binary frame`, false},
	{"cursor frame repeated", ptySocket, proxytest.SocketEdit{Binary: func(c proxytest.Client, s string) error { _ = c.Binary(s); return c.Binary(s) }}.Apply,
		roundTrip, `a binary frame came after the cursor frame`, false},
	{"cursor wrong", ptySocket, proxytest.SocketEdit{Binary: func(c proxytest.Client, s string) error { return c.Binary(strings.Replace(s, ":7", ":8", 1)) }}.Apply,
		cursorOmits, `the cursor frame .*: got 8, want 7`, false},
	{"output corrupted", ptySocket, proxytest.SocketEdit{Text: func(c proxytest.Client, s string) error { return c.Text(strings.ToUpper(s)) }}.Apply, cursorOmits, `the output is not "hello`, false},
	{"text not UTF-8", ptySocket, proxytest.SocketEdit{Text: func(c proxytest.Client, s string) error { return c.Text("\xff" + s) }}.Apply, cursorOmits, `a text frame is not UTF-8`, false},
	{"message too long", ptySocket, proxytest.SocketEdit{Text: func(c proxytest.Client, _ string) error { return c.Text(strings.Repeat("x", 17<<20)) }}.Apply, cursorOmits, `a frame is longer than`, false},
	{"socket dropped", ptySocket, proxytest.SocketEdit{Text: func(proxytest.Client, string) error { return proxytest.ErrEnd }}.Apply, cursorOmits, `closed with code 1006`, false},
	{"close code changed", ptySocket, proxytest.SocketEdit{Close: func(c proxytest.Client, _ websocket.StatusCode) { _ = c.Close(1011, "") }}.Apply, closeOnExit, `the close code: got 1011, want 1000`, false},
	{"close frame missing", ptySocket, proxytest.SocketEdit{Close: func(proxytest.Client, websocket.StatusCode) {}}.Apply, closeOnExit, `the close code: got 1006, want 1000`, false},
	{"input dropped", ptySocket, proxytest.SocketEdit{DropInput: true}.Apply, roundTrip, `no message arrived`, true},
	{"cursor frame missing", ptySocket, proxytest.SocketEdit{Binary: func(proxytest.Client, string) error { return nil }}.Apply, cursorOmits, `no message arrived`, true},
}

func logIn(r *http.Request, real *proxytest.Upstream) {
	r.SetBasicAuth(launcher.User, real.Server.Password)
}

// rewind answers a request with a cursor as it answered the last one without.
func rewind() proxytest.Sabotage {
	var first string
	return proxytest.ChangeRequest(func(r *http.Request, _ *proxytest.Upstream) {
		if r.URL.Query().Has("cursor") {
			r.URL.RawQuery = first
		}
		first = r.URL.RawQuery
	})
}

func trickle(w http.ResponseWriter, r *http.Request, piece string) {
	for proxytest.Write(w, piece) == nil && http.NewResponseController(w).Flush() == nil {
		select {
		case <-time.After(100 * time.Millisecond):
		case <-r.Context().Done():
			return
		}
	}
}

var sessionOfFrame = regexp.MustCompile(`ses_\w+`)

// holdBack sends a session's early event after its late one.
func holdBack(early, late string) func() proxytest.FrameEdit {
	return func() proxytest.FrameEdit {
		held := map[string]string{}
		return func(w io.Writer, frame string) error {
			session := sessionOfFrame.FindString(frame)
			switch {
			case proxytest.IsEvent(frame, early):
				held[session] = frame
				return nil
			case proxytest.IsEvent(frame, late):
				return proxytest.Write(w, frame, held[session])
			}
			return proxytest.Write(w, frame)
		}
	}
}
