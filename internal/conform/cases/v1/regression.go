package v1

import (
	"net/http"

	"github.com/ocsnap/ocsnap/internal/conform/cases/regression"
	"github.com/ocsnap/ocsnap/internal/conform/fixture"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

// The family regression names the reports behind these.
var regressionCases = []runner.Case{{
	ID:    "v1/regression/every-prompt-field",
	Claim: regression.FieldsClaim,
	Run:   everyPromptField,
}, {
	ID:       "v1/regression/every-preview-field",
	Claim:    regression.FieldsClaim,
	Location: previewed,
	Run:      everyPreviewField,
}, {
	ID:    "v1/regression/every-tool-asks",
	Claim: regression.ToolsClaim,
	// One request that cannot be listed spoils the list of its whole Instance.
	Location: &runner.Location{Files: fixture.Join(regression.ToolFiles, noSnapshots)},
	Run:      everyToolAsks,
}, {
	ID:    "v1/regression/late-message-id",
	Claim: regression.LateIDClaim,
	Run:   lateMessageID,
}, {
	ID:       "v1/regression/cursor-with-order",
	Claim:    regression.CursorClaim,
	Advice:   regression.CursorAdvice,
	Location: previewed,
	Run: func(t *runner.T) {
		c := openPreview(t)
		t.Call(http.StatusNoContent, "POST "+previewSession+"/agent", c.path(), runner.JSON(selection{Agent: "plan"}))
		regression.CursorWithOrder(t, c.path())
	},
}}

func everyPromptField(t *runner.T) {
	regression.EveryField(t, regression.SampleV1, "GET /session/{sessionID}/message", func(body runner.Option) runner.Option {
		c := open(t)
		t.Cleanup(func() { confirm(t, "DELETE /session/{sessionID}", c.path()) })
		t.Call(http.StatusNoContent, regression.SampleV1.Operation, c.path(), body)
		// The parts are stored in order. Without noReply a turn follows, which the abort ends.
		t.Events().Await("message.part.updated", runner.InSession(c.id), runner.Containing("kept-command"))
		c.abort()
		return c.path()
	})
}

func everyPreviewField(t *runner.T) {
	regression.EveryField(t, regression.SamplePreview, "GET "+previewSession+"/message", func(body runner.Option) runner.Option {
		c := openPreview(t)
		t.Call(http.StatusOK, regression.SamplePreview.Operation, c.path(), body)
		t.Events().Await("", runner.InSession(c.id), runner.OfType("session.next.step.ended", "session.next.step.failed"))
		return c.path()
	})
}

func everyToolAsks(t *runner.T) {
	first := open(t)
	first.send(words("Which tools are there?"))
	regression.EveryTool(t, first.request(1).Tools, regression.Asking{
		Start: func(reply mockmodel.Reply) (string, func([]string)) {
			c := open(t, rule{"*", "*", "ask"})
			c.script(reply)
			c.start(words("Use them."))
			return c.id, func(requests []string) {
				// An abort alone would leave them pending. One rejection clears the session's others.
				if len(requests) > 0 {
					confirm(t, permissionReply, runner.Path(requests[0]), runner.JSON(decision{Reply: "reject"}))
				}
				c.abort()
			}
		},
		Settled: func(e runner.Event) bool {
			if e.Type != "message.part.updated" {
				return e.Type == "question.asked"
			}
			status := runner.EventData[struct{ Part part }](t, e).Part.State.Status
			return status == "completed" || status == "error"
		},
		Lists: []string{"GET /permission"},
	})
}

func lateMessageID(t *runner.T) {
	c := open(t)
	t.Cleanup(c.abort)
	t.Call(http.StatusNoContent, "POST /session/{sessionID}/prompt_async", c.path(), runner.JSON(struct {
		prompt
		ID string `json:"messageID"`
	}{words("Once."), regression.LateID()}))
	regression.OneModelCall(t, c.id, "session.idle")
}
