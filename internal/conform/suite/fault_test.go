package suite_test

import (
	"context"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/ocsnap/ocsnap/internal/conform/proxytest"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/suite"
	"github.com/ocsnap/ocsnap/internal/conform/suitetest"
	"github.com/ocsnap/ocsnap/internal/sandbox/launcher"
	"github.com/ocsnap/ocsnap/internal/sandbox/seal"
	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
)

const (
	// shortPatience is for the faults that only a deadline catches.
	shortPatience = 8 * time.Second
	// runDeadline fails a run that a fault has made hang.
	runDeadline = 3 * time.Minute
	// heapLimit holds for all the faulty runs at once, the proxy's buffers included.
	heapLimit = 768 << 20
	basePath  = "/behind/proxy"
)

var defaults = sync.OnceValues(func() (runner.Options, error) {
	return suite.Complete(runner.Options{Seed: suite.DefaultSeed}, suite.Sources{})
})

func options(t testing.TB, patterns ...string) runner.Options {
	t.Helper()
	o, err := defaults()
	if err != nil {
		t.Fatal(err)
	}
	o.Run = patterns
	return o
}

func run(t testing.TB, o runner.Options) *runfile.Run {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), runDeadline)
	defer cancel()
	result, err := runner.Run(ctx, o)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func realServer(t *testing.T) *proxytest.Upstream {
	t.Helper()
	program, err := launcher.Resolve(t.Context(), options(t).Server)
	if err != nil {
		t.Fatal(err)
	}
	s, err := seal.Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	server, err := launcher.Start(t.Context(), s, launcher.Options{Program: program})
	if err != nil {
		t.Fatal(err)
	}
	return proxytest.NewUpstream(server)
}

// attachedTo serves a handler under a base path, and aims options at it.
func attachedTo(t *testing.T, real *proxytest.Upstream, handler http.Handler, o runner.Options) runner.Options {
	front := httptest.NewUnstartedServer(http.StripPrefix(basePath, handler))
	front.Config.ErrorLog = log.New(io.Discard, "", 0)
	front.Start()
	t.Cleanup(front.Close)
	o.Server, o.URL, o.Password, o.Disposable = "", front.URL+basePath+"/", real.Server.Password, true
	return o
}

func TestEveryFaultIsCaught(t *testing.T) {
	testenv.Live(t)
	faults := slices.Concat(bodyFaults, statusFaults, streamFaults, invariantFaults)
	if runtime.GOOS != "windows" {
		faults = append(faults, socketFaults...)
	}
	real := realServer(t)

	// The control: the same cases pass through the same proxy when it is honest.
	control := options(t)
	for _, f := range faults {
		control.Run = append(control.Run, f.caseID)
	}
	control.Writes = true
	if result := run(t, attachedTo(t, real, real, control)); result.Verdict() != runfile.Pass || result.Summary.Skipped > 0 {
		t.Fatalf("without a fault:\n%s", suitetest.Text(result))
	}

	peak := watchHeap(t)
	check := func(f fault) {
		t.Run(f.name, func(t *testing.T) {
			o := options(t, f.caseID)
			o.Writes = true
			if f.waits {
				o.Patience = shortPatience
			}
			requireCaught(t, f, run(t, attachedTo(t, real, proxytest.Proxy(real, f.route, f.apply), o)))
		})
	}
	var waiting sync.WaitGroup
	for _, f := range faults {
		if f.waits {
			waiting.Go(func() { check(f) })
			time.Sleep(shortPatience / 8) // so that they do not all set up at once
		}
	}
	for _, f := range faults {
		if !f.waits {
			check(f)
		}
	}
	waiting.Wait()
	if used := peak(); used > heapLimit {
		t.Errorf("the heap reached %d MiB", used>>20)
	}
}

func requireCaught(t *testing.T, f fault, result *runfile.Run) {
	t.Helper()
	named := regexp.MustCompile(f.mismatch)
	for _, c := range result.Cases {
		for _, m := range c.Mismatches {
			if c.Outcome == runfile.Fail && m.Tolerance == nil && named.MatchString(m.Message) && result.Verdict() == runfile.Fail {
				t.Logf("%s: %s", c.ID, m.Message)
				suitetest.RequireSchema(t, result)
				return
			}
		}
	}
	t.Errorf("no failure matches %s:\n%s", f.mismatch, suitetest.Text(result))
}

