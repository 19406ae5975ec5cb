package turn

import (
	"net/http"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

var failureCases = []runner.Case{
	{ID: "turn/failure/retry-scheduled", Claim: "A provider's server error or cut stream schedules a retry, which an interrupt calls off.", Run: retryScheduled},
	{ID: "turn/failure/retry-succeeds", Claim: "A turn whose retry succeeds has one answer and succeeds.", Slow: true, Run: retrySucceeds},
}

type retry struct {
	Attempt int    `json:"attempt"`
	Message string `json:"assistantMessageID"`
}

func retryScheduled(t *runner.T) {
	for _, failure := range []mockmodel.Reply{mockmodel.Fail(http.StatusInternalServerError), {Cut: true}} {
		// On a busy machine the retry may come before the interrupt. It is held,
		// so the turn is still there to interrupt.
		hold := mockmodel.NewHold()
		t.Cleanup(hold.Release)
		s := scene.New(t)
		s.Script(failure, mockmodel.Reply{Hold: hold})
		s.Send(scene.Prompt{Text: "hi"})
		scheduled := scene.Await[retry](s, "session.retry.scheduled")
		t.Equal("attempt", scheduled.Attempt, 2)
		t.True(s.Interrupt(), "a turn that waits to retry does not count as running")
		s.Settle(scene.Interrupted)
		t.Equal("message that is retried", scheduled.Message, s.Last("assistant").ID)
	}
}

func retrySucceeds(t *runner.T) {
	s := scene.New(t)
	s.Turn("hi", mockmodel.Fail(http.StatusTooManyRequests), mockmodel.Say("at last"))
	t.Equal("error", scene.Await[scene.Message](s, "session.retry.scheduled").Error.Type, "provider.rate-limit")
	t.Equal("requests to the model", len(s.Requests()), 2)
	t.Equal("history", scene.Outline(s.Messages()), []string{"user hi", "assistant at last", "idle"})
}
