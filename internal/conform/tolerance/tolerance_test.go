package tolerance_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/tolerance"
)

func TestBadRowsAreRefusedByLine(t *testing.T) {
	const good = `{"case":"a","mismatch":"m","servers":["2.1.2"],"reason":"r"}`
	for _, test := range []struct{ old, new, want string }{
		{`"a"`, `""`, "needs the id of its case"},
		{`"a"`, `"**"`, "too wide"},
		{`"a"`, `"derived/**"`, "too wide"},
		{`"a"`, `"session/fork/*"`, "too wide"},
		{`"m"`, `" "`, "needs the exact line"},
		{`["2.1.2"]`, `[]`, "needs the server versions"},
		{`2.1.2`, `2.1`, "not an exact version"},
		{`2.1.2`, `*`, "not an exact version"},
		{`"r"`, `""`, "has no reason"},
		{`"reason"`, `"raeson"`, `did you mean "reason"`},
		{`"r"`, `"again"`, "repeats the tolerance at line 1"},
	} {
		file := `{"tolerances":[` + good + ",\n" + strings.Replace(good, test.old, test.new, 1) + "]}"
		_, err := tolerance.Parse("t.json", []byte(file))
		if !badinput.Is(err) || !strings.HasPrefix(err.Error(), "t.json:2") || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want t.json:2 and %q", test.new, err, test.want)
		}
	}
}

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
			Stale: []runfile.Tolerance{{Case: "a", Mismatch: "gone"}, {Case: "a", Mismatch: "fixed"}},
		},
		{ID: "b", Outcome: runfile.Error, Mismatches: []runfile.Mismatch{{Message: "in set-up"}}},
	}}
	for _, edit := range []func(string, *runfile.Run) (tolerance.Change, error){tolerance.Draft, tolerance.Draft, tolerance.Prune, tolerance.Prune} {
		if _, err := edit(path, run); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := tolerance.Read(path); err == nil || !strings.Contains(err.Error(), "no reason") {
		t.Errorf("a draft is read with %v", err)
	}
	text, _ := os.ReadFile(path)
	got, err := tolerance.Parse(path, []byte(strings.Replace(string(text), `"reason": ""`, `"reason": "four"`, 1)))
	want := []runfile.Tolerance{
		{Case: "a", Mismatch: "known", Servers: []string{"2.1.2", "2.2.5"}, Reason: "two"},
		{Case: "a", Mismatch: "fixed", Servers: []string{"2.1.2"}, Reason: "three"},
		{Case: "a", Mismatch: "new", Servers: []string{"2.2.5"}, Reason: "four"},
	}
	_, afterComment, _ := strings.Cut(string(text), "// Reported upstream.\n")
	if diff := cmp.Diff(want, got); err != nil || diff != "" || !strings.HasPrefix(afterComment, `  {"case": "a", "mismatch": "known"`) {
		t.Errorf("%v (-want +got):\n%s\n%s", err, diff, text)
	}
}
