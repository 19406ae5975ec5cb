package event

import (
	_ "embed"
	"fmt"
	"net/http"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

//go:embed flood.js
var floodPlugin string

var flooded = &runner.Profile{Name: "flood", Files: runner.Files{".config/opencode/plugins/flood.js": floodPlugin}}

var overflowCases = []runner.Case{
	{
		ID:      "event/stream/overflow",
		Claim:   "A consumer that falls behind overflows: its stream fails after an unbroken run of events, and a new connection works.",
		Profile: flooded,
		Server:  runner.OwnServer,
		Run:     overflow,
	},
	{
		ID:      "event/stream/overflow-spares-others",
		Claim:   "A consumer that stops reading overflows alone: one that keeps up loses nothing.",
		Profile: flooded,
		Server:  runner.OwnServer,
		Slow:    true,
		Run:     overflowSparesOthers,
	},
}

const dropEvent = "rpc.flood.drop"

type burst struct {
	From    int `json:"from"`
	Count   int `json:"count"`
	Padding int `json:"padding"`
}

type drop struct {
	N int `json:"n"`
}

func raise(t *runner.T, b burst) {
	t.Call(http.StatusOK, "POST /api/rpc/{rpcID}/{method}", runner.Path("flood", "raise"), runner.JSON(struct {
		Input burst `json:"input"`
	}{b}))
}

// unbroken checks that a stream's drops count up from zero, and returns how
// many there were.
func unbroken(t *runner.T, stream *runner.Stream) int {
	drops := stream.Seen(runner.OfType(dropEvent))
	for i, e := range drops {
		if runner.EventData[drop](t, e).N != i {
			t.Fatalf("an event was lost, repeated or reordered while the stream was still open")
		}
	}
	return len(drops)
}

func overflow(t *runner.T) {
	// The server keeps 4096 events per subscriber, and a burst gives no
	// subscriber time to take any.
	const count = 6000
	raise(t, burst{})
	stream := subscribe(t)
	raise(t, burst{Count: count})
	stream.AwaitEnd()
	stream.Cite()
	delivered := unbroken(t, stream)
	t.True(delivered > 0, "the stream ended before its first event")
	t.True(delivered < count, "the stream ended although it had delivered every event")
	if failure := t.Spec().Find(scene.LiveStream).Events().FailureEvent; failure != "" {
		announced := slices.ContainsFunc(stream.Seen(), func(e runner.Event) bool { return e.Frame.Event == failure })
		t.About(scene.LiveStream).True(announced, "the stream ended without the failure event that the document names")
	}

	again := subscribe(t)
	raise(t, burst{Count: 1})
	again.Await(dropEvent)
	t.Equal("events on a new connection", unbroken(t, again), 1)
}

func overflowSparesOthers(t *runner.T) {
	raise(t, burst{})
	stalled := t.Stream(scene.LiveStream, runner.Paused())
	reading := subscribe(t)
	count := 0
	keepUp := func(batches int, b burst) {
		for range batches {
			b.From = count
			raise(t, b)
			count += b.Count
			reading.Await(dropEvent, runner.Containing(fmt.Sprintf(`"n":%d,`, count-1)))
		}
	}
	keepUp(3, burst{Count: 100, Padding: 48 << 10}) // more than the socket's buffers take
	keepUp(10, burst{Count: 500})                   // more than the server's queue takes
	t.Equal("events that the reading consumer got", unbroken(t, reading), count)
	t.True(!reading.Ended(), "the reading consumer's stream ended too")

	stalled.Resume()
	stalled.AwaitEnd()
	t.True(unbroken(t, stalled) < count, "the stalled consumer got every event")
}
