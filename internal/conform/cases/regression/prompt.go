package regression

import (
	"crypto/rand"
	"net/http"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

var toolShed = &runner.Location{Name: "tool-shed", Files: ToolFiles}

var promptCases = []runner.Case{{
	// https://github.com/anomalyco/opencode/issues/26929
	ID:       "regression/every-prompt-field",
	Claim:    FieldsClaim,
	Location: toolShed,
	Run:      everyPromptField,
}, {
	// https://github.com/anomalyco/opencode/issues/38912 and 37650
	ID:       "regression/every-tool-asks",
	Claim:    ToolsClaim,
	Location: toolShed,
	Run:      everyToolAsks,
}, {
	// https://github.com/anomalyco/opencode/issues/40098 and 28618
	ID:    "regression/late-message-id",
	Claim: LateIDClaim,
	Run: func(t *runner.T) {
		s := scene.New(t)
		t.Cleanup(func() { s.Interrupt() })
		s.Send(scene.Prompt{ID: LateID(), Text: "once"})
		OneModelCall(t, s.ID, scene.Succeeded)
	},
}}

func everyPromptField(t *runner.T) {
	EveryField(t, sample, scene.ListMessages, func(body runner.Option) runner.Option {
		s := scene.New(t)
		t.Call(http.StatusOK, scene.SendPrompt, s.Path(), body)
		s.Settle(scene.Succeeded)
		return s.Path()
	})
}

func everyToolAsks(t *runner.T) {
	first := scene.New(t)
	first.Turn("Which tools are there?")
	EveryTool(t, first.LastRequest().Tools, Asking{
		Start: func(reply mockmodel.Reply) (string, func([]string)) {
			s := scene.Create(t, scene.Options{Permissions: []scene.Rule{{Action: "*", Resource: "*", Effect: "ask"}}})
			s.Script(reply)
			s.Send(scene.Prompt{Text: "Use them."})
			return s.ID, func([]string) {
				s.Interrupt()
				t.Events().Await("", runner.InSession(s.ID), runner.OfType(scene.Succeeded, scene.Interrupted))
			}
		},
		Settled: runner.OfType("session.tool.success", "session.tool.failed", "form.created"),
		Lists:   []string{"GET /api/session/{sessionID}/permission", "GET /api/permission/request"},
	})
}

// LateIDClaim is what OneModelCall checks, after a prompt with a LateID.
const LateIDClaim = "A prompt whose own message id sorts after all that the server makes is answered by one call of the model."

// LateID returns a message id that sorts after the server's, which start with a time in hex.
func LateID() string { return "msg_zzzzzzzzzzzz" + rand.Text()[:14] }

// OneModelCall waits for the event that ends a session's turn, but not for a turn that loops.
func OneModelCall(t *runner.T, session, end string) {
	again := func() bool { return len(t.Model().Requests(mockmodel.Match{Session: session})) > 1 }
	t.Eventually("the end of the turn", func() bool {
		return again() || len(t.Events().Seen(runner.InSession(session), runner.OfType(end))) > 0
	})
	scene.Asked(t, mockmodel.Match{Session: session})
	t.True(!again(), "the model is called again after its answer")
}
