package runner_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/internal/conform"
	"github.com/ocsnap/ocsnap/internal/conform/draft"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
)

func withholding(t *testing.T, cases ...runner.Case) runner.Options {
	o := fake(t, cases...)
	o.Disposable, o.Source = false, conform.Source
	return o
}

func TestThePasswordChangesNothing(t *testing.T) {
	for _, password := range []string{"string", "e", "200", "/size", "WITHHELD"} {
		o := withholding(t, reading("known", get("bad")), reading("new", get("bad")))
		o.Password, o.Tolerances.Tolerances = password, []tolerance.Tolerance{{Case: "known", Mismatch: badSize, Servers: []string{version}, Reason: "known"}}
		if diff := cmp.Diff(map[string]string{"known": "tolerated | " + badSize, "new": "fail | " + badSize}, outcomes(mustRun(t, o))); diff != "" {
			t.Errorf("with the password %q (-want +got):\n%s", password, diff)
		}
	}
}

func TestAWithheldLineIsJudgedWholeAndNeverDrafted(t *testing.T) {
	quote := func(value string) func(*runner.T) {
		return func(t *runner.T) { t.Own("the nickname"); t.Equal("the nickname", value, "") }
	}
	const known = `the nickname: got "known-value", want ""`
	o := withholding(t, reading("known", quote("known-value")), reading("other", quote(password)), reading("plain", get("bad")))
	for _, id := range []string{"known", "other"} {
		o.Tolerances.Tolerances = append(o.Tolerances.Tolerances, tolerance.Tolerance{Case: id, Mismatch: known, Servers: []string{version}, Reason: "known"})
	}
	run := mustRun(t, o)
	want := map[string]string{
		"known": "tolerated | " + known, "plain": "fail | " + badSize,
		"other": `fail | the nickname: got "WITHHELD", want "" | stale ` + known,
	}
	if diff := cmp.Diff(want, outcomes(run)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	change := draft.Add(&tolerance.Set{}, run)
	if len(change.Drafted) != 1 || len(change.Withheld) != 1 || strings.Contains(change.Drafted[0].Mismatch, "WITHHELD") {
		t.Errorf("got %+v, want one draft and one line passed over", change)
	}
}
