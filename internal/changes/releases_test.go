package changes

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/internal/testrig/testdocs"
)

func compareReleases(t *testing.T, old, new string) Report {
	t.Helper()
	return compare(t, parse(t, string(testdocs.Read(t, old))), parse(t, string(testdocs.Read(t, new))))
}

func messages(findings []Finding) []string {
	var all []string
	for _, f := range findings {
		all = append(all, f.Message)
	}
	return all
}

func TestWhatBreaksBetweenReleases(t *testing.T) {
	const (
		maximum = "20 places: maximum 9007199254740991 added"
		buffer  = "Config.InfoEncoded.compaction.buffer: was integer, now integer or string"
		voice   = "experimental.voice.instructions: POST /api/experimental/voice/session/{sessionID}/instructions removed"
	)
	for _, c := range []struct {
		old, new string
		want     []string
	}{
		{"npm-2.1.2-restored", "npm-2.1.4-restored", nil},
		{"served-2.1.2", "served-2.2.5", []string{maximum, buffer}},
		{"npm-2.1.4-restored", "npm-2.3.0-restored", []string{maximum, voice, buffer}},
	} {
		if diff := cmp.Diff(c.want, messages(compareReleases(t, c.old, c.new).At(LevelBreaking))); diff != "" {
			t.Errorf("%s to %s (-want +got):\n%s", c.old, c.new, diff)
		}
	}
}

func TestFoldingDuplicatesIsNoWireChange(t *testing.T) {
	for _, names := range [][2]string{{"npm-2.3.0-unstabilized", "npm-2.3.0"}, {"npm-2.3.0", "npm-2.3.0-unstabilized"}} {
		report := compareReleases(t, names[0], names[1])
		if len(report.Findings) == 0 {
			t.Errorf("%v: the components' names differ, but nothing is reported", names)
		}
		for _, f := range report.Findings {
			if f.Wire != Safe || len(f.Operations) > 0 {
				t.Errorf("%v: %s", names, f.Message)
			}
		}
	}
}

func TestLostPayloadsAreOneFinding(t *testing.T) {
	report := compareReleases(t, "npm-2.1.2-restored", "npm-2.1.2")
	breaking := report.Failing(LevelStrict)
	if len(breaking) != 1 || breaking[0].Rule != "payload-undescribed" {
		t.Fatalf("got %q", messages(breaking))
	}
	f := breaking[0]
	if !slices.Contains(f.Components, "V2Event") || !slices.Contains(f.Components, "session.created") {
		t.Errorf("components: %q", f.Components)
	}
	if diff := cmp.Diff([]string{"event.subscribe", "session.log"}, f.Operations); diff != "" {
		t.Error(diff)
	}
}

func TestNearlyEveryFindingHasAWitness(t *testing.T) {
	proved, all := 0, 0
	for _, names := range [][2]string{
		{"served-1.18.29", "served-2.1.2"}, {"served-2.1.2", "served-2.2.5"}, {"served-2.2.5", "npm-2.3.0"},
		{"npm-2.1.2-restored", "npm-2.1.4-restored"}, {"npm-2.1.4-restored", "npm-2.3.0-restored"},
	} {
		for _, f := range append(compareReleases(t, names[0], names[1]).Findings, compareReleases(t, names[1], names[0]).Findings...) {
			switch {
			case f.AllowedBy != "":
				proved, all = proved+1, all+1
			case f.NoWitness != "":
				all++
				t.Logf("%v: %s: %s", names, f.Message, f.NoWitness)
			}
		}
	}
	t.Logf("%d of %d breaking or strict schema findings have a witness", proved, all)
	if all < 100 || proved*100 < all*95 {
		t.Error("that is under 95%, or too few to tell")
	}
}

func TestAReportIsReproducibleAndSurvivesJSON(t *testing.T) {
	first := encode(compareReleases(t, "served-2.1.2", "served-2.2.5"))
	if second := encode(compareReleases(t, "served-2.1.2", "served-2.2.5")); first != second {
		t.Error("two runs differ")
	}
	var stored Report
	if err := json.Unmarshal([]byte(first), &stored); err != nil || encode(stored) != first {
		t.Errorf("the report does not survive JSON: %v", err)
	}
}
