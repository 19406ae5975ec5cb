package runner_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/suitetest"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
)

const (
	getBox    = "GET /api/box"
	getFeed   = "GET /api/feed"
	getLive   = "GET /api/event"
	getSocket = "GET /api/socket"

	jsonType = "application/json"
	greeting = `data: {"type":"hello"}` + "\n\n"

	refusal = `"400":{"description":"","content":{"application/json":{"schema":{
		"type":"object","required":["_tag","message"],"properties":{"_tag":{"enum":["BadError"]},"message":{"type":"string"}}}}}}`
	stream = `{"get":{"responses":{` + refusal + `,"200":{"description":"",
		"headers":{"Cache-Control":{"required":true,"schema":{"type":"string"}}},
		"content":{"text/event-stream":{"schema":{
			"type":"object","additionalProperties":false,"properties":{"type":{"enum":["hello"]},"n":{"type":"number"},"pad":{}}}}}}}}}`
	boxDocument = `{"openapi":"3.1.0","info":{"title":"fake","version":"1"},"paths":{
		"/api/box":{"get":{"responses":{` + refusal + `,"201":{"description":""},"200":{"description":"","content":{"application/json":{"schema":{
			"type":"object","additionalProperties":{"type":"number"},
			"properties":{"grid":{"items":{"items":{"items":{"type":"number"}}}}}}}}}}}},
		"/api/feed":` + stream + `,"/api/event":` + stream + `,
		"/api/socket":{"get":{"x-websocket":true,"responses":{` + refusal + `}}}}}`
)

func answering(status int, mediaType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", mediaType)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func streaming(frames string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-cache")
		answering(http.StatusOK, "Text/Event-Stream; charset=utf-8", frames)(w, r)
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}
}

