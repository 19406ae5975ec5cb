package snapshot

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
	"github.com/ocsnap/ocsnap/receipt"
)

const twoTolerances = `{"tolerances": [
  // ours
  {"case": "a", "mismatch": "carried", "servers": ["1.0.0"], "reason": "known"},
  {"case": "b", "mismatch": "fixed", "servers": ["1.0.0"], "reason": "known"},
  {"case": "share", "mismatch": "hidden", "servers": ["1.0.0"], "reason": "known"}
]}`

var (
	passed      = receipt.Conformance{Outcome: receipt.Pass, Server: "1.1.0", Seal: "network-namespace", Baseline: "1.0.0"}
	failed      = receipt.Conformance{Outcome: receipt.Fail, Server: "1.1.0", Seal: "network-namespace", Baseline: "1.0.0"}
	failedStage = []StageOutcome{{Name: ConformanceStage, Outcome: checks.Fail}}
	share       = []tolerance.Key{{Case: "share", Mismatch: "status 500"}, {Case: "unshare", Mismatch: "status 500"}, {Case: "z", Mismatch: "late"}}
)

// gatedWorld has the candidate v1.1.0, and tolerances for 1.0.0.
func gatedWorld(t *testing.T) *world {
	w := tinyWorld(t)
	w.write(project.Tolerances, twoTolerances)
	w.release("v1.1.0")
	w.wantStatus(w.prepare("v1.1.0"), NotRun)
	return w
}

// gate leaves a verdict as the gate would, and returns its path.
func (w *world) gate(v Verdict) string {
	w.Helper()
	c := w.candidate("")
	accepted, err := w.project.Accepted(w.Context())
	w.check(err)
	if v.Candidate == "" {
		v.Candidate = c.ID
	}
	if v.Conformance.Server != "" {
		v.Runtime = "1.x"
		v.Judge, err = accepted.Judge(v.Conformance.Server, v.Runtime)
		w.check(err)
	}
	var text strings.Builder
	w.check(v.Write(&text))
	path := w.project.RunsOf(c, project.Verdict)
	w.check(os.MkdirAll(filepath.Dir(path), 0o755))
	w.check(os.WriteFile(path, []byte(text.String()), 0o644))
	return path
}

// tolerated lists what the project's file excuses on a version, with the reasons.
func (w *world) tolerated(version string) (lines []string) {
	set, err := TolerancesOf(w.files())
	w.check(err)
	for _, t := range set.Tolerances {
		if t.On(version) {
			lines = append(lines, t.Case+": "+t.Mismatch+": "+t.Reason)
		}
	}
	return lines
}

func TestOnlyAWholeGateOfThisCandidateIsReady(t *testing.T) {
	w := gatedWorld(t)
	partial, aborted := passed, passed
	partial.Outcome, partial.Incomplete = receipt.NotRun, "only some"
	aborted.Outcome, aborted.Incomplete = receipt.NotRun, "aborted"
	stage := func(name string, outcome checks.Outcome) []StageOutcome {
		return []StageOutcome{{Name: name, Outcome: outcome}}
	}
	for name, tt := range map[string]struct {
		verdict Verdict
		status  Status
		outcome string
	}{
		"whole":           {Verdict{Conformance: passed}, Ready, receipt.Pass},
		"another's":       {Verdict{Conformance: passed, Candidate: "0123456789abcdef"}, NotRun, receipt.NotRun},
		"partial":         {Verdict{Conformance: partial}, NotRun, receipt.NotRun},
		"aborted":         {Verdict{Conformance: aborted, Stages: stage(ConformanceStage, checks.Error)}, NeedsAcknowledgement, receipt.NotRun},
		"no server":       {Verdict{Conformance: *notRun(), Stages: stage(ConformanceStage, checks.Error)}, NotRun, receipt.NotRun},
		"new":             {Verdict{Conformance: failed, Stages: failedStage, New: share}, NeedsAcknowledgement, receipt.Fail},
		"stale":           {Verdict{Conformance: failed, Stages: failedStage, Stale: 1}, NeedsAcknowledgement, receipt.Fail},
		"rows":            {Verdict{Conformance: passed, Stages: stage(curationStage, checks.Fail)}, NeedsAcknowledgement, receipt.Pass},
		"not reproduced":  {Verdict{Conformance: passed, Stages: stage("reproduce", checks.Fail)}, Refused, receipt.Pass},
		"stage undecided": {Verdict{Conformance: passed, Stages: stage("reproduce", checks.Error)}, NotRun, receipt.Pass},
	} {
		w.gate(tt.verdict)
		if r := w.review(); r.Status != tt.status || r.Conformance.Outcome != tt.outcome {
			t.Errorf("%s: %s with %+v", name, r.Status, r.Conformance)
		}
	}
	// An earlier release saved the run alone.
	w.check(os.Remove(w.gate(Verdict{Conformance: passed})))
	c := w.candidate("")
	run := `{"server": {"version": "1.1.0"}, "document": {"sha256": "` + c.Receipt.NormalizedDocumentSHA256 + `"}, "summary": {"fail": 430}}`
	w.check(os.WriteFile(w.project.RunsOf(c, CandidateRun), []byte(run), 0o644))
	w.wantItems(w.review().Acknowledge, "gate:conformance")

	w.gate(Verdict{Conformance: passed, Stages: stage("reproduce", checks.Fail)})
	w.wantFinding(w.apply("", everything).Refusals, "reproduce", "gate --candidate")

	w.gate(Verdict{Conformance: passed})
	w.replace(project.Tolerances, `"known"`, `"better put"`)
	if r := w.review(); r.Status != Ready {
		t.Errorf("a new reason made it %s", r.Status)
	}
	w.write("cases/new.yaml", "id: a")
	if r := w.review(); r.Status != NotRun {
		t.Errorf("with a new case file it is %s", r.Status)
	}
	w.gate(Verdict{Conformance: passed})
	w.replace(project.Tolerances, `"carried"`, `"another line"`)
	if r := w.review(); r.Status != NotRun {
		t.Errorf("with other tolerances it is %s", r.Status)
	}
	w.gate(Verdict{Conformance: failed, Stages: failedStage, New: share})
	w.write(project.Tolerances, twoTolerances)
	w.wantItems(w.review().Acknowledge, "gate:conformance")
	if r := w.apply("", everything); r.Receipt.Conformance.Outcome != receipt.NotRun || w.read(project.Tolerances) != twoTolerances {
		t.Errorf("recorded %+v and\n%s", r.Receipt.Conformance, w.read(project.Tolerances))
	}
}

