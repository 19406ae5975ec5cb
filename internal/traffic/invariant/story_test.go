package invariant_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/testrig/testdocs"
	"github.com/ocsnap/ocsnap/internal/traffic"
	"github.com/ocsnap/ocsnap/internal/traffic/invariant"
)

var specs sync.Map

func specOf(t testing.TB, v1 bool) *api.Model {
	name := "npm-2.1.2-restored"
	if v1 {
		name = "served-1.18.29"
	}
	if spec, ok := specs.Load(name); ok {
		return spec.(*api.Model)
	}
	doc, err := contract.Parse(name, testdocs.Read(t, name))
	if err != nil {
		t.Fatal(err)
	}
	spec, _ := specs.LoadOrStore(name, api.Of(doc))
	return spec.(*api.Model)
}

func storyOf(t testing.TB, name string) string {
	story, err := os.ReadFile("testdata/" + name + ".txt")
	if err != nil {
		t.Fatal(err)
	}
	return string(story)
}

// A teller tells a memory the lines of a story, as a client would.
type teller struct {
	t       testing.TB
	memory  *invariant.Memory
	checker *traffic.Checker
	v1      bool
	live    traffic.Follower
	waiting []traffic.Follower
	events  int
	seqs    map[string]int
	found   []string
	// serve answers the memory's own requests. By default there is nothing to read, and a marker comes at once.
	serve func(*http.Request) (status int, body string)
}

func newTeller(t testing.TB, o invariant.Options) *teller {
	o.Spec = specOf(t, o.V1)
	live := o.Spec.Find(map[bool]string{false: "GET /api/event", true: "GET /global/event"}[o.V1])
	o.Events = live.Events()
	tl := &teller{t: t, memory: invariant.New(o), checker: traffic.NewChecker(o.Spec, &traffic.Redactor{}), v1: o.V1, seqs: map[string]int{}}
	tl.live = tl.memory.Live().Sending(&traffic.Request{Operation: live}, &traffic.Record{})
	tl.live.Answered(traffic.Answer{Status: http.StatusOK, Header: http.Header{"Content-Type": {api.EventStream}}})
	tl.serve = tl.marks
	return tl
}

func (tl *teller) marks(r *http.Request) (int, string) {
	if r.Method != http.MethodPost {
		return http.StatusServiceUnavailable, ""
	}
	body, _ := io.ReadAll(r.Body)
	tl.tell("! marker " + string(body))
	return http.StatusOK, "{}"
}

func (tl *teller) RoundTrip(r *http.Request) (*http.Response, error) {
	status, body := tl.serve(r)
	return &http.Response{StatusCode: status, Header: http.Header{"Content-Type": {"application/json"}}, Body: io.NopCloser(strings.NewReader(body))}, nil
}

var eventLine = regexp.MustCompile(`^(\S+) (evt_\w+ )?(\{.*\})(?: @(\S*))?(?: (\+.*))?$`)

// tell also takes "?", an event on the stream of the last request, and "gap", a durable event that is lost.
func (tl *teller) tell(story string) {
	for line := range strings.Lines(story) {
		switch mark, rest, _ := strings.Cut(strings.TrimSpace(line), " "); mark {
		case ">":
			parts := append(strings.SplitN(rest, " ", 3), "")
			target, _ := url.Parse(parts[1])
			op, values := tl.checker.Model.Match(parts[0], target.Path)
			req := &traffic.Request{Operation: op, Values: values, Query: target.Query(), Body: []byte(parts[2])}
			tl.waiting = append(tl.waiting, tl.memory.Sending(req, &traffic.Record{}))
		case "<":
			answer := traffic.Answer{Header: http.Header{"Content-Type": {"application/json"}}, Body: []byte(rest[3:])}
			_, _ = fmt.Sscan(rest, &answer.Status)
			for _, f := range tl.waiting[0].Answered(answer) {
				tl.found = append(tl.found, worded(f))
			}
			tl.waiting = tl.waiting[1:]
		case "!":
			tl.live.Received(tl.event(rest))
		case "?":
			tl.waiting[len(tl.waiting)-1].Received(tl.event(rest))
		case "gap":
			tl.seqs[rest]++
		}
	}
}

func (tl *teller) event(line string) *traffic.Event {
	parts := eventLine.FindStringSubmatch(line)
	if parts == nil {
		tl.t.Fatalf("no event: %s", line)
	}
	tl.events++
	var data struct{ SessionID string }
	_ = json.Unmarshal([]byte(parts[3]), &data)
	e := &traffic.Event{
		Type: parts[1], ID: cmp.Or(strings.TrimSpace(parts[2]), fmt.Sprint("evt_", tl.events)),
		Data: []byte(parts[3]), SessionID: data.SessionID, Directory: parts[4],
	}
	if tl.v1 {
		e.Raw = fmt.Appendf(nil, `{"directory":%q,"payload":{"properties":%s}}`, e.Directory, e.Data)
		return e
	}
	where := ""
	if strings.Contains(line, " @") {
		where = fmt.Sprintf(`"location":{"directory":%q},`, e.Directory)
	}
	e.Raw = fmt.Appendf(nil, `{"created":1,%s"data":%s}`, where, e.Data)
	if strings.HasPrefix(e.Type, "session.") && !strings.HasSuffix(e.Type, ".delta") && e.Type != "session.usage.updated" {
		if e.Type == "session.created" {
			tl.seqs[e.SessionID] = 0
		}
		e.Durable = &traffic.Durable{AggregateID: cmp.Or(strings.TrimPrefix(parts[5], "+"), e.SessionID), Seq: int64(tl.seqs[e.SessionID])}
		tl.seqs[e.SessionID]++
	}
	return e
}

func worded(f traffic.Finding) string {
	return fmt.Sprintf("%s: %s: %s", f.Rule, f.Operation, f.Message())
}

// settle returns all findings, one on each line.
func (tl *teller) settle(ctx context.Context, reads func(string) bool) string {
	client := traffic.Client{URL: "http://server.invalid", Transport: tl, Checker: tl.checker}
	for _, b := range tl.memory.Settle(ctx, invariant.Settling{Client: client, Reads: reads, Patience: time.Minute}) {
		tl.found = append(tl.found, worded(b.Finding))
	}
	return strings.Join(tl.found, "\n")
}

func none(string) bool { return false }
func all(string) bool  { return true }

// rename makes an event without the cost of reading a line.
func (tl *teller) rename(title string) *traffic.Event {
	e := tl.event(`session.renamed {"sessionID":"ses_a"}`)
	e.Data = []byte(`{"sessionID":"ses_a","title":"` + title + `"}`)
	e.Raw = []byte(`{"data":` + string(e.Data) + `}`)
	return e
}