// against runs one case, and FramesCase, on a server with one handler of the test's.
func against(t *testing.T, operation string, handler http.HandlerFunc, run func(*runner.T)) runner.Options {
	routes := map[string]http.HandlerFunc{
		"GET /api/info":     answering(http.StatusOK, jsonType, `{"version":"`+version+`","pid":1}`),
		"GET /openapi.json": answering(http.StatusOK, jsonType, boxDocument),
		getLive:             streaming(greeting),
	}
	routes[operation] = handler
	mux := http.NewServeMux()
	for route, handler := range routes {
		mux.Handle(route, handler)
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return runner.Options{
		URL: server.URL, Disposable: true,
		Cases: func(*api.Model, uint64) []runner.Case { return []runner.Case{reading("only", run)} },
	}
}

func lines(run *runfile.Run) []string {
	var all []string
	for _, c := range run.Cases {
		for _, m := range c.Mismatches {
			all = append(all, m.Message)
		}
	}
	return all
}

// tolerating tolerates every mismatch of a run.
func tolerating(o runner.Options, run *runfile.Run) runner.Options {
	for _, c := range run.Cases {
		for _, m := range c.Mismatches {
			o.Tolerances.Tolerances = append(o.Tolerances.Tolerances, tolerance.Tolerance{Case: c.ID, Mismatch: m.Message, Servers: []string{version}, Reason: "known"})
		}
	}
	return o
}

// members returns an object of n members that hold null.
func members(prefix string, n int) string {
	var all []string
	for i := range n {
		all = append(all, fmt.Sprintf(`"%s%d":null`, prefix, i))
	}
	return "{" + strings.Join(all, ",") + "}"
}

func TestTheWholeAnswerIsJudged(t *testing.T) {
	const (
		trace     = "<html><pre>TypeError: at handler</pre></html>"
		notError  = ", unlike the errors that the document declares"
		badRefuse = `{"_tag":"BadError"}`
	)
	call := func(status int) func(*runner.T) { return func(t *runner.T) { t.Call(status, getBox) } }
	try := func(t *runner.T) { t.Try(getBox) }
	long := strings.Repeat("k", 400)
	var hungUp atomic.Bool
	var eight []string
	for i := range 8 {
		eight = append(eight, fmt.Sprintf("status 200 body /k%d: got null, want number", i))
	}
	for name, test := range map[string]struct {
		operation string
		handler   http.HandlerFunc
		run       func(*runner.T)
		want      []string
	}{
		"eight violations": {getBox, answering(200, jsonType, members("k", 8)), try, eight},
		"long places": {getBox, answering(200, jsonType, members(long, 2)), try, []string{
			"status 200 body /" + long + "0: got null, want number", "status 200 body /" + long + "1: got null, want number",
		}},
		"nested lists": {getBox, answering(200, jsonType, `{"grid":[[[null],[null,null]]]}`), try, []string{"status 200 body /grid/*/*/*: got null, want number"}},
		"wrong status": {getBox, answering(200, jsonType, members("k", 1)), call(400), []string{"status 200, want 400", eight[0]}},
		"wrong media type": {getBox, answering(200, "text/plain", members("k", 1)), try, []string{
			"status 200 has media type text/plain, the document declares application/json", eight[0],
		}},
		"not UTF-8":         {getBox, answering(200, jsonType, "{\"k0\":null,\"\xff\":1}"), try, []string{"status 200 body is not UTF-8", eight[0]}},
		"a stream for none": {getBox, answering(201, "text/event-stream", ""), try, []string{"status 201 has a body of type text/event-stream, the document declares none"}},

		"undeclared success": {getBox, answering(202, jsonType, members("k", 1)), try, []string{"status 202 is not declared", "status 202 body /k0: got null, want number"}},
		"undeclared part":    {getBox, answering(206, jsonType, `{"k`), try, []string{"status 206 is not declared"}},
		"undeclared, empty":  {getBox, answering(500, "", ""), try, []string{"status 500 is not declared"}},
		"undeclared, known":  {getBox, answering(500, jsonType, `{"_tag":"BadError","message":""}`), try, []string{"status 500 is not declared"}},
		"undeclared, a line": {getBox, answering(415, "text/plain", "Unsupported type"), try, []string{"status 415 is not declared"}},
		"undeclared, a page": {getBox, answering(500, "text/html", trace), try, []string{"status 500 is not declared", "status 500 has a body of type text/html" + notError}},
		"undeclared, a trace": {getBox, answering(415, "text/plain", "TypeError\n at handler"), call(400), []string{
			"status 415 (not declared), want 400", "status 415 has a body of type text/plain" + notError,
		}},
		"undeclared, no JSON":     {getBox, answering(500, jsonType, trace), try, []string{"status 500 is not declared", "status 500 body is not JSON"}},
		"undeclared, other shape": {getBox, answering(500, jsonType, badRefuse), try, []string{"status 500 is not declared", "status 500 body is none of the errors that the document declares"}},

		"stream refused": {getFeed, answering(400, jsonType, badRefuse), func(t *runner.T) { t.Stream(getFeed) }, []string{
			"status 400 (BadError), want 200", "status 400 body /message: is required but missing",
		}},
		"socket refused": {getSocket, answering(400, jsonType, badRefuse), func(t *runner.T) { t.Dial(getSocket) }, []string{
			"status 400 (BadError), want 101", "status 400 body /message: is required but missing",
		}},
		"live stream refused": {getLive, answering(400, jsonType, badRefuse), func(*runner.T) {}, []string{
			"status 400 (BadError), want an event stream", "status 400 body /message: is required but missing",
		}},
		"live stream's headers": {getLive, func(w http.ResponseWriter, r *http.Request) {
			answering(200, "text/event-stream", greeting)(w, r)
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		}, func(*runner.T) {}, []string{"status 200 lacks the required header Cache-Control"}},
		"stream with a charset": {getFeed, streaming(greeting), func(t *runner.T) { t.Stream(getFeed).Await("hello") }, nil},
		"socket fault that the case does not read": {getSocket, func(w http.ResponseWriter, r *http.Request) {
			if conn, err := websocket.Accept(w, r, nil); err == nil {
				_ = conn.Write(r.Context(), websocket.MessageText, []byte("\xff"))
				_, _, _ = conn.Read(r.Context())
				hungUp.Store(true)
			}
		}, func(t *runner.T) { t.Dial(getSocket); t.Eventually("closed", hungUp.Load) }, []string{"a text frame is not UTF-8"}},
	} {
		t.Run(name, func(t *testing.T) {
			got := lines(mustRun(t, against(t, test.operation, test.handler, test.run)))
			for i := range got {
				got[i] = strings.TrimPrefix(got[i], test.operation+": ")
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestLongLinesStayApart(t *testing.T) {
	long := strings.Repeat("x", 2000)
	got := lines(mustRun(t, against(t, getBox, http.NotFound, func(t *runner.T) {
		t.Errorf("%s a", long)
		t.Errorf("%s b", long)
		// These two differ only in what is masked.
		t.Errorf("%s ses_0123456789abcdefABCDEF1234", long)
		t.Errorf("%s ses_9876543210abcdefABCDEF1234", long)
	})))
	if len(got) != 3 || slices.ContainsFunc(got, func(line string) bool { return len(line) > 1100 }) {
		t.Errorf("want three short lines, got %d: %.1200q", len(got), got)
	}
}

func TestNoTolerancePassesWhatWasNotChecked(t *testing.T) {
	var flood strings.Builder
	for i := range 1100 {
		fmt.Fprintf(&flood, `data: {"type":"hello","k%d":1}`+"\n\n", i)
	}
	big := strings.Repeat("data: {}\n\n", 50_001)
	for name, o := range map[string]runner.Options{
		"violations of a value": against(t, getBox, answering(200, jsonType, members("k", 150)), func(t *runner.T) { t.Try(getBox) }),
		"mismatches of a case": against(t, getBox, http.NotFound, func(t *runner.T) {
			for i := range 1100 {
				t.Errorf("mismatch %d", i)
			}
		}),
		"mismatches of frames": against(t, getFeed, streaming(flood.String()+`data: {"type":"last"}`+"\n\n"), func(t *runner.T) { t.Stream(getFeed).Await("last") }),
		"events forgotten": against(t, getFeed, answering(200, "text/event-stream", big), func(t *runner.T) {
			stream := t.Stream(getFeed)
			stream.AwaitEnd()
			t.True(len(stream.Seen(runner.OfType("forbidden"))) == 0, "a forbidden event came")
		}),
	} {
		t.Run(name, func(t *testing.T) {
			first := mustRun(t, o)
			if n := len(lines(first)); first.Verdict() != runfile.Fail || n > 1010 {
				t.Errorf("without tolerances: %s, with %d mismatches", first.Verdict(), n)
			}
			if got := mustRun(t, tolerating(o, first)).Verdict(); got != runfile.Error {
				t.Errorf("with a tolerance for every mismatch: %s, want an error", got)
			}
		})
	}
}

func TestMismatchesHaveFields(t *testing.T) {
	o := against(t, getBox, answering(200, jsonType, `{"ses_0123456789abcdefABCDEF1234":null}`), func(t *runner.T) {
		t.Try(getBox)
		t.Errorf("after a request")
		t.About(getSocket).Errorf("about another operation")
		t.Events().Cite()
		t.Errorf("about the stream")
		t.Cleanup(func() { t.Within(time.Millisecond).Events().Await("never") })
		t.Call(http.StatusBadRequest, getBox)
	})
	want := []runfile.Mismatch{
		{Rule: "schema", Operation: getBox, In: "body", Pointer: "/ses_*", Line: 2},
		{Rule: "claim", Line: 2},
		{Rule: "claim", Operation: getSocket, Line: 15},
		{Rule: "claim", Operation: getLive, Line: 10},
		{Rule: "status", Operation: getBox, In: "status", Ends: true, Line: 2},
		{Rule: "absent", Operation: getLive, In: "event", Name: "never", Ends: true, Line: 10},
	}
	run := mustRun(t, o)
	if diff := cmp.Diff(want, run.Cases[0].Mismatches, cmpopts.IgnoreFields(runfile.Mismatch{}, "Message", "Detail", "Exchange", "Reproduce", "NoScript")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	suitetest.RequireSchema(t, run)
}

func TestAFileThatCannotBeLookedForIsNotAbsent(t *testing.T) {
	o := against(t, getBox, http.NotFound, func(t *runner.T) {
		t.WriteFile("file", "")
		t.True(t.Exists("file") && !t.Exists("other") && !t.Exists("file/below"), "wrong about plain names")
		t.True(!t.Exists("no\x00name"), "it exists")
	})
	o.Writes, o.Run = true, []string{"only"}
	if c := mustRun(t, o).Cases[0]; c.Outcome != runfile.Error || c.Mismatches != nil || !strings.Contains(c.Reason, "name") {
		t.Errorf("got %+v", c)
	}
}
