// Package generate holds the cases that ask a model for something outside a
// turn: text, an image or a decision.
package generate

import (
	"crypto/rand"
	"net/http"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

// Cases returns the family.
func Cases() []runner.Case {
	return []runner.Case{
		{ID: "generate/in-session", Claim: "Text generated in a session sees its history and leaves no trace in it.", Run: inSession},
		{ID: "generate/text", Claim: "Stateless generation shows the chosen model the prompt alone, and returns its text.", Run: stateless("POST /api/experimental/generate/text")},
		{ID: "generate/text-first-route", Claim: "Stateless generation works under its first route too.", Run: stateless("POST /api/experimental/generate")},
		{ID: "generate/provider-failure", Claim: "A provider's refusal of a stateless generation is a declared error.", Run: providerFailure},
		{ID: "generate/image", Claim: "An image model's pictures are returned in base64, as many and as large as were asked for.", Run: image},
		{ID: "generate/image-edit", Claim: "The pictures to edit reach the image model.", Needs: []string{generateImage}, Server: runner.NoServer, Run: editImage},
		{ID: "generate/decisions", Claim: "A decision model answers predicate, choice and score questions, in their order.", Run: decisions},
	}
}

type request struct {
	Prompt string          `json:"prompt"`
	Model  *scene.ModelRef `json:"model,omitempty"`
}

type generated struct {
	Text string `json:"text"`
}

// unique returns a prompt that picks one case's requests among all the mock's.
func unique() string { return "prompt " + rand.Text() }

func inSession(t *runner.T) {
	s := scene.New(t)
	s.Turn("remember the walrus")
	before := s.Messages()

	const op = "POST /api/session/{sessionID}/generate"
	for _, prompt := range []string{"what was it?", "say it again"} {
		s.Script(mockmodel.Say("a walrus"))
		t.Equal("text", runner.Data[generated](t, op, s.Path(), runner.JSON(request{Prompt: prompt})).Text, "a walrus")
		t.Equal("user messages shown to the model", s.LastRequest().Texts("user"), []string{"remember the walrus", prompt})
	}
	t.Shows(op, "prompt")
	t.Equal("history", s.Messages(), before)
}

func stateless(op string) func(*runner.T) {
	return func(t *runner.T) {
		match := mockmodel.Match{Prompt: unique()}
		t.Model().Queue(match, mockmodel.Say("by default"))

		t.Equal("text", runner.Data[generated](t, op, runner.JSON(request{Prompt: match.Prompt})).Text, "by default")
		asked := scene.Asked(t, match)
		t.Equal("model asked by default", asked.Model, mockmodel.ModelID)
		t.Equal("messages shown to the model", len(asked.Messages), 1)

		match = mockmodel.Match{Prompt: unique()}
		t.Model().Queue(match, mockmodel.Say("by choice"))
		chosen := request{Prompt: match.Prompt, Model: new(scene.Mock(mockmodel.AliasID))}
		t.Equal("text of the chosen model", runner.Data[generated](t, op, runner.JSON(chosen)).Text, "by choice")
		t.Equal("model asked by choice", scene.Asked(t, match).Model, mockmodel.AliasWireID)

		refusesOtherModels(t, op, *chosen.Model, func(model scene.ModelRef) runner.Option {
			return runner.JSON(request{Prompt: unique(), Model: &model})
		})
		t.Shows(op, "prompt")
	}
}

// refusesOtherModels changes each part of a reference that works to one that names nothing.
func refusesOtherModels(t *runner.T, op string, model scene.ModelRef, body func(scene.ModelRef) runner.Option) {
	for part, unknown := range map[string]scene.ModelRef{
		"Provider": {ID: model.ID, ProviderID: "absent"},
		"id":       {ID: "absent", ProviderID: model.ProviderID},
		"variant":  {ID: model.ID, ProviderID: model.ProviderID, Variant: "absent"},
	} {
		status := t.Try(op, body(unknown)).Status
		t.About(op).True(status == http.StatusBadRequest || status == http.StatusNotFound, "a model with an unknown %s: status %d, want 400 or 404", part, status)
	}
	t.Shows(op, "model")
}

func providerFailure(t *runner.T) {
	match := mockmodel.Match{Prompt: unique()}
	t.Model().Queue(match, mockmodel.Reply{Status: http.StatusUnauthorized, Text: "key revoked"})
	res := t.Call(http.StatusBadGateway, "POST /api/experimental/generate/text", runner.JSON(request{Prompt: match.Prompt}))
	t.Contains("the error", string(res.Body), "key revoked")
}
