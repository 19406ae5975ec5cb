package explore

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ocsnap/ocsnap/internal/conform/casefile"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
)

// A fakeStage answers by a rule, from the calls of a sequence and the plays on its server before.
type fakeStage struct {
	rule  func(q sequence, earlier int) runner.Played
	plays int
}

func (f *fakeStage) renew() { f.plays = 0 }

func (f *fakeStage) play(q sequence) (runner.Played, error) {
	f.plays++
	return f.rule(q, f.plays-1), nil
}

func calls(q sequence, suffix string) bool {
	return slices.ContainsFunc(q, func(s step) bool { return strings.HasSuffix(s.call(), suffix) })
}

func meets(when bool, lines ...string) (played runner.Played) {
	for _, line := range lines {
		if when {
			played.Mismatches = append(played.Mismatches, runfile.Mismatch{Message: line, Operation: "POST /api/session/{sessionID}/fork"})
		}
	}
	return played
}

func exploreFake(ctx context.Context, t *testing.T, rule func(sequence, int) runner.Played, known ...tolerance.Tolerance) *Result {
	t.Helper()
	x := &explorer{
		Options: Options{Sequences: 12, Shrink: time.Hour, Out: t.TempDir()},
		ctx:     ctx, stage: &fakeStage{rule: rule}, catalog: builtin(), baseline: tolerance.Baseline{Tolerances: known},
	}
	x.run()
	result := x.conclude(&runfile.Run{})
	if files, _ := os.ReadDir(x.Out); len(files) != len(result.Failures) {
		t.Errorf("%d files for %d failures", len(files), len(result.Failures))
	}
	return result
}

func only(t *testing.T, r *Result) (f *Failure, file string) {
	t.Helper()
	if len(r.Failures) != 1 || r.Outcome != runfile.Fail {
		t.Fatalf("want one failure: %+v", r)
	}
	text, err := os.ReadFile(r.Failures[0].File)
	if err != nil {
		t.Fatal(err)
	}
	return r.Failures[0], string(text)
}

func TestStepsAndValuesAreShrunk(t *testing.T) {
	r := exploreFake(t.Context(), t, func(q sequence, _ int) runner.Played { return meets(calls(q, "/prompt"), "first", "second") })
	f, file := only(t, r)
	const want = `
steps:
  - call: POST /api/session
    body: {}
    status: any
    keep: {ses_1: /data/id}
  - call: POST /api/session/{sessionID}/prompt
    path: [$ses_1]
    body: {text: a}
    status: any
`
	if !strings.HasSuffix(strings.TrimSuffix(file, "  - quiet: true\n"), want) {
		t.Errorf("got\n%s", file)
	}
	if !f.Shrunk || f.Recurred != replays || f.Sequences < 2 || !slices.Equal(f.Also, []string{"second"}) || r.Sequences != 12 {
		t.Errorf("got %+v after %d sequences", f, r.Sequences)
	}
}

func TestACallThatLosesItsCompanyIsSentAlone(t *testing.T) {
	q := sequence{
		{Value: literal(`{"call":"POST /api/session","body":{},"keep":{"ses_1":"/data/id"}}`), burst: 1},
		{Value: literal(`{"call":"GET /api/session/{sessionID}","path":["$ses_1"],"together":true}`), burst: 2},
	}
	if _, err := casefile.Parse("c.yaml", q.mended().file(head("a/b", "c"))); err != nil {
		t.Error(err)
	}
}

func TestAKnownDifferenceIsCountedAndHidesNoOther(t *testing.T) {
	const fork = "POST /api/session/{sessionID}/fork: "
	r := exploreFake(t.Context(), t,
		func(q sequence, _ int) runner.Played {
			return meets(calls(q, "/prompt"), "known", fork+"derived", fork+"of another")
		},
		tolerance.Tolerance{Case: "some/case", Mismatch: "known"},
		tolerance.Tolerance{Case: "derived/unknown-id/**", Mismatch: "derived"},
		tolerance.Tolerance{Case: "derived/unknown-id/session.get", Mismatch: "of another"})
	if f, _ := only(t, r); f.Message != fork+"of another" || f.Also != nil || len(r.Known) != 2 || r.Known[0].Sequences != f.Sequences {
		t.Errorf("got %+v, and known %+v", f, r.Known)
	}
}

func TestAFailureThatDoesNotRecurIsReportedAsThat(t *testing.T) {
	plays := 0
	r := exploreFake(t.Context(), t, func(sequence, int) runner.Played { plays++; return meets(plays == 2, "once") })
	if f, _ := only(t, r); f.Sequence != 2 || f.Recurred != 0 || f.Replays != confirmations || f.Steps != f.StepsFound {
		t.Errorf("got %+v", f)
	}
}

func TestTheFileFailsOnAFreshServer(t *testing.T) {
	// A prompt spoils the server, after which any sequence fails on it.
	spoilt := false
	r := exploreFake(t.Context(), t, func(q sequence, earlier int) runner.Played {
		spoilt = spoilt && earlier > 0 || calls(q, "/prompt")
		return meets(spoilt, "spoilt")
	})
	if f, file := only(t, r); !strings.Contains(file, "/prompt") || f.Steps > 3 {
		t.Errorf("got\n%s", file)
	}
}

func TestALostServerIsAFailureOfACaseWithItsOwn(t *testing.T) {
	r := exploreFake(t.Context(), t, func(q sequence, _ int) (played runner.Played) {
		if calls(q, "/prompt") {
			played.Lost, played.Error = "killed", "killed"
		}
		return played
	})
	if f, file := only(t, r); f.Lost != "killed" || !strings.Contains(file, "ownServer: true") || r.Errors != nil || r.Sequences != 12 {
		t.Errorf("got %+v\n%s", f, file)
	}
}

func TestAnInterruptKeepsWhatWasFound(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	plays := 0
	r := exploreFake(ctx, t, func(sequence, int) runner.Played {
		if plays++; plays < 3 {
			return meets(true, "found")
		}
		interrupt()
		return meets(true, "cut off")
	})
	if f, _ := only(t, r); f.Message != "found" || f.Replays != 1 || f.Recurred != 1 || r.Aborted != "interrupted" || plays != 3 {
		t.Errorf("got %+v after %d plays", r, plays)
	}
}

func TestAReplayThatIsCutOffIsNone(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	plays := 0
	r := exploreFake(ctx, t, func(sequence, int) runner.Played {
		if plays++; plays > 1 {
			interrupt()
		}
		return meets(true, "found")
	})
	if f, _ := only(t, r); f.Replays != 0 {
		t.Errorf("got %+v", f)
	}
}

func TestASequenceThatWasNotJudgedIsNoPass(t *testing.T) {
	for reason, want := range map[string]runfile.Outcome{"": runfile.Pass, "no git": runfile.Error} {
		if r := exploreFake(t.Context(), t, func(sequence, int) runner.Played { return runner.Played{Error: reason} }); r.Outcome != want {
			t.Errorf("with the error %q: %s", reason, r.Outcome)
		}
	}
}
