package traffic

import (
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/testrig/testdocs"
	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
)

const password = "s3cr3t/pass+word"

var specs = map[string]*api.Model{}

func specOf(t *testing.T, name string) *api.Model {
	t.Helper()
	if specs[name] == nil {
		doc, err := contract.Parse(name, testdocs.Read(t, name))
		if err != nil {
			t.Fatal(err)
		}
		specs[name] = api.Of(doc)
	}
	return specs[name]
}

func clientOf(t *testing.T, handler http.HandlerFunc) *Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	checker := NewChecker(specOf(t, "npm-2.1.2-restored"), &Redactor{})
	return &Client{URL: server.URL, Password: password, Transport: server.Client().Transport, Checker: checker}
}

func do(t *testing.T, c *Client, req *Request) *Response {
	t.Helper()
	res, err := c.Do(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	return res
}

func TestOurOwnRequestsAreChecked(t *testing.T) {
	for _, test := range []struct {
		document, operation string
		req                 Request
		want                string // "" for a valid request
	}{
		{"served-2.2.5", "GET /api/session/{}", Request{Values: []string{"bad"}}, "path parameter sessionID is invalid"},
		{"served-2.2.5", "GET /api/session", Request{Query: url.Values{"order": {"up"}}}, "query parameter order is invalid"},
		{"served-2.2.5", "GET /api/session", Request{Query: url.Values{"sort": {"asc"}}}, "query parameter sort is not declared"},
		{"served-2.2.5", "GET /api/fs/find", Request{}, "query parameter query is required"},
		{"served-2.2.5", "GET /api/agent", Request{Query: url.Values{"location[directory]": {"/a"}}}, ""},
		{"served-2.2.5", "GET /api/agent", Request{Query: url.Values{"location[folder]": {"/a"}}}, "query parameter location is invalid"},
		{"served-2.2.5", "POST /api/session", Request{}, "a body is required"},
		{"served-2.2.5", "POST /api/session", Request{MediaType: "application/json", Body: []byte(`{"title":1}`)}, "body /title"},
		{"served-2.2.5", "POST /api/session", Request{MediaType: "text/plain", Body: []byte(`{}`)}, "the body is text/plain"},
		{"served-2.2.5", "GET /api/info", Request{MediaType: "application/json", Body: []byte(`{}`)}, "no body is declared"},
		// On the wire the number 0 is also a string, so it is no wrong value for one.
		{"served-2.2.5", "GET /api/session", Request{Query: url.Values{"search": {"0"}}}, ""},
		{"served-2.2.5", "GET /api/event", Request{Query: url.Values{"types": {"session.created", "session.deleted"}}}, ""},
		{"served-1.18.29", "GET /session", Request{Query: url.Values{"limit": {"5"}}}, ""},
		{"served-1.18.29", "GET /session", Request{Query: url.Values{"limit": {"five"}}}, "query parameter limit is invalid"},
	} {
		spec := specOf(t, test.document)
		test.req.Operation = spec.Find(test.operation)
		got := messages(test.req.Check(spec))
		if !strings.HasPrefix(got, test.want) || test.want == "" && got != "" {
			t.Errorf("%s %v: got %q, want %q", test.operation, test.req.Query, got, test.want)
		}
	}
}

func TestRefusedRequestsAreNotSent(t *testing.T) {
	client := clientOf(t, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s %s was sent", r.Method, r.URL) })
	if _, err := client.Do(t.Context(), &Request{Operation: client.Checker.Model.Find("POST /api/session")}); err == nil {
		t.Error("an invalid request is no error")
	}
	client.ReadOnly = true
	if _, err := client.Do(t.Context(), &Request{Method: http.MethodDelete, Path: "/x"}); !errors.Is(err, ErrReadOnly) {
		t.Errorf("got %v", err)
	}
}

func TestOnlyAnAgreeingAnswerIsASuccess(t *testing.T) {
	body := `{"data":5}`
	client := clientOf(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json; charset=utf-8")
		_, _ = io.WriteString(w, body)
	})
	op := client.Checker.Model.Find("GET /api/credential")
	booked := func() recorded.Operation {
		return client.Checker.Operations()[slices.Index(client.Checker.Model.Operations(), op)]
	}
	if res := do(t, client, &Request{Operation: op}); len(res.Findings) != 1 || booked().Succeeded {
		t.Errorf("findings %+v, booked as %+v", res.Findings, booked())
	}
	body = `{"data":[]}`
	if res := do(t, client, &Request{Operation: op}); res.Findings != nil || !booked().Succeeded || booked().Examples[0].Response.Body.Text != body {
		t.Errorf("findings %+v, booked as %+v", res.Findings, booked())
	}
}

func TestEveryAbsentPropertyIsJudged(t *testing.T) {
	source := regexp.MustCompile(`(?s)("Session\.Info":.*?"required": ?\[)(\s*"id")`).
		ReplaceAll(testdocs.Read(t, "npm-2.1.2-restored"), []byte(`$1"a","b","c","d","e","f","g","h",$2`))
	doc, err := contract.Parse("stricter", source)
	if err != nil {
		t.Fatal(err)
	}
	client := clientOf(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"data":{"id":"ses_1","projectID":"p","cost":0,"time":{"created":1,"updated":1},"location":{"directory":"/a"},
			"tokens":{"input":0,"output":0,"reasoning":0,"cache":{"read":0,"write":0}}}}`)
	})
	client.Checker = NewChecker(api.Of(doc), &Redactor{})
	res := do(t, client, &Request{Operation: client.Checker.Model.Find("GET /api/session/{}"), Values: []string{"ses_1"}})
	if len(res.Findings) != 8 {
		t.Errorf("got %+v", res.Findings)
	}
}

// follow serves frames on a stream that then stays open, and reads them all.
func follow(t *testing.T, document, operation string, frames ...string) *Checker {
	t.Helper()
	client := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", eventStream)
		_, _ = io.WriteString(w, strings.Join(frames, "\n\n")+"\n\n")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	client.Checker = NewChecker(specOf(t, document), &Redactor{})
	stream, _, err := client.Subscribe(t.Context(), &Request{Operation: client.Checker.Model.Find(operation)})
	if err != nil {
		t.Fatal(err)
	}
	defer stream.Close()
	stream.Resume()
	if _, err := stream.At(t.Context(), len(frames)-1); err != nil {
		t.Fatal(err)
	}
	return client.Checker
}

func seenEvents(l *Checker) map[string][3]int {
	seen := map[string][3]int{}
	for _, e := range l.Events() {
		if e.Seen > 0 {
			seen[e.Type] = [3]int{e.Validated, e.Invalid, e.Unchecked}
		}
	}
	return seen
}

func TestFramesAreCheckedAsTheyArrive(t *testing.T) {
	frames := []string{
		`data: {"id":"evt_1","type":"server.connected","data":{}}`,
		`data: {"id":"evt_2","created":1,"type":"rpc.probe.ping","location":{"directory":"/a"},"data":{}}`,
		`data: {"id":"evt_3","created":1,"type":"session.renamed","durable":{"aggregateID":"ses_1","seq":1,"version":1},"data":{"sessionID":"ses_1","title":5}}`,
		"event: effect/http-api/stream/failure\n" + `data: [{"_tag":"Die","defect":"x"}]`,
	}
	checked := follow(t, "npm-2.1.2-restored", "GET /api/event", frames...)
	want := map[string][3]int{"server.connected": {1}, "rpc.*": {1}, "session.renamed": {0, 1}, "effect/http-api/stream/failure": {1}}
	if diff := cmp.Diff(want, seenEvents(checked)); diff != "" {
		t.Errorf("validated, invalid and unchecked (-want +got):\n%s", diff)
	}
	found := slices.Collect(maps.Keys(checked.FrameFindings()))
	if messages(found) != "event session.renamed: /data/title: got number, want string" {
		t.Errorf("one wrong field gives %+v", found)
	}

	opaque := follow(t, "served-2.1.2", "GET /api/event", frames[:3]...)
	want = map[string][3]int{"server.connected": {0, 0, 1}, "rpc.probe.ping": {0, 0, 1}, "session.renamed": {0, 0, 1}}
	if diff := cmp.Diff(want, seenEvents(opaque)); diff != "" {
		t.Errorf("without a payload schema (-want +got):\n%s", diff)
	}
}

func TestWrappedFramesOfTheFirstRuntime(t *testing.T) {
	checker := follow(t, "served-1.18.29", "GET /global/event",
		`data: {"directory":"/a","payload":{"id":"evt_1","type":"session.idle","properties":{"sessionID":"ses_1"}}}`,
		`data: {"directory":"/a","payload":{"id":"evt_2","type":"session.idle","properties":{"sessionID":1}}}`)
	if got := seenEvents(checker)["session.idle"]; got != [3]int{1, 1} {
		t.Errorf("got %v and %v", got, checker.FrameFindings())
	}
}

func TestFeedForgetsItsOldestItems(t *testing.T) {
	var feed Feed[int]
	for i := range 10 {
		feed.add(i, feedBytes/4)
	}
	if _, err := feed.At(t.Context(), 5); !errors.Is(err, ErrForgotten) {
		t.Errorf("got %v", err)
	}
	if item, err := feed.At(t.Context(), 6); item != 6 || err != nil {
		t.Errorf("got %d and %v", item, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := feed.At(ctx, 10); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
