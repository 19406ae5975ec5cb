package mockmodel

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
)

// Probability is the mock's answer to every yes-or-no question. Of choices it
// picks the first in byte order, and of score levels the highest.
const Probability = 0.75

type question struct {
	Type string `json:"type"`
	// Criteria is an object of choices or a list of score levels.
	Criteria json.RawMessage `json:"criteria"`
}

type decision struct {
	Type          string             `json:"type"`
	Probability   *float64           `json:"noul,omitempty"`
	Choice        *string            `json:"choice,omitempty"`
	Score         *int               `json:"score,omitempty"`
	Probabilities map[string]float64 `json:"probabilities,omitempty"`
	Confidence    float64            `json:"confidence,omitempty"`
}

func (m *Model) serveDecision(w http.ResponseWriter, r *http.Request) {
	var wire struct {
		Model     string              `json:"model"`
		State     json.RawMessage     `json:"state"`
		Questions map[string]question `json:"questions"`
	}
	req, ok := readRequest(w, r, &wire)
	if !ok {
		return
	}
	var input string
	if json.Unmarshal(wire.State, &input) != nil {
		input = string(wire.State)
	}
	req.Kind, req.Model = Decision, wire.Model
	req.Messages = []Message{{Role: "user", Text: input}}
	if reply, _ := m.take(req); refused(w, r, reply) {
		return
	}
	answers := map[string]decision{}
	for name, q := range wire.Questions {
		answer, err := q.decide()
		if err != nil {
			writeError(w, Reply{Status: http.StatusBadRequest, Text: fmt.Sprintf("question %q: %v", name, err)})
			return
		}
		answers[name] = answer
	}
	writeJSON(w, http.StatusOK, struct {
		Model   string              `json:"model"`
		Answers map[string]decision `json:"answers"`
	}{wire.Model, answers})
}

func (q question) decide() (decision, error) {
	switch q.Type {
	case "noul":
		return decision{Type: q.Type, Probability: new(Probability)}, nil
	case "choice":
		var choices map[string]json.RawMessage
		if json.Unmarshal(q.Criteria, &choices) != nil || len(choices) == 0 {
			return decision{}, errors.New("criteria must be an object with at least one choice")
		}
		names := slices.Sorted(maps.Keys(choices))
		return decision{Type: q.Type, Choice: &names[0], Probabilities: certain(names, 0), Confidence: 1}, nil
	case "score":
		var levels []json.RawMessage
		if json.Unmarshal(q.Criteria, &levels) != nil || len(levels) == 0 {
			return decision{}, errors.New("criteria must be a list with at least one level")
		}
		names := make([]string, len(levels))
		for i := range levels {
			names[i] = strconv.Itoa(i)
		}
		top := len(levels) - 1
		return decision{Type: q.Type, Score: &top, Probabilities: certain(names, top), Confidence: 1}, nil
	default:
		return decision{}, fmt.Errorf("unknown type %q", q.Type)
	}
}

// certain gives all the probability to one of names.
func certain(names []string, picked int) map[string]float64 {
	probabilities := map[string]float64{}
	for _, name := range names {
		probabilities[name] = 0
	}
	probabilities[names[picked]] = 1
	return probabilities
}
