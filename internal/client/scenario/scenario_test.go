package scenario

import (
	"cmp"
	"flag"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/traffic"
)

// findingsIn holds a scenario's call and answers against the built-in snapshot.
func findingsIn(l *library, s *scenario, a answer) (request, answered []traffic.Finding) {
	query := s.Input.Query
	if a.Query != nil {
		query = a.Query
	}
	sent := traffic.Sent{Method: s.op.Method, URI: (&url.URL{Path: s.path(), RawQuery: query.values().Encode()}).RequestURI(), Header: http.Header{}, Body: s.Input.Body}
	if sent.Body != nil {
		sent.Header.Set("Content-Type", "application/json")
	}
	got := traffic.Answer{Status: cmp.Or(a.Status, http.StatusOK), Header: http.Header{}, Body: []byte(l.texts.body(a))}
	switch {
	case a.Messages != nil:
		sent.Header.Set("Upgrade", "websocket")
		got.Status = http.StatusSwitchingProtocols
	case a.Stream != "":
		got.Header.Set("Content-Type", "text/event-stream")
	case a.Body != "":
		got.Header.Set("Content-Type", cmp.Or(a.Type, "application/json"))
	}
	trace, request := traffic.NewChecker(l.model, &traffic.Redactor{}).Trace(sent)
	answered = trace.Answered(got)
	events := trace.Events(strings.NewReader(l.texts.expand(a.Stream)))
	for err := error(nil); a.Stream != "" && err == nil; {
		var more []traffic.Finding
		_, more, err = events.Next()
		answered = append(answered, more...)
	}
	return request, answered
}

func TestScenariosKeepTheSnapshotUnlessTheySaySo(t *testing.T) {
	l := loaded(t)
	for _, s := range l.scenarios {
		var found []traffic.Finding
		for _, a := range s.Answers {
			request, answered := findingsIn(l, s, a)
			if found = append(found, answered...); len(request) > 0 {
				t.Errorf("%s: its call breaks the document: %s", s.ID, request[0].Message())
			}
		}
		if s.Departs == "" && len(found) > 0 {
			t.Errorf("%s: %s", s.ID, found[0].Message())
		}
		if s.Departs != "" && len(found) == 0 {
			t.Errorf("%s keeps the document, but says: %s", s.ID, s.Departs)
		}
	}
}

var update = flag.Bool("update", false, "rewrite the list in docs/scenarios.md")

func TestTheDocsListTheScenarios(t *testing.T) {
	const path, mark = "../../../docs/scenarios.md", "<!-- The rest is generated: go test ./internal/client/scenario -update -->\n"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	want, _, _ := strings.Cut(string(page), mark)
	want += mark + "\n| Scenario | What is right | Source |\n|---|---|---|\n"
	for _, s := range loaded(t).scenarios {
		name := "`" + s.ID + "`"
		if s.ClientsDiffer {
			name += " †"
		}
		want += "| " + name + " | " + s.Right + " | " + s.Source + " |\n"
	}
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(page) != want {
		t.Error("docs/scenarios.md is out of date; run this test with -update")
	}
}

func TestScenariosAreWhole(t *testing.T) {
	l := loaded(t)
	seen := map[string]bool{}
	for _, s := range l.scenarios {
		if seen[s.ID] || s.Right == "" || s.Source == "" || len(s.Answers) == 0 {
			t.Errorf("%s needs an id of its own, right, source and answers", s.ID)
		}
		seen[s.ID] = true
		known := func(name string) string {
			if l.texts[name] == nil {
				t.Errorf("%s: there is no $%s", s.ID, name)
			}
			return ""
		}
		for _, name := range s.Expect.Events {
			known(name)
		}
		for _, a := range s.Answers {
			os.Expand(a.Body+" "+a.Stream, known)
			if !strings.Contains(l.texts.expand(a.Body), a.Edit[0]) {
				t.Errorf("%s: the body has no %s to edit", s.ID, a.Edit[0])
			}
			if a.Split == nil {
				continue
			}
			// The first chunk must hold an event, and be short enough to go out in one write.
			text, after := l.texts.expand(a.Stream), l.texts.expand(a.Split.After)
			at := strings.Index(text, after) + len(after) + a.Split.Plus
			if !strings.Contains(text, after) || !strings.HasPrefix(text[:at], l.texts["open"][0]) || at > 1024 {
				t.Errorf("%s: the split must come after $open, within 1,024 bytes", s.ID)
			}
		}
	}
}

func TestEveryDeclaredErrorStatusHasAScenario(t *testing.T) {
	l := loaded(t)
	played := map[string]bool{}
	for _, s := range l.scenarios {
		if s.Expect.Tag != "" {
			played[strconv.Itoa(s.Answers[0].Status)] = true
		}
	}
	for _, op := range l.model.Operations() {
		for status := range op.Responses() {
			if status >= "400" && !played[status] {
				t.Fatalf("%s declares %s, which no scenario plays", op.Name(), status)
			}
		}
	}
}
