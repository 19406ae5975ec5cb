package persistentpty

import (
	"encoding/json"
	"slices"
	"syscall"
	"time"

	"github.com/ocsnap/ocsnap/internal/conform/child"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/sandbox/launcher"
)

const handoffLife = 120 * time.Second

type handoff struct {
	Directory  string `json:"directory"`
	InstanceID string `json:"instanceID"`
	Ticket     string `json:"ticket"`
	ExpiresAt  int64  `json:"expiresAt"`
}

func requestHandoff(t *runner.T) *handoff {
	h := runner.Body[struct {
		Handoff *handoff `json:"handoff"`
	}](t, "POST /api/experimental/persistent-pty/handoff").Handoff
	if h != nil {
		t.Secret(h.Ticket)
	}
	return h
}

// handover is a terminal whose server has issued a handoff and stopped.
type handover struct {
	term    info
	home    string
	handoff handoff
}

func handOver(t *runner.T) handover {
	old := t.Launch(nil)
	term := saying(old, "before")
	h := requestHandoff(old)
	if h == nil {
		t.Fatalf("a server with a terminal has no handoff")
	}
	t.True(time.Until(time.UnixMilli(h.ExpiresAt)).Round(time.Minute) == handoffLife, "the handoff does not expire in two minutes")
	again := requestHandoff(old)
	t.True(again != nil && *again == *h, "asking again gives another handoff")
	_, err := old.Server().Stop()
	t.Must(err)
	t.TrueOfProcess(child.Alive(t, term.PID), "the terminal ended with its server in spite of a handoff")
	return handover{term: term, home: old.Home(), handoff: *h}
}

// claiming makes a server the replacement.
func (h handover) claiming(t *runner.T) func(*launcher.Options) {
	record, err := json.Marshal(h.handoff)
	t.Must(err)
	return func(o *launcher.Options) {
		o.Home, o.Env = h.home, map[string]string{"OPENCODE_PTY_HANDOFF": string(record)}
	}
}

func (h handover) listedBy(server *runner.T) bool {
	return slices.Contains(list(server, h.term.SessionID), h.term.ID)
}
func handoffRestart(t *runner.T) {
	h := handOver(t)
	next := t.Launch(nil, h.claiming(t))
	if !h.listedBy(next) {
		t.Fatalf("the new server is ready and does not list the terminal")
	}
	t.Equal("the process", get(next, h.term).PID, h.term.PID)
	current := runner.Data[*reading](next, readOp, runner.Path(h.term.SessionID))
	t.True(current == nil, "the current terminal survived the restart")
	a := attach(next, h.term)
	a.SendText("after\n")
	a.expect("before\r\nafter\r\n")

	onward := requestHandoff(next)
	t.True(onward != nil && onward.InstanceID == h.handoff.InstanceID, "instanceID does not name the same daemon after the restart")
	t.True(onward != nil && onward.Ticket != h.handoff.Ticket, "the next handoff has the same ticket")
}

func handoffSingleUse(t *runner.T) {
	h := handOver(t)
	first := t.Launch(nil, h.claiming(t))
	if !h.listedBy(first) {
		t.Fatalf("the first claimant does not list the terminal")
	}
	t.True(!h.listedBy(t.Launch(nil, h.claiming(t))), "a handoff was claimed twice")
}

func handoffWrongTicket(t *runner.T) {
	h := handOver(t)
	h.handoff.Ticket = "00000000-0000-4000-8000-000000000000"
	claimant := t.Launch(nil, h.claiming(t))
	t.True(!h.listedBy(claimant), "a wrong ticket claimed the terminal")
	child.AwaitGone(t, "the terminal of a discarded handoff", h.term.PID)
	saying(claimant, "afresh")
}

func handoffNone(t *runner.T) {
	server := t.Launch(nil)
	term := saying(server, "before")
	child.Of(t, server.Server().Process).Stop(syscall.SIGKILL)
	child.AwaitGone(t, "the terminal's process", term.PID)
}

func handoffExpiry(t *runner.T) {
	const margin = 15 * time.Second
	h := handOver(t)
	t.Sleep(min(time.Until(time.UnixMilli(h.handoff.ExpiresAt)), handoffLife) - margin)
	t.TrueOfProcess(child.Alive(t, h.term.PID), "the terminal ended before the handoff expired")
	t.Sleep(margin)
	child.AwaitGone(t, "the terminal of an expired handoff", h.term.PID)
	t.True(!h.listedBy(t.Launch(nil, h.claiming(t))), "an expired handoff was claimed")
}
