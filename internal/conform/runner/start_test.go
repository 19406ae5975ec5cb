package runner_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

func TestAShortDocumentSkipsNothing(t *testing.T) {
	routes := http.NewServeMux()
	for path, body := range map[string]string{
		"/global/health":  `{"healthy":true,"version":"1.14.41"}`,
		"/doc":            `{"openapi":"3.1.0","info":{"title":"short","version":"1"},"paths":{}}`,
		"/api/thing/good": `{"size":1}`,
	} {
		routes.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, body)
		})
	}
	server := httptest.NewServer(routes)
	defer server.Close()
	c := reading("get", get("good"))
	c.Runtime = runner.V1
	o := fake(t, c)
	o.URL = server.URL
	if _, err := runner.Run(t.Context(), o); err == nil || !strings.Contains(err.Error(), "'opencode generate' prints a whole one") {
		t.Errorf("against the short document: %v", err)
	}

	doc, err := contract.Parse("whole", []byte(document))
	if err != nil {
		t.Fatal(err)
	}
	o.Document = runner.NewDocument(doc, "whole", nil)
	if run := mustRun(t, o); outcomes(run)["get"] != "pass" || !run.Server.ShortDocument {
		t.Errorf("against a whole one: %v, %+v", outcomes(run), run.Server)
	}
}
