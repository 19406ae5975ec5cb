package casefile_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

func TestAnOpenCallTakesNoServerErrorThoughItIsDeclared(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.URL.Path == "/api/info" {
			_, _ = io.WriteString(w, `{"version":"2.1.2","pid":1}`)
			return
		}
		w.WriteHeader(http.StatusServiceUnavailable)
		_, _ = io.WriteString(w, `{"_tag":"ServiceUnavailableError","message":"m"}`)
	}))
	defer server.Close()
	_, cases := play(t, runner.Options{URL: server.URL, Disposable: true}, "id: open\nclaim: c\nsteps: [{call: GET /api/model, status: any}]\n")
	const want = "GET /api/model: status 503 (ServiceUnavailableError), want no server error"
	if got := cases["open"].Mismatches; len(got) != 1 || got[0].Message != want {
		t.Errorf("got %+v", cases["open"])
	}
}
