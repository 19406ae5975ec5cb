package scenario

import (
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/userfile"
)

// FileName is a saved score's name in an --out folder.
const FileName = "score.json"

var scoreKind = userfile.Kind{Name: "score", Version: 1}

// Outcome is how a client did in one scenario.
type Outcome string

// The outcomes.
const (
	Pass Outcome = "pass"
	Fail Outcome = "fail"
	// Reported is for behaviour in which reasonable clients differ.
	Reported    Outcome = "reported"
	Unsupported Outcome = "unsupported"
	// Error is a fault of the adapter, and says nothing of the client.
	Error Outcome = "error"
)

// A Score is how a client did. Its text came from the adapter, and must be escaped where it is shown.
type Score struct {
	Format        string         `json:"format"`
	FormatVersion int            `json:"formatVersion"`
	Outcome       checks.Outcome `json:"outcome"`
	Client        string         `json:"client"`
	// Offered is the number of scenarios, with those that were not selected.
	Offered   int     `json:"offered"`
	Scenarios []Entry `json:"scenarios"`
}

// An Entry is one scenario of a score.
type Entry struct {
	ID        string  `json:"id"`
	Outcome   Outcome `json:"outcome"`
	Observed  string  `json:"observed"`
	Right     string  `json:"right"`
	Source    string  `json:"source"`
	Operation string  `json:"operation"`
	// Log is the end of the adapter's stderr, after a failure or an error.
	Log string `json:"log,omitempty"`
}

func newScore() *Score {
	return &Score{Format: "ocsnap/score", FormatVersion: scoreKind.Version, Scenarios: []Entry{}}
}

// Count returns the number of scenarios with an outcome.
func (s *Score) Count(outcome Outcome) (n int) {
	for _, e := range s.Scenarios {
		if e.Outcome == outcome {
			n++
		}
	}
	return n
}

func (s *Score) conclude() {
	switch {
	case s.Count(Fail) > 0:
		s.Outcome = checks.Fail
	case s.Count(Error) > 0 || s.Count(Pass)+s.Count(Reported) == 0:
		s.Outcome = checks.Error
	default:
		s.Outcome = checks.Pass
	}
}

// Read reads a saved score. Its errors are bad input.
func Read(path string) (*Score, error) {
	s := newScore()
	_, err := scoreKind.Read(path, s)
	return s, err
}

// IsSaved reports whether a file says that it is a saved score.
func IsSaved(path string) bool { return scoreKind.Claimed(path) }
