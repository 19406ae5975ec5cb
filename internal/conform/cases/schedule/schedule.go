// Package schedule holds the cases about prompts that the server sends to a
// session later.
package schedule

import (
	_ "embed"
	"net/http"
	"time"

	"github.com/ocsnap/ocsnap/internal/conform/casefile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

const (
	createSchedule = "POST /api/experimental/schedule"
	getSchedule    = "GET /api/experimental/schedule/{scheduleID}"
)

//go:embed schedule.yaml
var file string

var written = casefile.Builtin(file)

// Cases returns the family.
func Cases() []runner.Case {
	cases := []runner.Case{
		{ID: "schedule/life", Claim: "A schedule is listed for its session from its creation to its removal.", Location: scene.Experiments, Run: life},
		{ID: "schedule/pause", Claim: "A schedule can be paused and resumed.", Location: scene.Experiments, Run: pause},
		{ID: "schedule/fires", Claim: "A schedule that falls due starts a turn with its prompt, once.", Location: scene.Experiments, Slow: true, Run: fires},
		{ID: "schedule/switched-off", Claim: "Schedules are refused unless the session's configuration switches them on.", Run: switchedOff},
	}
	cases = append(cases, scene.Placed(scene.Experiments, written())...)
	for i := range cases {
		cases[i].Needs = []string{createSchedule}
	}
	return cases
}

type request struct {
	SessionID string `json:"sessionID"`
	When      delay  `json:"when"`
	Prompt    string `json:"prompt"`
}

type delay struct {
	In string `json:"in"`
}

type schedule struct {
	ID        string `json:"id"`
	Status    string `json:"status"`
	RunCount  int    `json:"runCount"`
	NextDueAt int64  `json:"nextDueAt"`
	Action    struct {
		Prompt string `json:"prompt"`
	} `json:"action"`
	Time struct {
		Created int64 `json:"created"`
	} `json:"time"`
}

func wake(s *scene.Session, in string) runner.Option {
	return runner.JSON(request{SessionID: s.ID, When: delay{in}, Prompt: "wake up"})
}

func life(t *runner.T) {
	s := scene.New(t)
	listed := func() []schedule {
		return runner.Data[[]schedule](t, "GET /api/experimental/schedule", runner.Query("sessionID", s.ID))
	}
	made := runner.Data[schedule](t, createSchedule, wake(s, "1 hour"))
	t.Equal("status", made.Status, "active")
	t.Equal("prompt", made.Action.Prompt, "wake up")
	t.Equal("delay", (time.Duration(made.NextDueAt-made.Time.Created) * time.Millisecond).Round(time.Minute), time.Hour)
	t.Equal("the schedule read back", runner.Data[schedule](t, getSchedule, runner.Path(made.ID)), made)
	t.Equal("schedules of the session", listed(), []schedule{made})

	t.Call(http.StatusNoContent, "DELETE /api/experimental/schedule/{scheduleID}", runner.Path(made.ID))
	t.Call(http.StatusNotFound, getSchedule, runner.Path(made.ID))
	t.Equal("schedules after the removal", listed(), []schedule{})
}

func pause(t *runner.T) {
	id := runner.Path(runner.Data[schedule](t, createSchedule, wake(scene.New(t), "1 hour")).ID)
	t.Equal("status on pausing", runner.Data[schedule](t, "POST /api/experimental/schedule/{scheduleID}/pause", id).Status, "paused")
	t.Equal("status while paused", runner.Data[schedule](t, getSchedule, id).Status, "paused")
	t.Equal("status on resuming", runner.Data[schedule](t, "POST /api/experimental/schedule/{scheduleID}/resume", id).Status, "active")
	t.Equal("status once resumed", runner.Data[schedule](t, getSchedule, id).Status, "active")
}

func fires(t *runner.T) {
	s := scene.New(t)
	id := runner.Path(runner.Data[schedule](t, createSchedule, wake(s, "1 second")).ID)
	s.Settle(scene.Succeeded)
	t.Equal("history", scene.Outline(s.Messages()), []string{"user wake up", "assistant ok", "idle"})
	t.Eventually("the schedule to be done", func() bool { return runner.Data[schedule](t, getSchedule, id).Status == "done" })
	t.Equal("runs", runner.Data[schedule](t, getSchedule, id).RunCount, 1)
}

func switchedOff(t *runner.T) {
	t.Call(http.StatusForbidden, createSchedule, wake(scene.New(t), "1 hour"))
}
