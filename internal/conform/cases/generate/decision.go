package generate

import (
	"encoding/json"
	"fmt"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

const decide = "POST /api/experimental/generate/decisions"

type decisionRequest struct {
	Model     scene.ModelRef  `json:"model"`
	Input     json.RawMessage `json:"input"`
	Questions json.RawMessage `json:"questions"`
}

type decision struct {
	Type        string  `json:"type"`
	Name        string  `json:"name"`
	Probability float64 `json:"probability"`
	Choice      string  `json:"choice"`
	Score       float64 `json:"score"`
}

const (
	threeQuestions = `[
		{"type": "predicate", "name": "true", "instructions": "Is it true?"},
		{"type": "choice", "name": "fruit", "instructions": "Which?", "choices": [{"value": "pear", "description": "Green"}, {"value": "apple"}]},
		{"type": "score", "name": "grade", "instructions": "How good?", "levels": [{"label": "poor", "description": "Fails"}, {"label": "fair"}, {"label": "good"}]}]`
	threeOnTheWire = `{
		"true": {"type": "noul", "instructions": "Is it true?"},
		"fruit": {"type": "choice", "instructions": "Which?", "criteria": {"pear": "Green", "apple": null}},
		"grade": {"type": "score", "instructions": "How good?", "criteria": ["poor: Fails", "fair", "good"]}}`
	oneQuestion = `[{"type": "predicate", "name": "seen", "instructions": "Is there a dot?"}]`
)

func decisions(t *runner.T) {
	model := scene.ModelRef{ID: mockmodel.DecisionModelID, ProviderID: mockmodel.DecisionProviderID}
	type wire struct{ State, Assets, Questions json.RawMessage }
	ask := func(text, moreInput, questions string) ([]decision, wire) {
		input := fmt.Appendf(nil, `[{"type": "text", "text": %q}%s]`, text, moreInput)
		got := runner.Data[struct{ Answers []decision }](t, decide, runner.JSON(decisionRequest{model, input, []byte(questions)}))
		asked := scene.Asked(t, mockmodel.Match{Kind: mockmodel.Decision, Prompt: text})
		t.Equal("model asked", asked.Model, mockmodel.DecisionModelID)
		var sent wire
		t.Must(json.Unmarshal(asked.Body, &sent))
		return got.Answers, sent
	}
	answers, sent := ask(unique(), "", threeQuestions)
	t.Equal("answers", answers, []decision{
		{Type: "predicate", Name: "true", Probability: mockmodel.Probability},
		{Type: "choice", Name: "fruit", Choice: "apple"},
		{Type: "score", Name: "grade", Score: 2},
	})
	scene.SameJSON(t, "questions that the model got", sent.Questions, threeOnTheWire)

	answers, sent = ask(unique(), `, {"type": "json", "value": {"dots": 1}}, {"type": "file", "mime": "image/webp", "data": "`+mockmodel.Picture+`"}`, oneQuestion)
	t.Equal("answers to one question", answers, []decision{{Type: "predicate", Name: "seen", Probability: mockmodel.Probability}})
	t.Contains("input that the model got", string(sent.State), `{"dots":1},"<image-1>"]`)
	scene.SameJSON(t, "picture that the model got", sent.Assets, `{"<image-1>": {"type": "image", "format": "webp", "data_base64": "`+mockmodel.Picture+`"}}`)

	refusesOtherModels(t, decide, model, func(model scene.ModelRef) runner.Option {
		return runner.JSON(decisionRequest{model, []byte(`[{"type": "text", "text": "x"}]`), []byte(oneQuestion)})
	})
	t.Shows(decide, "input", "questions")
}
