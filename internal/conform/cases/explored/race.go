package explored

import (
	"sync/atomic"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

var raceCases = []runner.Case{{
	ID:    "turn/interrupted-at-once",
	Claim: "An execution that is interrupted as it begins has still announced its start.",
	Run:   interruptedAtOnce,
}}

// interruptedAtOnce aims at one turn of the server's event loop, and stops at its first hit.
func interruptedAtOnce(t *runner.T) {
	const rounds, interrupters = 100, 4
	hold := mockmodel.NewHold()
	t.Cleanup(hold.Release)
	for round := 1; round <= rounds; round++ {
		s := scene.New(t)
		s.Script(mockmodel.Reply{Hold: hold})
		var sent atomic.Bool
		t.Parallel(1+interrupters, func(i int) {
			if i == 0 {
				defer sent.Store(true)
				s.Send(scene.Prompt{Text: "never mind"})
			}
			for i > 0 && !sent.Load() {
				s.Interrupt()
			}
		})
		s.Interrupt()
		s.Settle(scene.Interrupted)
		if len(t.Events().Seen(runner.InSession(s.ID), runner.OfType("session.execution.started"))) == 0 {
			t.Logf("in round %d", round)
			t.About("POST /api/session/{sessionID}/interrupt").Errorf("%s came with no session.execution.started", scene.Interrupted)
			t.Equal("items left in the inbox", len(s.Inbox()), 1)
			return
		}
	}
}
