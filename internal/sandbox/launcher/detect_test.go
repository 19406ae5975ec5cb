package launcher_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ocsnap/ocsnap/internal/sandbox/launcher"
)

func TestDetect(t *testing.T) {
	type answer struct {
		status          int
		mediaType, body string
	}
	page := answer{200, "text/html; charset=utf-8", "<!doctype html>"}
	info := answer{200, "application/json", `{"version":"2.2.5","pid":7}`}
	health := answer{200, "application/json", `{"healthy":true,"version":"1.18.29"}`}
	tests := []struct {
		name         string
		info, health answer
		want         string
		fallsBack    bool
	}{
		{"2.x", info, page, "2.x 2.2.5", false},
		{"1.x", page, health, "1.x 1.18.29", true},
		{"1.x without its web page", answer{status: 404}, health, "1.x 1.18.29", true},
		{"wrong password", answer{status: 401}, health, "the password is wrong", false},
		{"cut JSON", answer{200, "application/json", `{"secret":`}, health, "not JSON with a version and a pid", false},
		{"no pid", health, health, "not JSON with a version and a pid", false},
		{"empty", answer{200, "text/plain", ""}, health, "not JSON", false},
		{"still starting", answer{503, "text/html", "a secret"}, health, "status 503", false},
		{"redirect", answer{status: 302}, health, "status 302", false},
		{"health without a version", page, answer{200, "application/json", `{"healthy":true}`}, "not JSON with a version and healthy", true},
		{"any web site", page, page, "not an opencode server", true},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var fellBack atomic.Bool
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				a := test.info
				if r.URL.Path != "/base/api/info" {
					fellBack.Store(true)
					a = test.health
				}
				w.Header().Set("Content-Type", a.mediaType)
				w.Header().Set("Location", "/elsewhere")
				w.WriteHeader(a.status)
				_, _ = io.WriteString(w, a.body)
			}))
			defer server.Close()
			base := strings.Replace(server.URL, "//", "//opencode:secret@", 1) + "/base/"
			identity, err := launcher.Detect(t.Context(), server.Client(), base, "secret")
			got := string(identity.Runtime) + " " + identity.Version
			if err != nil {
				got = err.Error()
			}
			if !strings.Contains(got, test.want) || strings.Contains(got, "secret") || fellBack.Load() != test.fallsBack {
				t.Errorf("got %q, want %q; asked for 1.x: %t", got, test.want, fellBack.Load())
			}
		})
	}
}
