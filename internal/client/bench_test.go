package client

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/sandbox/launcher"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
	"github.com/ocsnap/ocsnap/internal/sandbox/serve"
)

func liveHeap() float64 {
	runtime.GC()
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc) / 1e6
}

// Every request is new to the watcher, which is the worst that a client can do to its memory.
func BenchmarkHundredThousandRequests(b *testing.B) {
	for b.Loop() {
		r := watch(b, opencode(b), nil, noContent)
		flood(r, 0, 25_000)
		early := liveHeap()
		flood(r, 25_000, 100_000)
		late := liveHeap()
		result, text := saved(b, r.end())
		b.ReportMetric(early, "MB-at-25k")
		b.ReportMetric(late, "MB-at-100k")
		b.ReportMetric(float64(len(text))/1e6, "MB-saved")
		if result.Requests != 100_000 || late > 1.1*early {
			b.Errorf("%d requests; the heap grew from %.1f to %.1f MB", result.Requests, early, late)
		}
	}
}

// caller is a client of the real server.
type caller struct {
	*http.Client
	b             *testing.B
	url, password string
}

func (c caller) call(method, path, body string) io.ReadCloser {
	req := must(http.NewRequestWithContext(c.b.Context(), method, c.url+path, strings.NewReader(body)))
	req.Header.Set("Content-Type", "application/json")
	req.SetBasicAuth(launcher.User, c.password)
	res := must(c.Do(req))
	if res.StatusCode != http.StatusOK {
		c.b.Fatalf("%s %s: %s", method, path, res.Status)
	}
	return res.Body
}

// turn subscribes, makes a session, prompts it, and reads events until the turn has ended.
func (c caller) turn() time.Duration {
	start := time.Now()
	stream := c.call(http.MethodGet, "/api/event", "")
	defer func() { _ = stream.Close() }()
	post := func(path, body string) (answer struct{ Data struct{ ID string } }) {
		content := c.call(http.MethodPost, path, body)
		defer func() { _ = content.Close() }()
		_ = json.Unmarshal(must(io.ReadAll(content)), &answer)
		return answer
	}
	post("/api/session/"+post("/api/session", `{"title":"t"}`).Data.ID+"/prompt", `{"text":"hello"}`)
	for events := bufio.NewReader(stream); !strings.Contains(must(events.ReadString('\n')), `"session.execution.succeeded"`); {
	}
	return time.Since(start)
}

// Turns through the watcher alternate with turns straight to the same server.
func BenchmarkTurn(b *testing.B) {
	ctx, end := context.WithCancel(b.Context())
	defer end()
	w := newWatcher(api.Of(opencode(b)), known(), nil, nil)
	var direct caller
	options := serve.Options{Server: "2.1.2", Model: mockmodel.New(), Watch: func(s *launcher.Server) (serve.Tap, error) {
		direct = caller{&http.Client{Transport: &http.Transport{DialContext: s.Seal.DialContext}}, b, s.URL, s.Password}
		return w.tap, nil
	}}
	err := serve.Run(ctx, options, func(address serve.Address) error {
		defer end()
		watched := caller{&http.Client{Transport: &http.Transport{}}, b, address.URL, address.Password}
		var with, without []time.Duration
		for b.Loop() {
			with, without = append(with, watched.turn()), append(without, direct.turn())
			without, with = append(without, direct.turn()), append(with, watched.turn())
		}
		median := func(times []time.Duration) float64 {
			return slices.Sorted(slices.Values(times))[len(times)/2].Seconds() * 1000
		}
		b.ReportMetric(median(with), "ms-watched")
		b.ReportMetric(median(without), "ms-direct")
		b.ReportMetric(median(with)/median(without), "ratio")
		if result := w.finish(); median(with) > 1.1*median(without) || result.Requests != 3*len(with) || len(result.Findings) > 0 {
			b.Errorf("%.1f ms against %.1f, with %d requests and the findings %+v", median(with), median(without), result.Requests, result.Findings)
		}
		return nil
	})
	if err != nil {
		b.Fatal(err)
	}
}
