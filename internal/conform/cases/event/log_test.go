package event

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/sandbox/launcher"
	"github.com/ocsnap/ocsnap/internal/testrig/testdocs"
	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
)

// No release persists events, so the replay cases are always skipped. This runs
// them against a real server behind a proxy that keeps the log in its stead.
func TestLogCasesJudgeAPersistingServer(t *testing.T) {
	testenv.Live(t)
	source := testdocs.Read(t, "npm-2.1.2-restored")
	doc, err := contract.Parse("openapi.json", source)
	if err != nil {
		t.Fatal(err)
	}
	const pass, fail = runfile.Pass, runfile.Fail
	for name, c := range map[string]struct {
		inclusive bool
		want      map[string]runfile.Outcome
	}{
		"exclusive cursor": {false, map[string]runfile.Outcome{"replay": pass, "follow": pass, "marker-alone": fail, "follow-marker-alone": fail}},
		"inclusive cursor": {true, map[string]runfile.Outcome{"replay": fail, "follow": fail, "marker-alone": fail, "follow-marker-alone": fail}},
	} {
		t.Run(name, func(t *testing.T) {
			run, err := runner.Run(t.Context(), runner.Options{
				Server:   "2.1.2",
				Document: runner.NewDocument(doc, "openapi.json", source),
				Cases:    func(*api.Model, uint64) []runner.Case { return logCases },
				Skip:     []string{"event/log/bad-cursor"},
				Front:    (&persister{inclusive: c.inclusive, grown: make(chan struct{})}).front,
			})
			if err != nil {
				t.Fatal(err)
			}
			got := map[string]runfile.Outcome{}
			for _, result := range run.Cases {
				if id, ok := strings.CutPrefix(result.ID, "event/log/"); ok && id != "bad-cursor" {
					got[id] = result.Outcome
					t.Log(result.ID, result.Reason, result.Mismatches)
				}
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

// persister keeps the durable events that pass through it on the live stream,
// and serves the session log from them.
type persister struct {
	inclusive bool

	mu    sync.Mutex
	log   []kept
	grown chan struct{}
}

type kept struct {
	Durable *marker `json:"durable"`
	line    string
}

func (p *persister) front(server *launcher.Server) (string, error) {
	target, err := url.Parse(server.URL)
	if err != nil {
		return "", err
	}
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport = server.Seal.Transport()
	proxy.ModifyResponse = p.tap
	mux := http.NewServeMux()
	mux.Handle("/", proxy)
	mux.HandleFunc(sessionLog, p.serveLog)
	listener, err := server.Seal.Listen(0)
	if err != nil {
		return "", err
	}
	go func() {
		<-server.Process.Done()
		_ = listener.Close()
	}()
	go func() { _ = http.Serve(listener, mux) }()
	return "http://" + listener.Addr().String(), nil
}

func (p *persister) tap(res *http.Response) error {
	if res.Request.URL.Path != "/api/event" {
		return nil
	}
	live := res.Body
	body, passOn := io.Pipe()
	res.Body = body
	go func() {
		for lines := bufio.NewScanner(live); lines.Scan(); {
			e := kept{line: lines.Text()}
			if json.Unmarshal([]byte(strings.TrimPrefix(e.line, "data:")), &e) == nil && e.Durable != nil {
				p.mu.Lock()
				p.log = append(p.log, e)
				close(p.grown)
				p.grown = make(chan struct{})
				p.mu.Unlock()
			}
			fmt.Fprintln(passOn, e.line)
		}
		_ = passOn.CloseWithError(live.Close())
	}()
	return nil
}

func (p *persister) serveLog(w http.ResponseWriter, r *http.Request) {
	id := r.PathValue("sessionID")
	sent, err := strconv.ParseInt(r.FormValue("after"), 10, 64)
	if err != nil {
		sent = -1
	} else if p.inclusive {
		sent--
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for replaying := true; ; replaying = false {
		p.mu.Lock()
		log, grown := p.log, p.grown
		p.mu.Unlock()
		var last int64
		for _, e := range log {
			if e.Durable.AggregateID != id {
				continue
			}
			if last = e.Durable.Seq; last > sent {
				fmt.Fprintf(w, "%s\n\n", e.line)
				sent = last
			}
		}
		if replaying {
			fmt.Fprintf(w, "data: {\"type\":%q,\"aggregateID\":%q,\"seq\":%d}\n\n", synced, id, last)
		}
		if http.NewResponseController(w).Flush() != nil || r.FormValue("follow") != "true" {
			return
		}
		select {
		case <-grown:
		case <-r.Context().Done():
			return
		}
	}
}
