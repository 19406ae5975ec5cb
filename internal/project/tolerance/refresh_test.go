package tolerance_test

import (
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
)

func accept(t *testing.T, file string, k tolerance.Known, r tolerance.Refresh) (string, tolerance.Set) {
	t.Helper()
	data, err := tolerance.Accept("t.json", []byte(file), k, r)
	if err != nil {
		t.Fatal(err)
	}
	s, err := tolerance.Parse("t.json", data)
	if err != nil {
		t.Fatal(err)
	}
	return string(data), s
}

func TestAcceptRecordsARelease(t *testing.T) {
	const file = `{"tolerances": [
  // Reported upstream.
  {"case": "a", "mismatch": "carried", "servers": ["2.1.2"], "reason": "r"}, // still so
  {"case": "a", "mismatch": "fixed", "servers": ["2.1.2"], "reason": "r"},
  {"case": "b", "mismatch": "not run", "servers": ["2.1.2"], "reason": "r"},
  {"case": "a", "mismatch": "is 2.1.2", "servers": ["2.1.2"], "reason": "r"},
  {"case": "a", "mismatch": "still 2.1.2", "servers": ["2.1.2"], "reason": "r"},
  {"case": "a", "mismatch": "back", "servers": ["2.0.1"], "reason": "r"}
]}`
	r := tolerance.Refresh{
		Version: "2.1.4", Runtime: "2.x",
		Carried: []tolerance.Tolerance{row("carried"), row("is 2.1.4"), row("still 2.1.2")},
		Fixed:   []tolerance.Tolerance{row("fixed")},
		New:     []tolerance.Tolerance{row("new"), {Case: "a", Mismatch: "back"}},
	}
	text, s := accept(t, file, tolerance.Known{}, r)
	const want = "carried 2.1.2,2.1.4; fixed 2.1.2; not run 2.1.2,2.1.4; is 2.1.2 2.1.2; still 2.1.2 2.1.2,2.1.4; " +
		"back 2.0.1,2.1.4; is 2.1.4 2.1.4; new 2.1.4"
	if got := outline(s.Tolerances); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if !strings.Contains(text, `// Reported upstream.
  {"case": "a", "mismatch": "carried", "servers": ["2.1.2", "2.1.4"], "reason": "r"}, // still so`) {
		t.Errorf("the comments did not stay:\n%s", text)
	}
	if again, _ := accept(t, text, tolerance.Known{}, r); again != text {
		t.Errorf("accepting twice gives:\n%s", again)
	}

	r.New = []tolerance.Tolerance{{Case: "a", Mismatch: "unexplained"}}
	if _, err := tolerance.Accept("t.json", []byte(file), tolerance.Known{}, r); !badinput.Is(err) {
		t.Errorf("a new difference without a reason gives %v", err)
	}
}

func TestAReleaseWithNoToleranceLeftStaysRecorded(t *testing.T) {
	const file = `{"tolerances": [{"case": "a", "mismatch": "m", "servers": ["2.1.2"], "reason": "r"}]}`
	for _, version := range []string{"2.1.2", "2.1.4"} {
		_, s := accept(t, file, tolerance.Known{}, tolerance.Refresh{Version: version, Runtime: "2.x", Fixed: []tolerance.Tolerance{row("m")}})
		if b := s.Baseline("2.1.5", "2.x"); b.Release != version || len(b.Tolerances) > 0 {
			t.Errorf("after %s, the next release is judged against %+v", version, b)
		}
	}
}

// The run saw the file as updated, so it names a fixed tolerance by its new line.
func TestAcceptUpdatesAnOldFile(t *testing.T) {
	const file = `{"tolerances": [{"case": "a", "mismatch": "worded", "servers": ["2.1.2"], "reason": "mine"}]}`
	_, s := accept(t, file, known, tolerance.Refresh{Version: "2.1.4", Runtime: "2.x", Fixed: []tolerance.Tolerance{row("worded anew")}})
	if got := outline(s.Tolerances); got != "worded anew 2.1.2; third 2.1.2,2.1.4" || s.Edition != 3 || s.Tolerances[0].Reason != "mine" {
		t.Errorf("got %+v", s)
	}
}
