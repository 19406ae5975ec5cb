// Package inbox holds the cases about a session's pending work. An item is
// steered into the current turn, queued behind it, or parked while the session
// is idle.
package inbox

import (
	_ "embed"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/casefile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

//go:embed inbox.yaml
var file string

var written = casefile.Builtin(file)

// Cases returns the family.
func Cases() []runner.Case {
	return slices.Concat(written(), []runner.Case{
		{ID: "inbox/kinds", Claim: "The inbox holds prompts, synthetic messages, compactions and moves, in the order they came.", Run: kinds},
		{ID: "inbox/steer", Claim: "Steered prompts enter the current turn together at its next step; steering is the default.", Run: steer},
		{ID: "inbox/queue", Claim: "Queued prompts wait until the current turn has no step left, and are answered one by one.", Run: queue},
		{ID: "inbox/queue-ends-turn", Claim: "A queued prompt runs before the session goes idle, so one idle message follows both answers.", Run: queueEndsTurn},
	})
}

func pending(s *scene.Session) []string {
	return scene.Each(s.Inbox(), func(item scene.Item) string { return item.Delivery + " " + item.Type })
}

// busyBeforeTool holds a turn in a step that calls a tool, so that the turn has
// a further step to steer into.
func busyBeforeTool(t *runner.T, s *scene.Session) *mockmodel.Hold {
	reply := scene.Read("README.md")
	reply.Hold = mockmodel.NewHold()
	t.Cleanup(reply.Hold.Release)
	s.Script(reply)
	s.Send(scene.Prompt{Text: "work"})
	scene.Expect(t, reply.Hold.Reached)
	return reply.Hold
}

func kinds(t *runner.T) {
	const compact = "POST /api/session/{sessionID}/compact"
	workshop := t.NewDir(*scene.Workshop)
	for _, test := range []struct{ from, to, one, other string }{
		{t.Dir(), workshop, scene.Steer, scene.Queue},
		{workshop, t.Dir(), scene.Queue, scene.Steer},
	} {
		s := scene.Create(t, scene.Options{Location: &scene.Place{Directory: test.from}})
		s.Busy("work")
		s.Send(scene.Prompt{Text: "prompt", Delivery: test.one})
		s.Synthetic(scene.Prompt{Text: "synthetic", Delivery: test.other})
		compaction := struct {
			ID       string `json:"id"`
			Delivery string `json:"delivery"`
		}{s.OwnMessageID(), test.one}
		t.Equal("id of the compaction", runner.Data[scene.Item](t, compact, s.Path(), runner.JSON(compaction)).ID, compaction.ID)
		s.Move(test.to, test.other)
		t.Equal("inbox", pending(s), []string{test.one + " user", test.other + " synthetic", test.one + " compaction", test.other + " move"})
		items := s.Inbox()
		t.Equal("destination of the move", items[len(items)-1].Payload.Location.Directory, test.to)
		t.Equal("history while the items are pending", scene.Kinds(s.Messages()), []string{"user", "assistant"})
		s.Interrupt()
		s.Settle(scene.Interrupted)
	}
	t.Shows(compact, "id", "delivery")
	t.Shows("POST /api/session/{sessionID}/move", "directory", "delivery")
}

func steer(t *runner.T) {
	s := scene.New(t)
	hold := busyBeforeTool(t, s)
	t.Equal("default delivery", s.Send(scene.Prompt{Text: "left"}).Delivery, scene.Steer)
	s.Send(scene.Prompt{Text: "right", Delivery: scene.Steer})
	hold.Release()
	s.Settle(scene.Succeeded)

	t.Equal("history", scene.Outline(s.Messages()), []string{"user work", "assistant", "user left", "user right", "assistant ok", "idle"})
	t.Equal("user messages shown to the model", s.LastRequest().Texts("user"), []string{"work", "left", "right"})
	t.Equal("inbox", pending(s), []string{})
}

func queue(t *runner.T) {
	s := scene.New(t)
	hold := busyBeforeTool(t, s)
	s.Send(scene.Prompt{Text: "next", Delivery: scene.Queue})
	s.Send(scene.Prompt{Text: "last", Delivery: scene.Queue})
	s.Send(scene.Prompt{Text: "urgent", Delivery: scene.Steer})
	hold.Release()
	s.Settle(scene.Succeeded)

	asked := scene.Each(s.Requests(), func(r mockmodel.Request) string { return r.Last("user") })
	t.Equal("the prompt of each step", asked, []string{"work", "urgent", "next", "last"})
	t.Equal("inbox", pending(s), []string{})
}

func queueEndsTurn(t *runner.T) {
	s := scene.New(t)
	hold := s.Busy("first")
	s.Send(scene.Prompt{Text: "second", Delivery: scene.Queue})
	hold.Release()
	s.Settle(scene.Succeeded)
	t.Equal("history", scene.Kinds(s.Messages()), []string{"user", "assistant", "user", "assistant", "idle"})
}
