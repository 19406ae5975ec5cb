package draft_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/internal/conform/draft"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
)

func TestDraftAndPruneKeepTheRestOfTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tolerances.json")
	if err := os.WriteFile(path, []byte(`{"tolerances": [
  {"case": "a", "mismatch": "gone", "servers": ["2.2.5"], "reason": "one"},
  // Reported upstream.
  {"case": "a", "mismatch": "known", "servers": ["2.1.2"], "reason": "two"},
  {"case": "a", "mismatch": "fixed", "servers": ["2.1.2", "2.2.5"], "reason": "three"}
]}`), 0o600); err != nil {
		t.Fatal(err)
	}
	run := &runfile.Run{Server: runfile.Server{Version: "2.2.5"}, Cases: []runfile.Case{
		{
			ID: "a", Outcome: runfile.Fail, Mismatches: []runfile.Mismatch{{Message: "known"}, {Message: "new"}},
			Stale: []tolerance.Tolerance{{Case: "a", Mismatch: "gone"}, {Case: "a", Mismatch: "fixed"}},
		},
		{ID: "b", Outcome: runfile.Error, Mismatches: []runfile.Mismatch{{Message: "in set-up"}}},
	}}
	for _, edit := range []func(*tolerance.Set, *runfile.Run) tolerance.Change{draft.Add, draft.Add, draft.Prune, draft.Prune} {
		if err := tolerance.Edit(path, func(s tolerance.Set) tolerance.Set { edit(&s, run); return s }); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := tolerance.Read(path); err == nil || !strings.Contains(err.Error(), "no reason") {
		t.Errorf("a draft is read with %v", err)
	}
	text, _ := os.ReadFile(path)
	got, err := tolerance.Parse(path, []byte(strings.Replace(string(text), `"reason": ""`, `"reason": "four"`, 1)))
	want := []tolerance.Tolerance{
		{Case: "a", Mismatch: "known", Servers: []string{"2.1.2", "2.2.5"}, Reason: "two"},
		{Case: "a", Mismatch: "fixed", Servers: []string{"2.1.2"}, Reason: "three"},
		{Case: "a", Mismatch: "new", Servers: []string{"2.2.5"}, Reason: "four"},
	}
	_, afterComment, _ := strings.Cut(string(text), "// Reported upstream.\n")
	if diff := cmp.Diff(want, got.Tolerances); err != nil || diff != "" || !strings.HasPrefix(afterComment, `  {"case": "a", "mismatch": "known"`) {
		t.Errorf("%v (-want +got):\n%s\n%s", err, diff, text)
	}
}

func TestARunThatWasJudgedAgainstAnotherRelease(t *testing.T) {
	row := func(mismatch string, servers ...string) tolerance.Tolerance {
		return tolerance.Tolerance{Case: "a", Mismatch: mismatch, Servers: servers, Reason: "known"}
	}
	stored := func() *tolerance.Set {
		return &tolerance.Set{Tolerances: []tolerance.Tolerance{row("carried", "2.1.2"), row("fixed", "2.1.2"), row("not run", "2.1.2")}}
	}
	run := &runfile.Run{
		Server: runfile.Server{Version: "2.1.4", Runtime: "2.x"}, Baseline: "2.1.2", Fixed: []tolerance.Tolerance{row("fixed", "2.1.2")},
		Cases: []runfile.Case{{ID: "a", Outcome: runfile.Fail, Mismatches: []runfile.Mismatch{
			{Message: "carried", Tolerance: new(row("carried", "2.1.2"))}, {Message: "new"},
		}}},
	}
	undecided := &runfile.Run{Server: run.Server, Baseline: run.Baseline, Cases: []runfile.Case{{ID: "a", Outcome: runfile.Error}}}
	for _, test := range []struct {
		name string
		edit func(*tolerance.Set, *runfile.Run) tolerance.Change
		set  *tolerance.Set
		run  *runfile.Run
		want string
	}{
		{"draft", draft.Add, stored(), run, "2.1.4: carried, not run, new"},
		{"draft into another file", draft.Add, &tolerance.Set{}, run, "2.1.4: carried, new"},
		{"draft of an undecided run", draft.Add, stored(), undecided, "2.1.2: carried, fixed, not run"},
		{"prune", draft.Prune, stored(), run, "2.1.2: carried, fixed, not run"},
	} {
		test.edit(test.set, test.run)
		next := test.set.Baseline("2.1.4", "2.x")
		var lines []string
		for _, row := range next.Tolerances {
			lines = append(lines, row.Mismatch)
		}
		if got := next.Release + ": " + strings.Join(lines, ", "); got != test.want {
			t.Errorf("%s: the next run is judged against %q, want %q", test.name, got, test.want)
		}
	}
}