func watchHeap(t *testing.T) (peak func() uint64) {
	var most atomic.Uint64
	go func() {
		for stats := new(runtime.MemStats); t.Context().Err() == nil; time.Sleep(50 * time.Millisecond) {
			runtime.ReadMemStats(stats)
			most.Store(max(most.Load(), stats.HeapInuse))
		}
	}()
	return most.Load
}

// launchedBehind puts a faulty proxy, inside the seal, before the server that a run launches.
func launchedBehind(t *testing.T, route string, apply proxytest.Sabotage, o runner.Options) runner.Options {
	o.Front = proxytest.Front(t, route, apply)
	return o
}

func TestHistoryUnreadableAfterAcceptedPrompt(t *testing.T) {
	testenv.Live(t)
	f := fault{
		route: "GET /api/session/*/message", apply: proxytest.Answer(400, jsonType, `{"_tag":"InvalidRequestError","message":"stored value"}`),
		caseID: "regression/readable-after-write", mismatch: `message: status 400 \(InvalidRequestError\), want 200`,
	}
	requireCaught(t, f, run(t, launchedBehind(t, f.route, f.apply, options(t, f.caseID))))
}

// Each of these cases has a tolerance for the status of the answer that is changed.
func TestAToleratedStatusExcusesNoBody(t *testing.T) {
	testenv.Live(t)
	for _, f := range []fault{{
		route: "POST /api/experimental/session/*/terminal", apply: proxytest.ReplaceInBody(`"pid":\d+`, `"pid":"none"`),
		caseID: "persistent-pty/missing-folder", mismatch: `terminal: status 200 body /data/pid: got string`,
	}, {
		route: "POST /api/integration/*/connect/oauth/*/complete",
		apply: proxytest.Tamper(func(res *httptest.ResponseRecorder) {
			res.Header().Set("Content-Type", "text/html")
			res.Body.WriteString("<html><pre>Error: rejected\n    at complete (oauth.ts:1)</pre></html>")
		}),
		caseID: "integration/oauth/wrong-code", mismatch: `complete: status 500 has a body of type text/html`,
	}} {
		t.Run(f.caseID, func(t *testing.T) {
			t.Parallel()
			requireCaught(t, f, run(t, launchedBehind(t, f.route, f.apply, options(t, f.caseID))))
		})
	}
}

func TestServerLostMidRun(t *testing.T) {
	testenv.Live(t)
	var hung atomic.Bool
	for name, test := range map[string]struct {
		apply proxytest.Sabotage
		want  string
	}{
		"crash": {proxytest.ChangeRequest(func(r *http.Request, real *proxytest.Upstream) {
			if r.URL.Path == "/api/project" {
				// The server writes its log on a timer, and a killed one loses what it has not written.
				for r.Context().Err() == nil && !strings.Contains(real.Server.LogTail(), "its log") {
					time.Sleep(20 * time.Millisecond)
				}
				_ = real.Server.Process.Signal(syscall.SIGKILL)
				<-real.Server.Process.Done()
			}
		}), "killed"},
		"hang": {func(w http.ResponseWriter, r *http.Request, real *proxytest.Upstream) {
			if hung.Load() || r.URL.Path == "/api/project" {
				hung.Store(true)
				proxytest.Stall(w, r, real)
				return
			}
			real.ServeHTTP(w, r)
		}, "stopped answering"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o := options(t, "derived/no-credential")
			o.Patience = shortPatience
			result := run(t, launchedBehind(t, "", test.apply, o))
			if result.Verdict() != runfile.Error || !strings.Contains(result.Aborted, test.want) {
				t.Errorf("want an error that says %q:\n%s", test.want, suitetest.Text(result))
			}
			if !strings.Contains(result.Aborted, "its log") || !strings.Contains(string(suitetest.Saved(t, result)), `"tie"`) {
				t.Errorf("want the server's log, for the run and for the request:\n%s", suitetest.Text(result))
			}
			if s := result.Summary; s.Fail > 0 || s.Pass == 0 || s.Error == 0 {
				t.Errorf("want passes before the loss, errors after it and no failure, got %+v", s)
			}
		})
	}
}
