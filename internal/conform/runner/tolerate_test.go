package runner_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/internal/conform/draft"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
)

func excuse(id, mismatch string, servers ...string) tolerance.Tolerance {
	return tolerance.Tolerance{Case: id, Mismatch: mismatch, Servers: servers, Reason: "known"}
}

func TestAnUnrecordedServerIsJudgedAgainstTheNearestRelease(t *testing.T) {
	const older, nearest, newer = "2.7.0", "2.8.0", "2.9.1"
	o := fake(t,
		reading("carried", get("bad")), reading("fixed", get("good")), reading("back", get("bad")), reading("unselected", get("good")),
		reading("named", func(t *runner.T) { t.Errorf("%s is odd", t.Version()) }))
	o.Skip = append(o.Skip, "unselected")
	o.Tolerances.Tolerances = []tolerance.Tolerance{
		excuse("carried", badSize, nearest), excuse("fixed", badSize, nearest), excuse("back", badSize, older, newer),
		excuse("unselected", badSize, nearest), excuse("named", nearest+" is odd", nearest),
	}
	run := mustRun(t, o)
	want := map[string]string{
		"carried": "tolerated | " + badSize, "fixed": "pass", "back": "fail | " + badSize, "named": "tolerated | " + version + " is odd",
	}
	if diff := cmp.Diff(want, outcomes(run)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if run.Baseline != nearest || !cmp.Equal(run.Fixed, o.Tolerances.Tolerances[1:2]) {
		t.Errorf("judged against %q, with %+v fixed", run.Baseline, run.Fixed)
	}

	o.Tolerances.Releases = []string{version}
	if run := mustRun(t, o); run.Baseline != "" || outcomes(run)["carried"] != "fail | "+badSize {
		t.Errorf("a release recorded with no tolerance is judged against %q: %v", run.Baseline, outcomes(run))
	}
}

func TestARecordedRunHoldsThoughANewMismatchEndedACase(t *testing.T) {
	o := fake(t, reading("cut-short", get("none")), reading("carried", get("bad")))
	o.Tolerances.Tolerances = []tolerance.Tolerance{excuse("cut-short", badSize, "2.8.0"), excuse("carried", badSize, "2.8.0")}
	first := mustRun(t, o)
	o.Tolerances.Record(draft.Refresh(first))
	if again := mustRun(t, o); len(first.Fixed) > 0 || again.Verdict() != runfile.Pass {
		t.Errorf("%+v were called fixed, and then: %v", first.Fixed, outcomes(again))
	}
}

func TestANewerSuiteTurnsNoProjectRed(t *testing.T) {
	found, absent := excuse("new-check", badSize, "2.8.0"), excuse("holds-here", badSize, "2.8.0")
	corrected, removed := excuse("corrected", "a guess", version), excuse("removed", "a guess", version)
	known := tolerance.Known{Tolerances: []tolerance.Tolerance{found, absent}, History: tolerance.History{
		Retired:  []tolerance.Retired{{Key: corrected.Key()}, {Key: removed.Key()}},
		Editions: [][]tolerance.Added{{{Key: found.Key()}, {Key: absent.Key()}}},
	}}
	o := fake(t, reading("new-check", get("bad")), reading("holds-here", get("good")), reading("corrected", get("good")))
	o.Tolerances = tolerance.Set{Tolerances: []tolerance.Tolerance{corrected, removed}}
	if run := mustRun(t, o); run.Summary.Fail != 3 {
		t.Errorf("without the update: %v", outcomes(run))
	}
	o.Tolerances = known.Update(o.Tolerances)
	if run := mustRun(t, o); run.Verdict() != runfile.Pass || len(run.Retired) != 2 || len(run.Supplied) != 2 || len(run.Fixed) != 1 {
		t.Errorf("got %v, with %v retired, %v supplied and %v fixed", outcomes(run), run.Retired, run.Supplied, run.Fixed)
	}
}
