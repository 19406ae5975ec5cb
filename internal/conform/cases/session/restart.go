package session

import (
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/sandbox/launcher"
)

var restartCases = []runner.Case{{
	ID:     "session/survives-restart",
	Claim:  "A session is persistent: its metadata, history, inbox and durable sequence outlive the server process.",
	Server: runner.OwnServer,
	Run:    survivesRestart,
}}

func survivesRestart(t *runner.T) {
	s := annotated(t)
	s.Turn("before the restart")
	s.Update(scene.Update{Title: "before"})
	before := s.Await("session.renamed").Durable
	parked := s.Send(scene.Prompt{Text: "parked", Delivery: scene.Queue, Resume: new(false)})
	info, history := s.Info(), s.Messages()

	home := t.Home()
	_, err := t.Server().Stop()
	t.Must(err)
	t = t.Launch(nil, func(o *launcher.Options) { o.Home = home })
	t.Events()

	s = scene.Open(t, s.ID)
	t.Equal("the session", s.Info(), info)
	t.Equal("history", s.Messages(), history)
	t.Equal("inbox", s.Inbox(), []scene.Item{parked})
	s.Update(scene.Update{Title: "after"})
	after := s.Await("session.renamed").Durable
	t.True(before != nil && after != nil && after.Seq > before.Seq, "the durable sequence did not go on from where it was")
}
