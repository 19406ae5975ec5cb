package suite

import (
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/project/caseid"
)

// plainFolder is the shared Location without git. In a repository the server runs
// git three times for each new session and four times for each step of a turn.
var plainFolder = &runner.Location{Name: "plain", Files: runner.Files{"README.md": "# Fixture\n"}}

var (
	// ofSessions holds the families that make many sessions and turns.
	ofSessions = []string{
		"session", "turn", "message", "inbox", "compaction", "form", "permission", "pagination", "event", "generate", "regression", "persistent-pty",
	}
	// inRepository holds those of their cases that stay there, so that each kind of session and turn is still tried in one.
	inRepository = []string{
		"session/create", "session/fork/copies-history", "session/transfer/round-trip", "session/move",
		"turn/text", "turn/tool/round-trip", "turn/interrupt/running", "turn/failure/refused", "compaction/manual", "message/content", "event/content",
	}
)

// withPlainFolder moves the cases of sessions that ask for no Location out of the shared repository.
func withPlainFolder(cases []runner.Case) []runner.Case {
	for i, c := range cases {
		matches := func(pattern string) bool { return caseid.Matches(pattern, c.ID) }
		if c.Location == nil && slices.ContainsFunc(ofSessions, matches) && !slices.ContainsFunc(inRepository, matches) {
			cases[i].Location = plainFolder
		}
	}
	return cases
}
