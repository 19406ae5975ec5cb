package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
)

func TestDifferencesLeadWithWhatFailsAndMergeByReason(t *testing.T) {
	wantInOrder(t, render(t, Of(sampleResult("")).Markdown),
		"The gate fails at receipt. Fails: 2 differences unaccounted for, beside 2 known.", "**fail** `receipt`", "`spec/openapi.json` was edited",
		"**new** status 500", "ocsnap conform --run misc/fail", "**stale tolerance** mended", "**important** Observers can type.", "What to do: Mind it.",
		"1 known difference", "`auth/a`, `auth/b`", "`misc/error` no git", "| `POST /api/voice` | no success | needs a key |")
}

func TestUntestedIsCountedApartFromPassed(t *testing.T) {
	v := newRunView(sampleRun(""))
	got := []string{v.OperationTally.String(), v.StatusTally.String(), v.EventTally.String()}
	want := []string{
		"3 succeeded, 1 failed, 1 no success, 1 untested",
		"2 seen, 1 undeclared, 4 untested",
		"1 validated, 1 unchecked, 1 untested",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestARunThatCheckedNothingIsNotGreen(t *testing.T) {
	r := &runfile.Run{Cases: []runfile.Case{{ID: "a", Outcome: runfile.Skipped}}}
	wantInOrder(t, render(t, Of(r).JUnit), `errors="1"`, "Could not decide: no case ran.")
	wantInOrder(t, render(t, Of(r).SARIF), "conformance/undecided", `"level": "error"`)
}

func TestSARIFRatesEachDifference(t *testing.T) {
	var log sarifLog
	if err := json.Unmarshal([]byte(render(t, Of(sampleResult("")).SARIF)), &log); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, r := range log.Runs[0].Results {
		got = append(got, string(r.Level)+" "+log.Runs[0].Tool.Driver.Rules[r.RuleIndex].ID+" "+r.Locations[0].Physical.Artifact.URI)
	}
	want := []string{
		"error receipt/file-changed spec/openapi.json",
		"error conformance/undecided spec/openapi.json",
		"error conformance/mismatch spec/openapi.json",
		"error conformance/stale-tolerance spec/tolerances.json",
		"note conformance/mismatch spec/openapi.json",
		"note conformance/mismatch spec/openapi.json",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestSARIFHasWhatCodeScanningReads(t *testing.T) {
	run := sampleRun("")
	run.Document.Name, run.Selection.Tolerances = "api/my doc.yaml", "known.json"
	m := &run.Cases[3].Mismatches[0]
	m.Rule, m.Line, run.Cases[6].StaleLines = "schema", 40, []int{7}
	results := func() (places, fingerprints []string) {
		var log sarifLog
		if err := json.Unmarshal([]byte(render(t, inFolder(Of(run)).SARIF)), &log); err != nil {
			t.Fatal(err)
		}
		for _, r := range log.Runs[0].Results {
			at, rule := r.Locations[0].Physical, log.Runs[0].Tool.Driver.Rules[r.RuleIndex]
			if rule.Short.Text == "" || rule.Full.Text == "" || rule.Help.Text == "" || at.Region.EndLine != at.Region.StartLine {
				t.Errorf("incomplete: %+v at %+v", rule, at)
			}
			places = append(places, fmt.Sprintf("%s %s:%d", rule.ID, at.Artifact.URI, at.Region.StartLine))
			fingerprints = appendNew(fingerprints, r.Fingerprints.Primary)
		}
		return places, fingerprints
	}
	places, before := results()
	if diff := cmp.Diff([]string{"conformance/schema sdk/api/my%20doc.yaml:40", "conformance/stale-tolerance sdk/known.json:7"}, places[1:3]); diff != "" {
		t.Error(diff)
	}
	m.Line++
	if _, after := results(); len(before) != len(places) || !cmp.Equal(before, after) {
		t.Errorf("fingerprints repeat, or move with their line: %v, then %v", before, after)
	}
}

func TestFixturesReplayStreamsAndSockets(t *testing.T) {
	dir, files := t.TempDir(), Files{}
	written, err := files.AddFixtures(dir, "1.0", []*runfile.Run{sampleRun("")})
	if err = errors.Join(err, files.Write()); err != nil || written.Fixtures[0] != (fixtures{dir, 3, 2, 0}) {
		t.Fatalf("wrote %+v, %v", written, err)
	}
	data, _ := os.ReadFile(filepath.Join(dir, "exchanges.har"))
	var har harFile
	if err := json.Unmarshal(data, &har); err != nil {
		t.Fatal(err)
	}
	entries := har.Log.Entries
	if got, want := entries[1].Response.Content.Text, "data: {\"type\":\"a.seen\"}\n\n: heartbeat\n\n"; got != want {
		t.Errorf("stream body %q, want %q", got, want)
	}
	want := []harMessage{{Type: "send", Time: 1767225600, Opcode: 1, Data: "ls"}, {Type: "receive", Time: 1767225600, Opcode: 2, Data: "aGk="}}
	if diff := cmp.Diff(want, entries[2].Messages); diff != "" {
		t.Error(diff)
	}
	// The server's "../b" must not lead out of the folder.
	events, _ := filepath.Glob(filepath.Join(dir, "events", "*"))
	if diff := cmp.Diff([]string{filepath.Join(dir, "events", "..~b.json"), filepath.Join(dir, "events", "a.seen.json")}, events); diff != "" {
		t.Error(diff)
	}
}
