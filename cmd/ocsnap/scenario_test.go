package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/conform/scenario"
	"github.com/ocsnap/ocsnap/internal/conform/suitetest"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/traffic"
	"github.com/ocsnap/ocsnap/spec"
)

const aTurn = "turn/tool/round-trip"

func exportedTurn(t *testing.T, cases string) []byte {
	_, saved := conformIn(t, t.TempDir(), "--run", cases)
	dir := t.TempDir()
	if out, err := exec.CommandContext(t.Context(), "ocsnap", "report", saved, "--fixtures", dir).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	data, err := os.ReadFile(filepath.Join(dir, "scenarios", aTurn+".json"))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestScenarioIsTheSameEachTimeAndReplaysATurn(t *testing.T) {
	data := exportedTurn(t, aTurn)
	if diff := cmp.Diff(string(data), string(exportedTurn(t, aTurn+",turn/text,session/rename"))); diff != "" {
		t.Errorf("beside other cases it differs:\n%s", diff)
	}
	if err := suitetest.Validate(t, "scenario", data); err != nil {
		t.Error(err)
	}
	var file scenario.File
	if err := json.Unmarshal(data, &file); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(replay(t, file.Steps))
	defer server.Close()

	// This client knows nothing of the file but its requests' bodies, and holds all that it gets against the document.
	doc, err := contract.Parse("the snapshot", spec.Document())
	if err != nil {
		t.Fatal(err)
	}
	model := api.Of(doc)
	client := &traffic.Client{URL: server.URL, Transport: http.DefaultTransport, Checker: traffic.NewChecker(model, &traffic.Redactor{})}
	stream, _, err := client.Subscribe(t.Context(), &traffic.Request{Operation: model.Find("GET /api/event")})
	if err != nil {
		t.Fatal(err)
	}
	defer stream.Close()
	stream.Resume()
	post := func(operation string, body []byte, values ...string) []byte {
		res, err := client.Do(t.Context(), &traffic.Request{Operation: model.Find(operation), Values: values, MediaType: "application/json", Body: body})
		if err != nil || res.Status != http.StatusOK || len(res.Findings) > 0 {
			t.Fatalf("%s: %v, %+v", operation, err, res)
		}
		return res.Body
	}
	if greeting, err := stream.At(t.Context(), 0); err != nil || greeting.Type != "server.connected" {
		t.Fatalf("the stream begins with %+v, %v", greeting, err)
	}
	session := regexp.MustCompile(`ses_\w+`).Find(post("POST /api/session", file.Steps[2].Request.JSON))
	post("POST /api/session/{sessionID}/prompt", file.Steps[3].Request.JSON, string(session))
	var types []string
	for i := 0; i == 0 || types[i-1] != "session.execution.succeeded"; i++ {
		e, err := stream.At(t.Context(), i+1)
		if err != nil || e.SessionID != string(session) {
			t.Fatalf("after %v: %v, %+v", types, err, e)
		}
		types = append(types, e.Type)
	}
	want := `^session.created .*execution.started .*tool.called .*tool.success .*text.delta .*text.ended .*execution.succeeded$`
	if !regexp.MustCompile(want).MatchString(strings.Join(types, " ")) || len(client.Checker.FrameFindings()) > 0 {
		t.Errorf("events %v, findings %v", types, client.Checker.FrameFindings())
	}
}

// replay serves a scenario as the guide says to: each answer in turn, and then the events that follow it.
func replay(t *testing.T, steps []scenario.Entry) http.HandlerFunc {
	events := make(chan []byte, len(steps))
	return func(w http.ResponseWriter, r *http.Request) {
		step := steps[0]
		if r.Method != step.Request.Method || r.RequestURI != step.Request.Target {
			t.Errorf("got %s %s, want %+v", r.Method, r.RequestURI, step.Request)
		}
		for steps = steps[1:]; len(steps) > 0 && steps[0].Event != nil; steps = steps[1:] {
			var line bytes.Buffer
			_ = json.Compact(&line, steps[0].Event.JSON)
			events <- line.Bytes()
		}
		for _, h := range step.Response.Headers {
			w.Header().Add(h.Name, h.Value)
		}
		w.WriteHeader(step.Response.Status)
		_, _ = w.Write(step.Response.JSON)
		for api.IsEventStream(w.Header().Get("Content-Type")) && http.NewResponseController(w).Flush() == nil {
			select {
			case event := <-events:
				_, _ = fmt.Fprintf(w, "data: %s\n\n", event)
			case <-r.Context().Done():
				return
			}
		}
	}
}
