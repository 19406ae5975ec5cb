package turn

import (
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

var interruptCases = []runner.Case{
	{ID: "turn/interrupt/running", Claim: "An interrupt hangs up on the model, keeps the partial text, and ends the turn as interrupted.", Run: interruptRunning},
	{ID: "turn/interrupt/keeps-inbox", Claim: "An interrupt leaves pending work in the inbox.", Run: interruptKeepsInbox},
	{ID: "turn/interrupt/resume", Claim: "An interrupt that resumes runs the steered prompts and leaves the queued ones parked.", Run: interruptResumes},
}

func interruptRunning(t *runner.T) {
	s := scene.New(t)
	hold := s.Busy("work")
	t.True(s.Interrupt(), "the interrupt found nothing running")
	scene.Expect(t, hold.Dropped)
	t.Equal("reason", runner.EventData[scene.Message](t, s.Settle(scene.Interrupted)).Reason, "user")

	t.Equal("history", scene.Outline(s.Messages()), []string{"user work", "assistant held", "idle"})
	t.Equal("error of the answer", s.Last("assistant").Error.Type, "aborted")
	t.Equal("outcome", s.Last("idle").Outcome, "interrupted")
}

// busyWithPending returns a running session with a queued and a steered prompt.
func busyWithPending(t *runner.T) *scene.Session {
	s := scene.New(t)
	s.Busy("work")
	s.Send(scene.Prompt{Text: "queued", Delivery: scene.Queue})
	s.Send(scene.Prompt{Text: "steered", Delivery: scene.Steer})
	return s
}

func pending(s *scene.Session) []string {
	return scene.Each(s.Inbox(), func(item scene.Item) string { return item.Payload.Text })
}

func interruptKeepsInbox(t *runner.T) {
	s := busyWithPending(t)
	s.Interrupt()
	s.Settle(scene.Interrupted)
	t.Equal("inbox", pending(s), []string{"queued", "steered"})
	t.Equal("requests to the model", len(s.Requests()), 1)
}

func interruptResumes(t *runner.T) {
	s := busyWithPending(t)
	s.Interrupt(runner.Query("resume", "true"))
	s.Settle(scene.Interrupted)
	s.Settle(scene.Succeeded)
	t.Equal("what the model was asked last", s.LastRequest().Last("user"), "steered")
	t.Equal("inbox", pending(s), []string{"queued"})
	s = busyWithPending(t)
	s.Interrupt(runner.Query("resume", "false"))
	s.Settle(scene.Interrupted)
	t.Equal("inbox after an interrupt that does not resume", pending(s), []string{"queued", "steered"})
	t.Shows("POST /api/session/{sessionID}/interrupt", "resume")
}
