package casefile

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"time"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

const listActive = "GET /api/session/active"

// asks has, for the event of each thing that a tool may wait on, the list of those that are pending.
var asks = []struct{ event, list string }{
	{"permission.asked", "GET /api/session/{sessionID}/permission"},
	{"form.created", "GET /api/session/{sessionID}/form"},
}

// quiet waits until none of the case's sessions can go on by itself. Unlike the
// wait operation it ends whatever came before, so a session that stays at work is a hang.
func (p *player) quiet() {
	p.t.About(listActive).Eventually("each session to be idle, or to wait for the model or an answer", func() bool {
		for id := range runner.Data[map[string]json.RawMessage](p.t, listActive) {
			if p.sessions[id] && !p.awaitsModel(id) && !p.awaitsAnswer(id) {
				return false
			}
		}
		return true
	})
}

func (p *player) awaitsModel(session string) bool {
	steps := p.t.Events().Seen(runner.InSession(session), runner.OfType("session.retry.scheduled", "session.step.started", "session.execution.started"))
	if len(steps) > 0 && steps[len(steps)-1].Type == "session.retry.scheduled" {
		return true
	}
	requests := p.t.Model().Requests(mockmodel.Match{Session: session})
	if len(requests) == 0 {
		return false
	}
	hold := requests[len(requests)-1].Reply.Hold
	ctx, cancel := context.WithTimeout(p.t.Context(), time.Millisecond)
	defer cancel()
	return hold != nil && !p.released[hold] && hold.Dropped(ctx) != nil
}

// awaitsAnswer leaves out what the case itself asked, which holds up no turn.
func (p *player) awaitsAnswer(session string) bool {
	type ask struct {
		ID string `json:"id"`
	}
	for _, kind := range asks {
		if len(p.t.Events().Seen(runner.OfType(kind.event), runner.Containing(session))) == 0 {
			continue
		}
		var pending struct {
			Data []ask `json:"data"`
		}
		if res := p.t.Try(kind.list, runner.Path(session)); res.Status == http.StatusOK {
			res.Decode(&pending)
		}
		if slices.ContainsFunc(pending.Data, func(a ask) bool { return !p.made[a.ID] }) {
			return true
		}
	}
	return false
}
