package v1

import (
	"net/http"

	"github.com/ocsnap/ocsnap/internal/conform/fixture"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

var historyCases = []runner.Case{{
	ID:    "v1/history/fork",
	Claim: "A fork is a new session with the history before a message.",
	Run:   fork,
}, {
	ID:    "v1/history/edit",
	Claim: "A part can be changed or deleted, and so can a message.",
	Run:   editHistory,
}, {
	ID:    "v1/history/summarize",
	Claim: "After a summary, the model gets it in place of the history.",
	Run:   summarize,
}, {
	ID:       "v1/history/diff",
	Claim:    "The files that a turn changed are in the diff of its prompt.",
	Location: &runner.Location{Git: true, Files: runner.Files{"note.txt": "Is compared.\n"}},
	Run:      sessionDiff,
}, {
	ID:       "v1/history/revert",
	Claim:    "Reverting to a prompt undoes its turn's changes on disk, and unreverting brings them back.",
	Location: &runner.Location{Git: true, Files: runner.Files{"note.txt": "Is reverted.\n"}},
	Run:      revert,
}}

type atMessage struct {
	MessageID string `json:"messageID"`
}

func fork(t *runner.T) {
	c := open(t)
	c.send(words("First."))
	second := c.send(words("Second.")).Info.ParentID
	forked := runner.Body[session](t, "POST /session/{sessionID}/fork", c.path(), runner.JSON(atMessage{second}))
	t.Equal("history of the fork", chat{t, forked.ID}.transcript(), []string{"user: First.", "assistant: ok"})
	t.Equal("messages in the original", len(c.messages()), 4)
}

func editHistory(t *runner.T) {
	type textPart struct {
		textInput
		ID        string `json:"id"`
		SessionID string `json:"sessionID"`
		MessageID string `json:"messageID"`
	}
	const messagePath = "/session/{sessionID}/message/{messageID}"
	c := open(t)
	answer := c.send(words("A question."))
	old := fixture.Find(t, "a text part", answer.Parts, func(p part) bool { return p.Type == "text" })
	ids := c.path(old.MessageID, old.ID)

	edited := textPart{textInput{"text", "Edited."}, old.ID, c.id, old.MessageID}
	t.Call(http.StatusOK, "PATCH "+messagePath+"/part/{partID}", ids, runner.JSON(edited))
	t.Equal("history with the part changed", c.transcript(), []string{"user: A question.", "assistant: Edited."})

	confirm(t, "DELETE "+messagePath+"/part/{partID}", ids)
	c.await("message.part.removed")
	t.Equal("history without the part", c.transcript(), []string{"user: A question.", "assistant: "})

	confirm(t, "DELETE "+messagePath, c.path(old.MessageID))
	c.await("message.removed")
	t.Equal("history without the message", c.transcript(), []string{"user: A question."})
}

func summarize(t *runner.T) {
	const summary = "The gist of it."
	c := open(t)
	c.send(words("A long story."))
	// 1.x asks for a summary without offering tools, so the mock takes the request for a title's.
	for _, kind := range []mockmodel.Kind{mockmodel.Title, mockmodel.Compaction} {
		t.Model().Queue(mockmodel.Match{Kind: kind, Session: c.id}, mockmodel.Say(summary))
	}
	confirm(t, "POST /session/{sessionID}/summarize", c.path(), runner.JSON(mockModel))
	c.await("session.compacted")
	c.send(words("Go on."))
	t.True(c.request(2).Mentions(summary), "the summary did not reach the model")
	t.True(!c.request(2).Mentions("A long story."), "the summarised history still reaches the model")
}

// writeFile runs a turn that writes new.txt, and returns the id of its prompt.
func (c chat) writeFile() string {
	c.script(write(c.t, "new.txt", "New.\n"))
	id := c.send(words("Write a file.")).Info.ParentID
	c.await("session.idle")
	c.t.Equal("written file", c.t.ReadFile("new.txt"), "New.\n")
	return id
}

func sessionDiff(t *runner.T) {
	const op = "GET /session/{sessionID}/diff"
	c := open(t)
	ofPrompt := runner.Query("messageID", c.writeFile())
	// The server works the diff out in the background.
	t.Eventually("the prompt has a diff", func() bool { return len(runner.Body[[]change](t, op, c.path(), ofPrompt)) > 0 })
	t.Equal("diff of the prompt", runner.Body[[]change](t, op, c.path(), ofPrompt), []change{{"new.txt", "added", 1, 0}})
}

func revert(t *runner.T) {
	c := open(t)
	prompt := c.writeFile()
	reverted := runner.Body[session](t, "POST /session/{sessionID}/revert", c.path(), runner.JSON(atMessage{prompt}))
	t.True(reverted.Revert.MessageID == prompt, "the session does not record the revert")
	t.True(!t.Exists("new.txt"), "the file is still there")

	restored := runner.Body[session](t, "POST /session/{sessionID}/unrevert", c.path())
	t.Equal("revert after unreverting", restored.Revert.MessageID, "")
	t.Equal("restored file", t.ReadFile("new.txt"), "New.\n")
}
