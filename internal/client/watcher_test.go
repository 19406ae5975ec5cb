package client

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/coder/websocket"
	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
	"github.com/ocsnap/ocsnap/internal/sandbox/serve"
	"github.com/ocsnap/ocsnap/internal/testrig/testdocs"
	"github.com/ocsnap/ocsnap/internal/traffic"
)

const password = "s3cret-Passw0rd"

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

var parsed *contract.Document

func opencode(t testing.TB) *contract.Document {
	if parsed == nil {
		parsed = must(contract.Parse("2.1.2", testdocs.Read(t, "npm-2.1.2-restored")))
	}
	return parsed
}

var known = sync.OnceValue(func() tolerance.Baseline {
	return must(tolerance.Read("../../spec/tolerances.json")).Baseline("2.1.2", "2.x")
})

// rig is a watched relay before a fake server.
type rig struct {
	*watcher
	t    testing.TB
	url  string
	http *http.Client
}

func watch(t testing.TB, doc *contract.Document, tolerances Tolerances, handler http.HandlerFunc) *rig {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	front := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = front.Close() })
	w := newWatcher(api.Of(doc), known(), map[string]string{"session.fork": "No forks."}, tolerances)
	w.checker.Redactor.Add(password)
	go serve.Relay(t.Context(), front, func(ctx context.Context) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "tcp", server.Listener.Addr().String())
	}, w.tap)
	return &rig{w, t, "http://" + front.Addr().String(), &http.Client{Transport: &http.Transport{DisableCompression: true}}}
}

// send takes "METHOD /target", and then any JSON body.
func (r *rig) send(lines ...string) {
	for _, line := range lines {
		words := strings.SplitN(line+" ", " ", 3)
		req := must(http.NewRequestWithContext(r.t.Context(), words[0], r.url+words[1], strings.NewReader(strings.TrimSpace(words[2]))))
		req.Header.Set("Content-Type", "application/json")
		req.SetBasicAuth("opencode", password)
		res, err := r.http.Do(req)
		if err != nil {
			r.t.Fatal(err)
		}
		_, _ = io.Copy(io.Discard, res.Body)
		_ = res.Body.Close()
	}
}

// raw sends bytes on a connection of their own, and returns all that comes back.
func (r *rig) raw(text string) string {
	conn := must(net.Dial("tcp", strings.TrimPrefix(r.url, "http://")))
	defer func() { _ = conn.Close() }()
	_, _ = io.WriteString(conn, text)
	answer, _ := io.ReadAll(conn)
	return string(answer)
}

func (r *rig) end() *Result {
	r.http.CloseIdleConnections()
	result := r.finish()
	result.Server.Runtime = "2.x"
	result.conclude()
	return result
}

