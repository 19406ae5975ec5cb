// Package inbox holds the cases about a session's pending work. An item is
// steered into the current turn, queued behind it, or parked while the session
// is idle.
package inbox

import (
	"net/http"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

const (
	updateItem = "PATCH /api/session/{sessionID}/inbox/{inboxID}"
	cancelItem = "DELETE /api/session/{sessionID}/inbox/{inboxID}"
)

// Cases returns the family.
func Cases() []runner.Case {
	return []runner.Case{
		{ID: "inbox/kinds", Claim: "The inbox holds prompts, synthetic messages, compactions and moves, in the order they came.", Run: kinds},
		{ID: "inbox/steer", Claim: "Steered prompts enter the current turn together at its next step; steering is the default.", Run: steer},
		{ID: "inbox/queue", Claim: "Queued prompts wait until the current turn has no step left, and are answered one by one.", Run: queue},
		{ID: "inbox/queue-ends-turn", Claim: "A queued prompt runs before the session goes idle, so one idle message follows both answers.", Run: queueEndsTurn},
		{ID: "inbox/change-delivery", Claim: "A pending item's delivery can be changed, and steering it wakes the session.", Run: changeDelivery},
		{ID: "inbox/cancel", Claim: "A cancelled item never reaches the model.", Run: cancel},
		{ID: "inbox/same-id", Claim: "Sending a prompt id again adds nothing in its own session, and is a conflict in another.", Run: sameID},
	}
}

type delivery struct {
	InboxID  string `json:"inboxID,omitempty"`
	Delivery string `json:"delivery"`
}

func pending(s *scene.Session) []string {
	return scene.Each(s.Inbox(), func(item scene.Item) string { return item.Delivery + " " + item.Type })
}

func parked(s *scene.Session, text string) scene.Item {
	return s.Send(scene.Prompt{Text: text, Delivery: scene.Queue, Resume: new(false)})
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
	s := scene.New(t)
	s.Busy("work")
	s.Send(scene.Prompt{Text: "prompt", Delivery: scene.Steer})
	s.Synthetic(scene.Prompt{Text: "synthetic", Delivery: scene.Queue})
	s.Compact(scene.Steer)
	s.Move(t.NewDir(*scene.Workshop), scene.Queue)
	t.Equal("inbox", pending(s), []string{"steer user", "queue synthetic", "steer compaction", "queue move"})
	t.Equal("history while the items are pending", scene.Kinds(s.Messages()), []string{"user", "assistant"})
	s.Interrupt()
	s.Settle(scene.Interrupted)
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

func changeDelivery(t *runner.T) {
	s := scene.New(t)
	item := parked(s, "parked")
	t.Equal("inbox", pending(s), []string{"queue user"})
	toSteer := runner.JSON(delivery{Delivery: scene.Steer})

	t.Call(http.StatusNoContent, updateItem, s.Path(item.ID), toSteer)
	t.Equal("the event", scene.Await[delivery](s, "session.inbox.delivery.changed"), delivery{InboxID: item.ID, Delivery: scene.Steer})
	s.Settle(scene.Succeeded)
	t.Equal("history", scene.Outline(s.Messages()), []string{"user parked", "assistant ok", "idle"})
	scene.Refuses(t, http.StatusConflict, "ConflictError", updateItem, s.Path(item.ID), toSteer)
}

func cancel(t *runner.T) {
	s := scene.New(t)
	item := parked(s, "regretted")
	t.Call(http.StatusNoContent, cancelItem, s.Path(item.ID))
	t.Equal("item in the event", scene.Await[delivery](s, "session.inbox.cancelled").InboxID, item.ID)
	t.Equal("inbox", pending(s), []string{})
	t.Call(http.StatusNoContent, cancelItem, s.Path(item.ID))

	s.Turn("meant")
	t.Equal("history", scene.Outline(s.Messages()), []string{"user meant", "assistant ok", "idle"})
}

func sameID(t *runner.T) {
	s := scene.New(t)
	first := parked(s, "first")
	again := scene.Prompt{ID: first.ID, Text: "second", Delivery: scene.Queue, Resume: new(false)}
	t.Equal("the item returned the second time", s.Send(again), first)
	t.Equal("inbox", s.Inbox(), []scene.Item{first})
	scene.Refuses(t, http.StatusConflict, "ConflictError", scene.SendPrompt, scene.New(t).Path(), runner.JSON(again))
}
