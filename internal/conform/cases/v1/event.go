package v1

import (
	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

const globalStream = "GET /global/event"

var eventCases = []runner.Case{{
	ID:    "v1/event/global",
	Claim: "The global stream opens with server.connected, and names the directory of each event.",
	Run:   globalEvents,
}, {
	ID:    "v1/event/instance",
	Claim: "An Instance's stream carries the events of its directory and no others.",
	Run:   instanceEvents,
}, {
	ID:    "v1/event/last-event-id",
	Claim: "The global stream cannot be resumed: its frames have no id, and Last-Event-ID replays nothing.",
	Run:   lastEventID,
}, {
	ID:    "v1/event/heartbeat",
	Claim: "An idle stream is kept alive by server.heartbeat events.",
	Slow:  true,
	Run:   func(t *runner.T) { t.Stream(globalStream).Await("server.heartbeat") },
}, {
	// Not Slow: on a busy machine other cases meet this heartbeat by chance, and its tolerance must not come and go.
	ID:    "v1/event/instance-heartbeat",
	Claim: "An Instance's stream is kept alive by server.heartbeat events too.",
	Run:   func(t *runner.T) { t.Stream("GET /event").Await("server.heartbeat") },
}, {
	ID:    "v1/event/history",
	Claim: "The sync history gives a session's events after a sequence number, which is how a client catches up.",
	Run:   syncHistory,
}}

func globalEvents(t *runner.T) {
	stream := t.Stream(globalStream)
	t.Equal("first event", stream.Next().Type, "server.connected")
	awaitSubscription(t, stream)
	created := stream.Await("session.created", runner.InSession(open(t).id))
	t.Equal("directory", created.Directory, t.Dir())
}

func instanceEvents(t *runner.T) {
	stream := t.Stream("GET /event")
	t.Equal("first event", stream.Next().Type, "server.connected")
	foreign := runner.Body[session](t, "POST /session", runner.In(t.Server().Dir), runner.JSON(newSession{}))
	stream.Await("session.created", runner.InSession(open(t).id))
	t.True(len(stream.Seen(runner.InSession(foreign.ID))) == 0, "an event of another directory came")
}

func lastEventID(t *runner.T) {
	first := t.Stream(globalStream)
	awaitSubscription(t, first)
	last := first.Await("session.created", runner.InSession(open(t).id))
	first.Close()
	t.True(!last.Frame.HasID, "a frame has an id line, which invites a client to resume")

	missed := open(t)
	missed.await("session.created")
	second := t.Stream(globalStream, runner.Header("Last-Event-ID", last.ID))
	awaitSubscription(t, second) // A replay would come before any live event.
	t.True(len(second.Seen(runner.InSession(missed.id))) == 0, "a missed event is replayed")
}

func syncHistory(t *runner.T) {
	type record struct {
		AggregateID string `json:"aggregate_id"`
		Seq         int
		Type        string
	}
	c := open(t)
	rename(c, "Renamed")
	var got []record
	for _, r := range runner.Body[[]record](t, "POST /sync/history", runner.JSON(map[string]int{c.id: 0})) {
		if r.AggregateID == c.id {
			got = append(got, r)
		}
	}
	t.Equal("events after the first", got, []record{{c.id, 1, "session.updated.1"}})
}
