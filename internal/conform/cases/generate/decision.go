package generate

import (
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

type decisionRequest struct {
	Model     scene.ModelRef `json:"model"`
	Input     []textInput    `json:"input"`
	Questions []question     `json:"questions"`
}

type textInput struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

type question struct {
	Type         string   `json:"type"`
	Name         string   `json:"name"`
	Instructions string   `json:"instructions"`
	Choices      []choice `json:"choices,omitempty"`
	Levels       []level  `json:"levels,omitempty"`
}

type choice struct {
	Value string `json:"value"`
}

type level struct {
	Label string `json:"label"`
}

type decision struct {
	Type        string  `json:"type"`
	Name        string  `json:"name"`
	Probability float64 `json:"probability"`
	Choice      string  `json:"choice"`
	Score       float64 `json:"score"`
}

func decisions(t *runner.T) {
	type result struct {
		Answers []decision `json:"answers"`
	}
	match := mockmodel.Match{Kind: mockmodel.Decision, Prompt: unique()}
	got := runner.Data[result](t, "POST /api/experimental/generate/decisions", runner.JSON(decisionRequest{
		Model: scene.ModelRef{ID: mockmodel.DecisionModelID, ProviderID: mockmodel.DecisionProviderID},
		Input: []textInput{{Type: "text", Text: match.Prompt}},
		Questions: []question{
			{Type: "predicate", Name: "true", Instructions: "Is it true?"},
			{Type: "choice", Name: "fruit", Instructions: "Which?", Choices: []choice{{"pear"}, {"apple"}}},
			{Type: "score", Name: "grade", Instructions: "How good?", Levels: []level{{"poor"}, {"fair"}, {"good"}}},
		},
	}))
	t.Equal("answers", got.Answers, []decision{
		{Type: "predicate", Name: "true", Probability: mockmodel.Probability},
		{Type: "choice", Name: "fruit", Choice: "apple"},
		{Type: "score", Name: "grade", Score: 2},
	})
	t.Equal("model asked", scene.Asked(t, match).Model, mockmodel.DecisionModelID)
}
