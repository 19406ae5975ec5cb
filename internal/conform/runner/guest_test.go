package runner_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/traffic"
)

// visit runs one request against a server that asks for no password and removes
// nothing. It returns the run and the requests that arrived, each with its folder.
func visit(t *testing.T, writes bool, loaded, route string, opts ...runner.Option) (*runfile.Run, []string) {
	var mu sync.Mutex
	var arrived []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		arrived = append(arrived, r.Method+" "+r.URL.Path+" "+r.Header.Get("x-opencode-directory"))
		if r.Method == http.MethodDelete || r.Header.Get("x-opencode-directory") == "%2Fgone" {
			w.WriteHeader(http.StatusInternalServerError)
		}
		_, _ = io.WriteString(w, map[string]string{
			"/api/info": `{"version":"` + version + `","pid":1}`, "/openapi.json": document,
			"/api/debug/location": loaded, "/api/project": `[]`, "/api/session": `{"data":{"id":"ses_1"}}`,
		}[r.URL.Path])
	}))
	defer server.Close()
	method, path, _ := strings.Cut(route, " ")
	run := mustRun(t, runner.Options{
		URL: server.URL, Password: password, Writes: writes, Run: []string{"only"},
		Cases: func(*api.Model, uint64) []runner.Case {
			return []runner.Case{reading("only", func(t *runner.T) { t.Raw(method, path, opts...) })}
		},
	})
	return run, arrived
}

func TestWhatIsNeverSentToAUsersServer(t *testing.T) {
	const open = `[{"directory":"/gone"},{"directory":"/open"}]`
	for _, test := range []struct {
		writes        bool
		loaded, route string
		option        runner.Option
	}{
		{false, `[]`, "GET /api/unheard-of", runner.All()},
		{false, open, "GET /api/agent", runner.Header("x-opencode-directory", "/other")},
		{false, open, "GET /api/agent", runner.Query("location[directory]", "/other")},
		{false, open, "GET /agent", runner.Query("directory", "/other")},
		{true, open, "POST /api/credential", runner.All()},
		{false, open, "GET /api/experimental/voice/models", runner.All()},
		{true, open, "DELETE /auth/absent", runner.All()},
		{true, open, "PATCH /api/experimental/config", runner.All()},
		// A server that asks for no password would carry these out.
		{false, `[]`, "GET /api/agent", runner.NoAuth()},
		{true, open, "POST /global/upgrade", runner.NoAuth()},
		{true, open, "POST /api/location/reload", runner.Auth(traffic.User, "wrong")},
	} {
		run, arrived := visit(t, test.writes, test.loaded, test.route, test.option)
		if run.Summary.Skipped != 1 || slices.ContainsFunc(arrived, func(got string) bool { return strings.HasPrefix(got, test.route+" ") }) {
			t.Errorf("%s: got %v, and the server %q", test.route, outcomes(run), arrived)
		}
	}
	if _, arrived := visit(t, false, open, "GET /api/agent"); !slices.Contains(arrived, "GET /api/agent %2Fopen") {
		t.Errorf("a read was not aimed at the open folder: %q", arrived)
	}
}

func TestAFailedRemovalIsNamed(t *testing.T) {
	run, _ := visit(t, true, `[]`, "POST /api/session")
	if got, want := fmt.Sprint(run.LeftBehind), "[session ses_1, whose removal failed]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
