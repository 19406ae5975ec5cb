package report

import (
	"encoding/xml"
	"slices"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/client"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
)

func sampleClient(x string) *client.Result {
	finding := func(message string) client.Finding {
		return client.Finding{Operation: "a.b" + x, Message: message + x, Rule: "schema", Count: 2, Example: &recorded.Exchange{Request: recorded.Request{URL: x}}}
	}
	return &client.Result{
		Outcome: checks.Fail, Program: "npm" + x, ExitCode: 7, Requests: 3,
		Findings:    []client.Finding{finding("wrong")},
		Stale:       []client.Stale{{Tolerance: client.Tolerance{Operation: "c" + x, Message: "unneeded" + x}, File: "t.json" + x, Line: 4}},
		Tolerated:   []client.Excused{{Finding: finding("deliberate"), Reason: "a test" + x}},
		Differences: []client.Difference{{Finding: finding("odd"), Known: []client.Explanation{{Reason: "a cause" + x, Advice: "cope" + x}}}},
		Operations:  []client.Operation{{ID: "a.b" + x, Calls: 2, Statuses: map[int]int{200: 2}}, {ID: "clean", Calls: 1}},
		Events:      []client.Event{{Type: "some.event" + x, Delivered: 5}},
	}
}

func TestAClientsResultInEveryFormat(t *testing.T) {
	r := Of(sampleClient(""))
	for _, text := range []string{render(t, verbose(r).Text), render(t, r.Markdown), render(t, r.HTML)} {
		wantInOrder(t, text, "wrong", "unneeded", "deliberate", "a test", "odd", "a cause", "cope", "2 × 200", "some.event")
		wantInOrder(t, text, "npm exited with 7, 1 finding, 1 stale tolerance")
	}
	r = Of(sampleClient(hostile))
	var suites junitSuites
	if err := xml.Unmarshal([]byte(render(t, r.JUnit)), &suites); err != nil || suites.junitCounts != (junitCounts{Tests: 5, Failures: 3}) {
		t.Errorf("%+v, %v", suites.junitCounts, err)
	}
	if got, want := elements(t, render(t, r.Markdown)), elements(t, render(t, Of(sampleClient(" harmless\nlines")).Markdown)); !slices.Equal(got, want) {
		t.Errorf("foreign text changed the elements\n got %v\nwant %v", got, want)
	}
	if strings.ContainsAny(render(t, verbose(r).Text), "\x1b\x00\r") || strings.Contains(render(t, r.HTML), "<img") {
		t.Error("foreign text got through")
	}
}

func TestAReviewSaysWhatHitsTheClient(t *testing.T) {
	r := sampleReview("")
	r.Client = &client.Impact{
		Operations: 3, Elsewhere: 4,
		Broken: []client.Broken{{Operation: "a.b", Message: "is gone", Request: recorded.Request{Method: "GET", URL: "/sent"}}},
		Hits:   []client.Hit{{Message: "was removed", Effect: client.Breaks, Operations: []string{"a.b"}}},
	}
	wantInOrder(t, render(t, Of(r).Text), "Your client", "1 new fault", "4 changes", "is gone", "GET /sent", "breaks", "was removed")
}
