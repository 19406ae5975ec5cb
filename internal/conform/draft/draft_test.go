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
	file := func(change func([]tolerance.Tolerance) []tolerance.Tolerance) error {
		return tolerance.Edit(path, change)
	}
	for _, edit := range []func(draft.Editor, *runfile.Run) (draft.Change, error){draft.Add, draft.Add, draft.Prune, draft.Prune} {
		if _, err := edit(file, run); err != nil {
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
	if diff := cmp.Diff(want, got); err != nil || diff != "" || !strings.HasPrefix(afterComment, `  {"case": "a", "mismatch": "known"`) {
		t.Errorf("%v (-want +got):\n%s\n%s", err, diff, text)
	}
}