func answering(status int, contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

var noContent = answering(http.StatusNoContent, "", "")

func worded(findings []Finding) (lines []string) {
	for _, f := range findings {
		lines = append(lines, f.Operation+": "+f.Message)
	}
	return lines
}

func want[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// saved returns a result as a later command reads it.
func saved(t testing.TB, r *Result) (*Result, string) {
	path := filepath.Join(t.TempDir(), FileName)
	data := must(json.MarshalIndent(r, "", "  "))
	if err := os.WriteFile(path, data, 0o644); err != nil {
		t.Fatal(err)
	}
	read, err := Read(path)
	if err != nil || !IsSaved(path) {
		t.Fatalf("it cannot be read again: %v", err)
	}
	return read, string(data)
}

func TestWhatAClientDoesWrong(t *testing.T) {
	doc := opencode(t)
	for request, finding := range map[string]string{
		`POST /api/session {"title":"x","metadata":{"any":{"key":1}}}`: "",
		`GET /api/agent?location%5Bdirectory%5D=/a`:                    "",
		`GET /api/info?auth_token=abc`:                                 "",
		`GET /api/fs/read/a/b%20c`:                                     "",
		`GET /openapi.json`:                                            "",

		`POST /api/session {"titel":"x"}`:             `session.create: body /titel: is not a key that the document declares; did you mean "title"?`,
		`POST /api/session {"title":5}`:               `session.create: body /title: got number, want string or null`,
		`POST /api/session {"title":`:                 `session.create: body is not JSON`,
		`GET /api/session?limt=1`:                     `session.list: query parameter limt is not declared; did you mean "limit"?`,
		`GET /api/agent?directory=/a`:                 `agent.list: query parameter directory is not declared; did you mean "location[directory]"?`,
		`GET /api/agent?location[directry]=/a`:        `agent.list: query parameter location[directry] is not declared; did you mean "location[directory]"?`,
		`GET /api/agent?location={"directory":"/a"}`:  `agent.list: query parameter location is an object, so each member is sent by itself, as location[directory]=`,
		`GET /api/agent?location[directory]=null`:     `agent.list: query parameter location[directory] is the text "null"; leave it out if there is no directory`,
		`GET /api/fs/read/*`:                          `fs.read: the path still has the template's *, where a value belongs`,
		`POST /api/session/ses_1/fork {}`:             `session.fork: the project has declined this operation: No forks.`,
		`GET /api/sesion`:                             `GET /api/sesion: the document has no operation for GET /api/sesion; did you mean "GET /api/session"?`,
		`GET /session`:                                `GET /session: the document has no operation for GET /session; did you mean "GET /api/session"?`,
		`POST /api/info`:                              `POST /api/info: the document has no operation for POST /api/info; did you mean "GET /api/info"?`,
		`GET /nothing/like/it/at/all`:                 `GET /nothing/like/it/at/all: the document has no operation for GET /nothing/like/it/at/all`,
		`POST /api/session/ses_0123456789abcdef/prmt`: `POST /api/session/{id}/prmt: the document has no operation for POST /api/session/{id}/prmt; did you mean "POST /api/session/{sessionID}/prompt"?`,
	} {
		r := watch(t, doc, nil, noContent)
		r.send(request)
		want(t, request, strings.Join(worded(r.end().Findings), "\n"), finding)
	}
}

const things = `{"openapi":"3.1.0","paths":{
"/old":{"get":{"operationId":"old","deprecated":true,"parameters":[{"name":"q","in":"query","deprecated":true,"schema":{"type":"string"}}],"responses":{"204":{}}}},
"/thing":{"post":{"operationId":"add","responses":{"204":{}},"requestBody":{"content":{"application/json":{"schema":{"type":"object","properties":{
	"title":{"type":"string"},
	"legacy":{"type":"string","deprecated":true},
	"free":{"type":"object"},
	"open":{"type":"object","properties":{"colour":{}},"additionalProperties":true},
	"byName":{"type":"object","additionalProperties":{"type":"object","properties":{"size":{}}}},
	"both":{"allOf":[{"properties":{"left":{}}},{"properties":{"right":{}}}]},
	"parts":{"type":"array","items":{"anyOf":[
		{"type":"object","properties":{"type":{"const":"text"},"text":{}}},
		{"type":"object","properties":{"type":{"const":"file"},"path":{}}}]}}}}}}}}}}}`

func TestAnOpenObjectIsNoMap(t *testing.T) {
	r := watch(t, must(contract.Parse("things", []byte(things))), nil, noContent)
	r.send(
		`POST /thing {"title":"x","free":{"a":{"b":1}},"byName":{"any":{"size":1}},"both":{"left":1,"right":2},"parts":[{"type":"file","path":1}]}`,
		`POST /thing {"titel":"x","legacy":"","open":{"color":1},"byName":{"any":{"sise":1}},"both":{"rigth":2},"parts":[{"type":"file","text":1}]}`,
		`GET /old?q=1`)
	const stray = ": is not a key that the document declares"
	want(t, "findings", worded(r.end().Findings), []string{
		"old: query parameter q is deprecated",
		"old: the operation is deprecated",
		"add: body /both/rigth" + stray + `; did you mean "right"?`,
		"add: body /byName/*/sise" + stray + `; did you mean "size"?`,
		"add: body /legacy: is deprecated",
		"add: body /open/color" + stray + `; did you mean "colour"?`,
		"add: body /parts/*/text" + stray,
		"add: body /titel" + stray + `; did you mean "title"?`,
	})
}

func TestTheServersOwnSchemaCounts(t *testing.T) {
	for answer, findings := range map[string][]string{
		`{"_tag":"InvalidRequestError","message":"Expected an integer\n  at [\"limit\"]","kind":"Query"}`: {`session.list: the server cannot read the query: Expected an integer at ["limit"]`},
		`{"name":"BadRequest","data":{"message":"No","kind":"Payload"}}`:                                  {`session.list: the server cannot read the body: No`},
		`{"_tag":"InvalidCursorError","message":"gone"}`:                                                  nil,
	} {
		r := watch(t, opencode(t), nil, answering(http.StatusBadRequest, "application/json", answer))
		r.send("GET /api/session?limit=many")
		want(t, answer, worded(r.end().Findings), findings)
	}
}

func TestBytesThatNoLibraryWouldSend(t *testing.T) {
	r := watch(t, opencode(t), nil, noContent)
	pipelined := r.raw("GET /api/info HTTP/1.1\r\nHost: x\r\n\r\n" +
		"POST /api/session HTTP/1.1\r\nHost: x\r\nContent-Type: application/json\r\nTransfer-Encoding: chunked\r\nConnection: close\r\n\r\n" +
		"4\r\n{\"ti\r\n7\r\ntle\":5}\r\n0\r\n\r\n")
	want(t, "answers", strings.Count(pipelined, "204 No Content"), 2)
	r.raw("GET /api/session/100% HTTP/1.1\r\nHost: x\r\n\r\n")
	r.raw("\x16\x03\x01hello\r\n\r\n")
	got := worded(r.end().Findings)
	if len(got) != 3 || !strings.Contains(got[0], "neither TLS nor HTTP/2") || got[1] != "session.get: "+unescaped || !strings.Contains(got[2], "/title: got number") {
		t.Errorf("got %q", got)
	}
}

func TestAClientMayGiveUp(t *testing.T) {
	r := watch(t, opencode(t), nil, func(_ http.ResponseWriter, req *http.Request) {
		_, _ = io.Copy(io.Discard, req.Body)
		panic(http.ErrAbortHandler)
	})
	conn := must(net.DialTCP("tcp", nil, must(net.ResolveTCPAddr("tcp", strings.TrimPrefix(r.url, "http://")))))
	_, _ = io.WriteString(conn, "POST /api/session HTTP/1.1\r\nHost: x\r\nContent-Type: application/json\r\nContent-Length: 99\r\n\r\n{\"ti")
	_ = conn.CloseWrite()
	_, _ = io.Copy(io.Discard, conn)
	_ = conn.Close()
	result := r.end()
	if len(result.Findings)+len(result.Differences) > 0 || result.Operations[0].Calls != 1 || len(result.Operations[0].Statuses) > 0 {
		t.Errorf("got %+v", result)
	}
}

func TestKnownDifferencesComeWithTheirAdvice(t *testing.T) {
	doc := opencode(t)
	for _, test := range []struct {
		request string
		answer  http.HandlerFunc
		cases   []string // of the last difference
	}{
		{"GET /api/fs/read/a", answering(http.StatusNotModified, "", ""), []string{"files/read/not-modified"}},
		{"GET /api/fs/read/a.css", answering(http.StatusOK, "text/css", "a"), []string{"files/read/text"}},
		{`POST /api/session {}`, answering(http.StatusInternalServerError, "", ""), []string{"session/create-relative-directory"}},
		{`POST /api/session {"titel":1}`, noContent, []string{strayAccepted.caseID}},
		{"GET /api/info?auth_token=abc", noContent, []string{tokenInQuery.caseID}},
		{"GET /api/info", answering(http.StatusNotModified, "", ""), nil},
		{"GET /api/info", answering(http.StatusInternalServerError, "", ""), nil},
	} {
		r := watch(t, doc, nil, test.answer)
		r.send(test.request)
		result := r.end()
		var cases []string
		for _, e := range result.Differences[len(result.Differences)-1].Known {
			if e.Advice != "" {
				cases = append(cases, e.Case)
			}
		}
		want(t, test.request, cases, test.cases)
		want(t, test.request+" passes", result.Outcome == "pass", !strings.Contains(test.request, "titel"))
	}
	for _, s := range signs {
		if !slices.ContainsFunc(known().Tolerances, func(t tolerance.Tolerance) bool { return t.Case == s.caseID }) {
			t.Errorf("no tolerance has the case %s", s.caseID)
		}
	}
}

func TestADerivedCaseExplainsOnlyItsOwnOperations(t *testing.T) {
	baseline := tolerance.Baseline{Tolerances: []tolerance.Tolerance{
		{Case: "derived/no-credential/**", Mismatch: "status 401 is not declared", Reason: "all"},
		{Case: "derived/other/server.info", Mismatch: "status 401 is not declared", Reason: "one"},
	}}
	for route, reasons := range map[string]int{"GET /api/info": 2, "GET /api/session": 1} {
		f := traffic.Finding{Rule: traffic.RuleUndeclared, Operation: route, Status: 401, In: traffic.InStatus, Problem: "is not declared"}
		want(t, route, len(explain(baseline, api.Of(opencode(t)).Find(route), f)), reasons)
	}
}

func TestACompressedAnswerIsJudged(t *testing.T) {
	var zipped, brotlied bytes.Buffer
	for _, w := range []io.WriteCloser{gzip.NewWriter(&zipped), brotli.NewWriter(&brotlied)} {
		_, _ = io.WriteString(w, `{"data":5}`)
		_ = w.Close()
	}
	for coding, test := range map[string][2]string{
		"gzip": {zipped.String(), "/data: got number"}, "br": {brotlied.String(), "/data: got number"}, "zstd": {"?", "is unchecked"},
	} {
		r := watch(t, opencode(t), nil, func(w http.ResponseWriter, req *http.Request) {
			w.Header().Set("Content-Encoding", coding)
			answering(http.StatusOK, "application/json", test[0])(w, req)
		})
		r.send("GET /api/credential")
		if got := r.end().Differences; len(got) != 1 || !strings.Contains(got[0].Message, test[1]) {
			t.Errorf("%s: %+v", coding, got)
		}
	}
}

func TestAStreamIsPassedOnBeforeItsFrameEnds(t *testing.T) {
	arrived := make(chan struct{})
	r := watch(t, opencode(t), nil, func(w http.ResponseWriter, req *http.Request) {
		answering(http.StatusOK, api.EventStream, "data: {\"id\":\"evt_1\",\r")(w, req)
		_ = http.NewResponseController(w).Flush()
		<-arrived
		_, _ = io.WriteString(w, "\ndata: \"type\":\"server.connected\",\"data\":{}}\n\ndata: {\"id\":5,\"type\":\"server.connected\",\"data\":{}}\n\ndata: {")
		_ = http.NewResponseController(w).Flush()
		<-req.Context().Done()
		panic(http.ErrAbortHandler)
	})
	res := must(r.http.Do(must(http.NewRequestWithContext(t.Context(), http.MethodGet, r.url+"/api/event", nil))))
	stream := bufio.NewReader(res.Body)
	want(t, "the first bytes", must(stream.ReadString('\r')), "data: {\"id\":\"evt_1\",\r")
	close(arrived)
	for range 5 {
		_, _ = stream.ReadString('\n')
	}
	_ = res.Body.Close() // in the middle of a frame, which is nobody's fault
	result := r.end()
	want(t, "events", result.Events, []Event{{Type: "server.connected", Delivered: 2}})
	if d := result.Differences; len(d) != 2 || !strings.HasPrefix(d[0].Message, "event server.connected: /id") || d[1].Known[0].Case != unnamedFrame.caseID {
		t.Errorf("got %+v", d)
	}
}

func TestASocketIsJudgedInBothDirections(t *testing.T) {
	for _, mode := range []websocket.CompressionMode{websocket.CompressionDisabled, websocket.CompressionContextTakeover} {
		r := watch(t, opencode(t), nil, func(w http.ResponseWriter, req *http.Request) {
			conn := must(websocket.Accept(w, req, &websocket.AcceptOptions{CompressionMode: mode}))
			conn.SetReadLimit(-1)
			for {
				_, data, err := conn.Read(context.WithoutCancel(req.Context()))
				if err != nil {
					return
				}
				_ = conn.Write(req.Context(), websocket.MessageBinary, data)
			}
		})
		conn, _, err := websocket.Dial(t.Context(), r.url+"/api/pty/pty_1/connect", &websocket.DialOptions{CompressionMode: mode, HTTPClient: r.http})
		if err != nil {
			t.Fatal(err)
		}
		conn.SetReadLimit(-1)
		long := strings.Repeat("é", 40_000)
		for _, pieces := range [][]string{{"a"}, {long[:301], long[301:]}, {long}, {long + "\xff"}} {
			w := must(conn.Writer(t.Context(), websocket.MessageText))
			for _, piece := range pieces {
				_, _ = io.WriteString(w, piece)
			}
			_ = w.Close()
			if _, echo, err := conn.Read(t.Context()); string(echo) != strings.Join(pieces, "") {
				t.Fatalf("%d bytes came back: %v", len(echo), err)
			}
		}
		_ = conn.Close(websocket.StatusNormalClosure, "")
		result := r.end()
		want(t, "findings", worded(result.Findings), []string{"pty.connect: a text frame is not UTF-8"})
		op := result.Operations[0]
		want(t, "counts", []int{result.Findings[0].Count, op.MessagesSent, op.MessagesDelivered, op.Statuses[101]}, []int{1, 4, 4, 1})
	}
}

func TestAResultHoldsNoSecret(t *testing.T) {
	r := watch(t, opencode(t), nil, answering(http.StatusOK, "application/json", `{"echo":"`+password+`"}`))
	r.send("GET /api/"+password, "GET /api/info?auth_token=dG9rZW4&"+password+"=1", "GET /api/session?order="+password,
		`POST /api/session {"title":"`+password+`","`+password+`":1,"apiKey":"sk-1234567890"}`)
	result := r.end()
	read, text := saved(t, result)
	for _, secret := range []string{password, "b3BlbmNvZGU6", "dG9rZW4", "sk-1234567890"} {
		if strings.Contains(text, secret) {
			t.Errorf("%s is in:\n%s", secret, text)
		}
	}
	want(t, "read again", string(must(json.MarshalIndent(read, "", "  "))), text)
}

// flood sends requests that are each wrong in a way of their own, and mint a secret.
func flood(r *rig, from, to int) {
	for i := from; i < to; i++ {
		r.send(fmt.Sprintf([]string{
			`POST /api/session {"id":"wrong%d"}`, `POST /api/session {"key%d":1}`, `GET /api/none/%d`, `POST /api/session {"metadata":{"token":"T%060d"}}`,
		}[i%4], i))
	}
}

func TestFindingsAreCountedAndNotPiledUp(t *testing.T) {
	r := watch(t, opencode(t), nil, noContent)
	flood(r, 0, 1600)
	result, _ := saved(t, r.end())
	total, ofID := 0, 0
	for _, f := range result.Findings {
		if total += f.Count; strings.HasPrefix(f.Message, "body /id") {
			ofID++
		}
	}
	want(t, "requests, faults, kinds, wordings", []int{result.Requests, total, len(result.Findings), ofID}, []int{1600, 1200, maxKinds + 1, maxWordings + 1})
	if op := result.Operations[0]; len(op.Requests) != maxShapes || !op.Partial {
		t.Errorf("%d requests were kept", len(op.Requests))
	}
}
