package explore_test

import (
	"bytes"
	"flag"
	"io"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/ocsnap/ocsnap/internal/conform/explore"
	"github.com/ocsnap/ocsnap/internal/conform/proxytest"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/suite"
	"github.com/ocsnap/ocsnap/internal/conform/suitetest"
	"github.com/ocsnap/ocsnap/internal/report"
	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
)

var thorough = flag.Bool("thorough", false, "also run the whole suite behind the injected faults, and inject a hang and a crash")

// seed's first sequence chooses an agent for an archived session, and has no turn, which keeps the test cheap.
// After a change to the generator, find another that does.
const seed = 1958

// afterArchiving sabotages the choice of an agent for a session that was archived.
func afterArchiving(apply proxytest.Sabotage) proxytest.Sabotage {
	var archived sync.Map
	return func(w http.ResponseWriter, r *http.Request, real *proxytest.Upstream) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if r.Method == http.MethodPatch && bytes.Contains(body, []byte(`"archived":true`)) {
			archived.Store(r.URL.Path, true)
		}
		if _, was := archived.Load(path.Dir(r.URL.Path)); was && path.Base(r.URL.Path) == "agent" {
			apply(w, r, real)
		} else {
			real.ServeHTTP(w, r)
		}
	}
}

var sessionID = regexp.MustCompile(`"sessionID":"\w+"`)

// strayMember adds an undeclared member to the event of that choice.
var strayMember = proxytest.EditFrames(func() proxytest.FrameEdit {
	archived := map[string]bool{}
	return func(w io.Writer, frame string) error {
		session := sessionID.FindString(frame)
		archived[session] = archived[session] || proxytest.IsEvent(frame, "session.archived")
		if archived[session] && proxytest.IsEvent(frame, "session.agent.selected") {
			frame = strings.Replace(frame, `"agent":"`, `"stray":1,"agent":"`, 1)
		}
		return proxytest.Write(w, frame)
	}
})

func bothFaults() proxytest.Sabotage {
	fails := afterArchiving(proxytest.ChangeStatus(http.StatusNoContent, http.StatusInternalServerError))
	return func(w http.ResponseWriter, r *http.Request, real *proxytest.Upstream) {
		if r.URL.Path == "/api/event" {
			strayMember(w, r, real)
		} else {
			fails(w, r, real)
		}
	}
}

// behind returns the options of conform, with a faulty proxy unless that is nil.
func behind(t *testing.T, fault proxytest.Sabotage, cases ...string) runner.Options {
	t.Helper()
	o, err := suite.Complete(runner.Options{Seed: suite.DefaultSeed}, suite.Sources{Cases: cases})
	if err != nil {
		t.Fatal(err)
	}
	if fault != nil {
		o.Front = proxytest.Front(t, "", fault)
	}
	return o
}

func conform(t *testing.T, o runner.Options) *runfile.Run {
	t.Helper()
	run, err := runner.Run(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	return run
}

// requireFound explores behind a fault, and wants one file of three steps on which conform fails with these lines.
func requireFound(t *testing.T, fault proxytest.Sabotage, patience time.Duration, want ...string) (file string) {
	t.Helper()
	o := explore.Options{Options: behind(t, fault), Sequences: 1, Shrink: time.Hour, Out: t.TempDir()}
	o.Seed, o.Patience = seed, patience
	result, err := explore.Run(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	var shown strings.Builder
	_ = report.Of(report.Exploration(*result)).Text(&shown)
	if t.Log(shown.String()); result.Outcome != runfile.Fail || len(result.Failures) != 1 {
		t.Fatal("want one failure")
	}
	f := result.Failures[0]
	if f.Steps != 3 || f.StepsFound < 15 || !f.Shrunk || f.Recurred != f.Replays || !strings.Contains(shown.String(), "--cases "+f.File) {
		t.Error("want it shrunk to three steps that always fail, with the command that runs them")
	}
	again := behind(t, fault, f.File)
	again.Patience = patience
	run := conform(t, again)
	found := append([]string{f.Message}, f.Also...)
	for _, line := range want {
		i := slices.IndexFunc(found, func(message string) bool { return strings.HasPrefix(message, line) })
		if i < 0 {
			t.Fatalf("%q was not found", line)
		}
		if !slices.ContainsFunc(run.Cases, func(c runfile.Case) bool {
			return c.Outcome == runfile.Fail && slices.ContainsFunc(c.Mismatches, func(m runfile.Mismatch) bool { return m.Message == found[i] })
		}) {
			t.Errorf("conform does not fail with %q:\n%s", found[i], suitetest.Text(run))
		}
	}
	return f.File
}

func TestItFindsFaultsThatNeedAnUnusualSequence(t *testing.T) {
	testenv.Live(t)
	file := requireFound(t, bothFaults(), 0, "POST /api/session/{sessionID}/agent: status 500 is not declared", "event session.agent.selected: ")
	if run := conform(t, behind(t, nil, file)); run.Verdict() != runfile.Pass {
		t.Errorf("without the faults:\n%s", suitetest.Text(run))
	}
}

func TestTheFixedCasesMissThoseFaults(t *testing.T) {
	if !*thorough {
		t.Skip("needs -thorough")
	}
	// The proxy changes what some cases see of HTTP itself, so those are compared with an honest one.
	failing := func(fault proxytest.Sabotage, patterns ...string) (ids []string) {
		o := behind(t, fault)
		o.Run = patterns
		for _, c := range conform(t, o).Cases {
			if c.Outcome == runfile.Fail || c.Outcome == runfile.Error {
				ids = append(ids, c.ID)
			}
		}
		return ids
	}
	faulty := failing(bothFaults())
	if t.Log("behind the proxy these fail:", faulty); len(faulty) == 0 {
		return
	}
	honest := failing(func(w http.ResponseWriter, r *http.Request, real *proxytest.Upstream) { real.ServeHTTP(w, r) }, faulty...)
	if !slices.Equal(faulty, honest) {
		t.Errorf("behind an honest one only these do: %v", honest)
	}
}

func TestAHangAndACrashAreFailures(t *testing.T) {
	if !*thorough {
		t.Skip("needs -thorough")
	}
	crash := proxytest.ChangeRequest(func(_ *http.Request, real *proxytest.Upstream) {
		_ = real.Server.Process.Signal(syscall.SIGKILL)
		<-real.Server.Process.Done()
	})
	for name, fault := range map[string]proxytest.Sabotage{"hang": proxytest.Stall, "crash": crash} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			requireFound(t, afterArchiving(fault), 8*time.Second, "POST /api/session/{sessionID}/agent: ")
		})
	}
}
