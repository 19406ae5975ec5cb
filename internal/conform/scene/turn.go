package scene

import (
	"context"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

// The events that end an execution.
const (
	Succeeded   = "session.execution.succeeded"
	Failed      = "session.execution.failed"
	Interrupted = "session.execution.interrupted"
)

// Script sets the model's next replies to this session. After them it says
// [mockmodel.DefaultText].
func (s *Session) Script(replies ...mockmodel.Reply) {
	s.t.Model().Queue(mockmodel.Match{Session: s.ID}, replies...)
}

// Turn runs one turn that must succeed, and returns the id of its user message.
func (s *Session) Turn(text string, replies ...mockmodel.Reply) string {
	s.Script(replies...)
	item := s.Send(Prompt{Text: text})
	s.Settle(Succeeded)
	return item.ID
}

// Settle waits for the end of the session's execution, which must be the given
// event. The wait operation alone is not enough, since it can return before
// the turn's last events have reached a subscriber.
func (s *Session) Settle(want string) runner.Event {
	end := s.t.Events().Await("", runner.InSession(s.ID), runner.OfType(Succeeded, Failed, Interrupted))
	if end.Type != want {
		s.t.Logf("%s: %s", end.Type, end.Data)
		s.t.Fatalf("the execution ended with %s, want %s", end.Type, want)
	}
	s.Do("POST /api/experimental/session/{sessionID}/wait")
	return end
}

// Busy starts a turn and keeps it in its first step, where the model has said
// "held", until the hold is released. The case's end releases it at the latest.
func (s *Session) Busy(text string) *mockmodel.Hold {
	hold := mockmodel.NewHold()
	s.t.Cleanup(hold.Release)
	s.Script(mockmodel.Reply{Text: "held", Hold: hold})
	s.Send(Prompt{Text: text})
	s.t.Events().Await("session.text.delta", runner.InSession(s.ID), runner.Containing(`"held"`))
	return hold
}

// Interrupt stops the session's execution and reports whether there was one.
func (s *Session) Interrupt(opts ...runner.Option) bool {
	type answer struct {
		Interrupted bool `json:"interrupted"`
	}
	return runner.Body[answer](s.t, "POST /api/session/{sessionID}/interrupt", append(opts, s.Path())...).Interrupted
}

// Requests returns what the model was asked in this session's steps so far.
func (s *Session) Requests() []mockmodel.Request {
	return s.t.Model().Requests(mockmodel.Match{Session: s.ID})
}

// LastRequest returns the newest of [Session.Requests], and ends the case if
// there is none.
func (s *Session) LastRequest() mockmodel.Request {
	return Asked(s.t, mockmodel.Match{Session: s.ID})
}

// Asked returns the newest request to the model that matches, and ends the
// case if there is none.
func Asked(t *runner.T, match mockmodel.Match) mockmodel.Request {
	requests := t.Model().Requests(match)
	if len(requests) == 0 {
		t.Fatalf("the model was never asked (%s)", match)
	}
	return requests[len(requests)-1]
}

// Expect waits on a hold, as in Expect(t, hold.Dropped). The server is at
// fault if that does not come.
func Expect(t *runner.T, wait func(context.Context) error) {
	ctx, cancel := t.Bounded()
	defer cancel()
	if err := wait(ctx); err != nil {
		t.Fatalf("%v", err)
	}
}

// Read is a reply that calls the read tool.
func Read(path string) mockmodel.Reply {
	return mockmodel.Call("read", struct {
		Path string `json:"path"`
	}{path})
}

// Write is a reply that calls the write tool.
func Write(path, content string) mockmodel.Reply {
	return mockmodel.Call("write", struct {
		Path    string `json:"path"`
		Content string `json:"content"`
	}{path, content})
}

// Shell is a reply that calls the shell tool.
func Shell(command string) mockmodel.Reply {
	return mockmodel.Call("shell", shellInput{command})
}

type shellInput struct {
	Command string `json:"command"`
}
