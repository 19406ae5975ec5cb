package suite_test

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/conform/proxytest"
	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
)

// The faults do not meet, so one server has them all.
func TestReportedDefectsAreCaughtAndNarrowedDown(t *testing.T) {
	testenv.Live(t)
	defects := proxytest.Tamper(func(res *httptest.ResponseRecorder) {
		res.Header().Del("Access-Control-Allow-Origin")
		body := strings.ReplaceAll(res.Body.String(), "kept-description", "")
		if strings.Contains(body, `"action":"glob"`) {
			res.Code, body = http.StatusBadRequest, `{"_tag":"InvalidRequestError","message":"stored value"}`
		}
		res.Body = bytes.NewBufferString(body)
	}).After(proxytest.WithoutQuery("order"))
	butStreams := func(w http.ResponseWriter, r *http.Request, real *proxytest.Upstream) {
		if r.URL.Path == "/api/event" {
			real.ServeHTTP(w, r)
			return
		}
		defects(w, r, real)
	}
	o := options(t, "regression/every-*", "regression/cursor-with-order", "regression/refusal-has-cors")
	result := run(t, launchedBehind(t, "", butStreams, o))
	for _, mismatch := range []string{
		`message: lacks kept-description after a prompt with files$`,
		`permission: status 400 while a call of glob waits for permission$`,
		`message: status 200, want 400`,
		`^allowed origin: got ""`,
	} {
		requireCaught(t, fault{mismatch: mismatch}, result)
	}
}
