package permission

import (
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

var turnCases = []runner.Case{
	{ID: "permission/turn/rejected-with-message", Claim: "A rejection with a message fails the tool, tells the model why, and the turn goes on.", Run: rejectedWithMessage},
	{ID: "permission/turn/rejected", Claim: "A bare rejection ends the turn, and an idle message marks that end.", Run: rejected},
	{ID: "permission/turn/interrupted", Claim: "An interrupt withdraws the request that the turn waits on.", Run: interrupted},
}

// asking starts a turn and returns once its read tool waits for an answer.
func asking(t *runner.T) (*scene.Session, request) {
	s := ruled(t, rule("read", "*", ask))
	s.Script(scene.Read("README.md"))
	s.Send(scene.Prompt{Text: "read it"})
	return s, scene.Await[request](s, "permission.asked")
}

func rejectedWithMessage(t *runner.T) {
	s, asked := asking(t)
	s.Script(scene.Read("README.md"))
	reply(t, s, asked.ID, answer{Decision: "reject", Message: "that file is private"})
	asked = scene.Await[request](s, "permission.asked")
	t.Contains("what the model was told", s.LastRequest().Last("tool"), "that file is private")
	reply(t, s, asked.ID, answer{Decision: "reject", Message: "it still is"})
	s.Settle(scene.Succeeded)
	t.Equal("error of the call", s.LastTool().State.Error.Type, "permission.rejected")
	t.Contains("what the model was told next", s.LastRequest().Last("tool"), "it still is")
	t.Shows(replyRequest, "message")
}

func rejected(t *runner.T) {
	s, asked := asking(t)
	reply(t, s, asked.ID, answer{Decision: "reject"})
	s.Settle(scene.Interrupted)
	t.Equal("status of the call", s.LastTool().State.Status, "error")
	t.Equal("requests to the model", len(s.Requests()), 1)
	t.About(scene.ListMessages).Equal("history", scene.Kinds(s.Messages()), []string{"user", "assistant", "idle"})
}

func interrupted(t *runner.T) {
	s, _ := asking(t)
	s.Interrupt()
	s.Settle(scene.Interrupted)
	t.Equal("pending requests", pending(t, s), []request{})
	t.Equal("outcome", s.Last("idle").Outcome, "interrupted")
}
