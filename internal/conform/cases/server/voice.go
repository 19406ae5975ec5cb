package server

import (
	"net/http"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/fixture"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

const voiceSession = "POST /api/experimental/voice/session"

var voiceCases = []runner.Case{{
	ID:    "server/voice/models",
	Claim: "Voice models are listed with their transports, and none is available without a key.",
	Needs: []string{"GET /api/experimental/voice/models"},
	Run:   voiceModels,
}, {
	ID:    "server/voice/refusals",
	Claim: "A voice session is refused with 400 for an unknown model, and with 503 for want of a key.",
	Run:   voiceRefusals,
}, {
	ID:    "server/voice/session",
	Claim: "With a vendor's key, the server brokers a voice session.",
	Needs: []string{voiceSession},
	Run: func(t *runner.T) {
		t.Skipf("cannot succeed offline: the vendors' HTTPS addresses are compiled into the server, so no stand-in can answer")
	},
}}

type voiceModel struct {
	Model      string
	Transports []string
	Available  bool
}

func voiceModels(t *runner.T) {
	var models []voiceModel
	t.Eventually("the voice models are listed", func() bool {
		res := t.Try("GET /api/experimental/voice/models")
		if res.Status != http.StatusOK {
			return false
		}
		var body struct{ Data struct{ Models []voiceModel } }
		res.Decode(&body)
		models = body.Data.Models
		return true
	})
	fixture.Find(t, "a model with the WebSocket transport", models, func(m voiceModel) bool {
		return slices.Contains(m.Transports, "websocket")
	})
	for _, model := range models {
		t.True(!model.Available, "%s is available without a key", model.Model)
	}
}

func voiceRefusals(t *runner.T) {
	type transport struct {
		Type string `json:"type"`
	}
	type request struct {
		Model     string    `json:"model"`
		Transport transport `json:"transport"`
	}
	websocket := transport{"websocket"}
	unknown := t.Call(http.StatusBadRequest, voiceSession, runner.JSON(request{"unknown", websocket}))
	t.Equal("error for an unknown model", unknown.Tag(), "InvalidRequestError")
	keyless := t.Call(http.StatusServiceUnavailable, voiceSession, runner.JSON(request{"gpt-realtime", websocket}))
	t.Equal("error without a key", keyless.Tag(), "ServiceUnavailableError")
	t.Shows(voiceSession, "model")
}