func TestApplyRecordsBehaviourWithTheReasonsGiven(t *testing.T) {
	w := gatedWorld(t)
	w.write(project.StandIn, `{"for": "v1.0.0", "server": "0.9.0"}`)
	// The verdict arrives as a proposal brings it.
	path := w.gate(Verdict{
		Conformance: failed, Stages: failedStage, New: share,
		Fixed: []tolerance.Key{{Case: "b", Mismatch: "fixed"}}, Unreached: []tolerance.Key{{Case: "share", Mismatch: "hidden"}},
	})
	w.check(os.Rename(path, w.path(project.Verdict)))
	items := w.review().Acknowledge
	if len(items) != 2 || items[0].Kind != "behaviour" || !slices.Equal(items[0].Cases, []string{"share", "unshare"}) {
		t.Fatalf("items %+v", items)
	}
	own := items[1].ID + "=x=y is slow"
	for _, acks := range []Acknowledgements{everything, {All: true, Reason: " "}, {Reason: "why"}, {All: true, Items: []string{own}}} {
		w.wantStatus(w.apply("", acks), NeedsAcknowledgement)
	}
	r := w.apply("", Acknowledgements{Items: []string{items[0].ID, own}, Reason: "upstream's"}).Receipt
	want := []string{"a: carried: known", "share: status 500: upstream's", "unshare: status 500: upstream's", "z: late: x=y is slow"}
	if diff := cmp.Diff(want, w.tolerated("1.1.0")); diff != "" || len(w.tolerated("1.0.0")) != 3 || !strings.Contains(w.read(project.Tolerances), "// ours") {
		t.Errorf("tolerances (-want +got):\n%s\n%s", diff, w.read(project.Tolerances))
	}
	if *r.Conformance != failed || r.Acknowledged[0].Reason != "upstream's" || w.files().Has(project.Verdict) || w.files().Has(project.StandIn) {
		t.Errorf("receipt %+v, files %v", r, w.files().Names())
	}
	w.wantNone(w.verify(false))
	if review := w.review(); review.Status != Accepted || review.Conformance != failed {
		t.Errorf("afterwards it is %s with %+v", review.Status, review.Conformance)
	}
}

func TestAStandInIsStoredAndRecordsNothingOfTheRelease(t *testing.T) {
	w := gatedWorld(t)
	ran := passed
	ran.Server, ran.StandIn = "1.2.0", true
	w.gate(Verdict{Conformance: ran})
	w.wantStatus(w.apply("", Acknowledgements{}), Accepted)
	accepted, err := w.project.Accepted(t.Context())
	w.check(err)
	stored, err := accepted.StandIn()
	w.check(err)
	if stored != (StandIn{For: "v1.1.0", Server: "1.2.0"}) || *accepted.Receipt.Conformance != ran || w.read(project.Tolerances) != twoTolerances {
		t.Errorf("stored %+v and %+v, with\n%s", stored, accepted.Receipt.Conformance, w.read(project.Tolerances))
	}
}
