package report

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/ocsnap/ocsnap/internal/changes"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/gate"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/project/curation"
	"github.com/ocsnap/ocsnap/internal/project/snapshot"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
	"github.com/ocsnap/ocsnap/receipt"
	"github.com/ocsnap/ocsnap/sourcewatch"
)

// hostile is text that would act in every format if it were not kept text.
const hostile = "</pre></details><img src=x onerror=\"document.title='owned'\"><script>document.title='owned'</script>" +
	"]]> `` ` | [a](https://example.invalid) www.example.invalid @someone **b** \x1b[2J\x00\u202e\r\n::error::owned\n```\n# owned"

func render(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var out bytes.Buffer
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func verbose(r Report) Report {
	r.Verbose = true
	return r
}

func coloured(r Report) Report {
	r.Colour = true
	return r
}

func inFolder(r Report) Report {
	r.Root, r.Dir = "/repository", "/repository/sdk"
	return r
}

// sampleRun has one of everything, with x added to all text from a server.
func sampleRun(x string) *runfile.Run {
	exchange := func(operation string, status int, frames ...recorded.Frame) recorded.Exchange {
		e := recorded.Exchange{
			Operation: operation, Started: time.Unix(1000, 0).UTC(), Curl: "curl $OPENCODE_URL/api" + x, Frames: frames,
			Request:  recorded.Request{Method: "GET", URL: "http://127.0.0.1:1/api/x?a=1"},
			Response: &recorded.Response{Status: status, Headers: []recorded.Header{{Name: "Content-Type", Value: "application/json" + x}}},
		}
		if frames == nil {
			e.Response.Body = &recorded.Body{Text: `{"ok":true}` + x, Size: 11}
		}
		return e
	}
	info, broken := exchange("GET /api/info", 200), exchange("GET /api/broken", 500)
	stream := exchange("GET /api/event", 200,
		recorded.Frame{Kind: recorded.EventFrame, Data: recorded.Body{Text: `{"type":"a.seen"}` + x}},
		recorded.Frame{Kind: recorded.CommentFrame, Data: recorded.Body{Text: "heartbeat"}})
	socket := exchange("GET /api/pty/{id}/connect", 101,
		recorded.Frame{Kind: recorded.TextFrame, Sent: true, Data: recorded.Body{Text: "ls" + x}},
		recorded.Frame{Kind: recorded.BinaryFrame, Data: recorded.Body{Text: "hi"}})
	tolerated := func(id, reason string, first bool) runfile.Case {
		excuse := &tolerance.Tolerance{Reason: reason + x, Advice: "Mind it." + x, Prominent: first}
		return runfile.Case{ID: id, Outcome: runfile.Tolerated, Mismatches: []runfile.Mismatch{{Message: "differs" + x, Exchange: &info, Tolerance: excuse}}}
	}
	return &runfile.Run{
		Server: runfile.Server{Version: "2.1.2" + x}, Document: runfile.Document{Name: "served" + x, SHA256: "ab" + x}, Seal: "none" + x,
		Cases: []runfile.Case{
			tolerated("auth/a", "It wants a password.", false),
			tolerated("auth/b", "It wants a password.", false),
			{ID: "misc/error" + x, Outcome: runfile.Error, Reason: "no git" + x},
			{ID: "misc/fail", Claim: "It works." + x, Outcome: runfile.Fail, Transcript: []runfile.Step{{Note: "note" + x}, {Exchange: &broken}},
				Mismatches: []runfile.Mismatch{{
					Message: "status 500" + x, Detail: x, Operation: broken.Operation, Exchange: &broken,
					Reproduce: "ocsnap conform --run misc/fail" + x, Script: "curl" + x,
				}}},
			{ID: "misc/pass", Outcome: runfile.Pass},
			{ID: "misc/skip", Outcome: runfile.Skipped, Reason: "slow" + x},
			{ID: "misc/stale", Outcome: runfile.Fail, Stale: []tolerance.Tolerance{{Mismatch: "mended" + x}}},
			tolerated("pty/observer", "Observers can type.", true),
		},
		Operations: []recorded.Operation{
			{ID: "info", Method: "GET", Path: "/api/info", Succeeded: true, Statuses: []int{200}, Declared: []string{"200", "401"}, Examples: []recorded.Exchange{info}},
			{ID: "broken", Method: "GET", Path: "/api/broken", Statuses: []int{500}, Declared: []string{"200"}},
			{ID: "voice", Method: "POST", Path: "/api/voice", Statuses: []int{404}, Declared: []string{"200", "4XX"}, Why: "needs a key" + x},
			{ID: "idle" + x, Method: "GET", Path: "/api/idle" + x, Summary: x, Declared: []string{"200" + x}},
			{ID: "event", Method: "GET", Path: "/api/event", Succeeded: true, Examples: []recorded.Exchange{stream}},
			{ID: "connect", Method: "GET", Path: "/api/pty/{id}/connect", Succeeded: true, Examples: []recorded.Exchange{socket}},
		},
		Events: []recorded.Event{
			{Type: "a.seen", Declared: true, Seen: 1, Validated: 1, Sample: `{"type":"a.seen"}`},
			{Type: "a.unseen", Declared: true},
			{Type: "../b" + x, Seen: 1, Unchecked: 1, Sample: "{}" + x},
		},
	}
}

func sampleResult(x string) *runfile.Run {
	verdict := checks.NewVerdict("v2.1.2"+x,
		checks.NewStage("receipt", "", []checks.Finding{{
			Rule: "file-changed", Subject: "spec/openapi.json" + x, Place: checks.Place{File: "spec/openapi.json"}, Message: "was edited" + x,
		}}, nil),
		checks.NewStage("fingerprints", "2 pins"+x, nil, nil))
	run := sampleRun(x)
	run.Gate = &verdict
	return run
}

func sampleReview(x string) gate.Review {
	finding := func(id string, wire changes.Class) changes.Finding {
		return changes.Finding{
			ID: id, Wire: wire, Source: changes.Safe, Witness: json.RawMessage(`{"n":"1"}` + x), AllowedBy: "new", Hint: x,
			Place: changes.Place{Pointer: "/p" + x, Message: string(wire) + " change" + x, Operations: []string{"op" + x}},
		}
	}
	accepted := sampleRun(x)
	accepted.Cases[3] = runfile.Case{ID: "misc/fail", Outcome: runfile.Pass}
	return gate.Review{AcceptedRun: accepted, CandidateRun: sampleRun(x), Review: snapshot.Review{
		Status: snapshot.NeedsAcknowledgement, Candidate: "c0ffee", From: "v1", To: "v2" + x, Apply: "ocsnap apply c0ffee --ack-all",
		Receipt:     &receipt.Receipt{Source: "npm", ReleaseTag: "v2" + x, AddedOperations: []string{"fresh" + x}, RemovedOperations: []string{"gone" + x}},
		Conformance: receipt.Conformance{Outcome: receipt.Fail, Server: "2.1.2" + x, Seal: "network-namespace"},
		Dossier: snapshot.Dossier{
			Notes: []string{"a note" + x},
			Acknowledge: []snapshot.Item{
				{ID: "breaking:b1", Kind: snapshot.BreakingChange, Summary: "one" + x},
				{ID: "watch:a.js", Kind: snapshot.ChangedWatch, Summary: "two" + x},
			},
			Changes: changes.Report{Findings: []changes.Finding{finding("b1", changes.Breaking), finding("s1", changes.Safe)}},
			Patches: []snapshot.PatchReview{{Change: "kept", Retirement: x, Patch: receipt.Patch{
				Patch: "001-x.patch", Effect: &receipt.Effect{Added: []string{"/components/schemas/A" + x}},
			}}},
			Curation: &curation.Refresh{Pins: []curation.MovedPin{{Item: "pin:p", Subject: "p" + x, Changes: []string{"a pattern moved" + x}}}},
			Watches: []sourcewatch.Observation{{
				Path: "a.js", Status: sourcewatch.Changed,
				Diff:    "@@ -1 +1 @@\n+far away" + x + "\n" + strings.Repeat(" context\n", 60) + "+near\n the anchor" + sourcewatch.AnchorMark + "\n",
				Anchors: []sourcewatch.Match{{Anchor: sourcewatch.Anchor{Text: "anchor" + x, Behavior: "Frames are text." + x}, Lines: []int{1}}},
			}},
		},
	}}
}

func wantInOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		_, after, found := strings.Cut(rest, part)
		if !found {
			t.Fatalf("%q is missing or out of order in:\n%s", part, clip(text, 6000))
		}
		rest = after
	}
}
