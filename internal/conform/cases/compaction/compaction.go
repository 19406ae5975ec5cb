// Package compaction holds the cases about the boundary at which a session's
// history is summarized and cut from what the model is shown.
package compaction

import (
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

// Cases returns the family.
func Cases() []runner.Case {
	return []runner.Case{
		{ID: "compaction/manual", Claim: "A compaction is a message of its own with a summary, which the model is shown in place of the old history.", Run: manual},
		{ID: "compaction/context", Claim: "A session's active context is the messages after the last compaction.", Run: activeContext},
		{ID: "compaction/automatic", Claim: "A session that nears the model's context limit is compacted before its next step.", Run: automatic},
		{ID: "compaction/bad-summary", Claim: "A summary that ignores the template fails the compaction, which then cuts nothing.", Run: badSummary},
		{ID: "compaction/empty", Claim: "A session with no history has nothing to compact.", Run: empty},
	}
}

const summary = "## Objective\n- Remember the lighthouse"

func summarizing(s *scene.Session) mockmodel.Match {
	return mockmodel.Match{Kind: mockmodel.Compaction, Session: s.ID}
}

// compacted returns a session of two turns that was then compacted. The server
// quotes the latest turn beside the summary, so only the first is truly cut.
func compacted(t *runner.T, replies ...mockmodel.Reply) *scene.Session {
	s := scene.New(t)
	s.Turn("ancient question")
	s.Turn("recent question")
	t.Model().Queue(summarizing(s), replies...)
	item := s.Compact("")
	s.Settle(scene.Succeeded)
	t.Equal("id of the compaction message", s.Last("compaction").ID, item.ID)
	return s
}

func manual(t *runner.T) {
	s := compacted(t, mockmodel.Say(summary))
	message := s.Last("compaction")
	t.Equal("status", message.Status, "completed")
	t.Equal("reason", message.Reason, "manual")
	t.Equal("summary", message.Summary, summary)
	t.True(scene.Asked(t, summarizing(s)).Mentions("ancient question"), "the model was asked to summarize without the history")
	s.Await("session.compaction.delta")
	s.Sequence("session.compaction.started", "session.compaction.ended")

	s.Turn("new question")
	t.True(s.LastRequest().Mentions(summary), "the model is not shown the summary")
	t.True(!s.LastRequest().Mentions("ancient question"), "the model is still shown the summarized history")
	t.True(slices.Contains(scene.Outline(s.Messages()), "user ancient question"), "the message list lost the summarized history")
}

func activeContext(t *runner.T) {
	s := compacted(t)
	s.Turn("question between")
	s.Compact("")
	s.Settle(scene.Succeeded)
	s.Turn("new question")
	t.About("GET /api/session/{sessionID}/context").Equal("context", scene.Outline(s.Context()), []string{"idle", "user new question", "assistant ok", "idle"})
}

func automatic(t *runner.T) {
	s := scene.New(t)
	s.Turn("ancient question")
	s.Turn("recent question", mockmodel.Reply{Text: "long", Usage: &mockmodel.Usage{Input: 195_000, Output: 5}})
	t.Model().Queue(summarizing(s), mockmodel.Say(summary))
	s.Turn("new question")

	message := s.Last("compaction")
	t.Equal("status", message.Status, "completed")
	t.Equal("reason", message.Reason, "auto")
	t.True(s.LastRequest().Mentions(summary), "the model is not shown the summary")
	t.True(s.LastRequest().Mentions("new question"), "the prompt that set off the compaction was not answered")
}

func badSummary(t *runner.T) {
	// The server asks once more before it gives up.
	s := compacted(t, mockmodel.Say("free text"), mockmodel.Say("more free text"))
	s.Await("session.compaction.failed")
	t.Equal("status", s.Last("compaction").Status, "failed")
	t.Equal("requests for a summary", len(t.Model().Requests(summarizing(s))), 2)
	t.True(slices.Contains(scene.Outline(s.Context()), "user ancient question"), "a failed compaction cut the context")
}

func empty(t *runner.T) {
	s := scene.New(t)
	s.Compact("")
	s.Settle(scene.Succeeded)
	t.Equal("error in the event", scene.Await[scene.Message](s, "session.compaction.failed").Error.Type, "compaction.unavailable")
	t.Equal("status", s.Last("compaction").Status, "failed")
	t.Equal("requests for a summary", len(t.Model().Requests(summarizing(s))), 0)
}
