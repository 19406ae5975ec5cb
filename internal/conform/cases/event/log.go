package event

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

const (
	sessionLog = "GET /api/experimental/session/{sessionID}/log"
	synced     = "log.synced"
)

var logCases = []runner.Case{
	{ID: "event/log/marker-alone", Claim: "Persistence is off by default, and without it the session log is one log.synced marker with the last sequence.", Run: markerAlone},
	{ID: "event/log/follow-marker-alone", Claim: "Without persistence, following the session log delivers the marker alone.", Run: followMarkerAlone},
	{ID: "event/log/bad-cursor", Claim: "The cursor of the session log is a whole number from zero up.", Run: badCursor},
	{ID: "event/log/replay", Claim: "With persistence, the session log replays the durable events after an exclusive sequence, then one marker.", Run: replay},
	{ID: "event/log/follow", Claim: "With persistence, following the session log continues into live events after one marker.", Run: follow},
}

type marker struct {
	AggregateID string `json:"aggregateID"`
	Seq         int64  `json:"seq"`
}

func markerOf(t *runner.T, e runner.Event) marker {
	var m marker
	if err := json.Unmarshal(e.Raw, &m); err != nil {
		t.Fatalf("%s: %v", e.Type, err)
	}
	return m
}

func after(seq int64) runner.Option { return runner.Query("after", strconv.FormatInt(seq, 10)) }

// renamed raises one durable event and returns its sequence number.
func renamed(t *runner.T, s *scene.Session, title string) int64 {
	s.Update(scene.Update{Title: title})
	e := s.Await("session.renamed")
	if e.Durable == nil {
		t.Fatalf("session.renamed is not durable")
	}
	return e.Durable.Seq
}

// readLog reads a session's log to its end.
func readLog(t *runner.T, s *scene.Session, opts ...runner.Option) []runner.Event {
	stream := t.Stream(sessionLog, append(opts, s.Path())...)
	stream.Await(synced)
	t.True(stream.AwaitEnd(), "the session log was cut off after its marker")
	return stream.Seen()
}

func markerAlone(t *runner.T) {
	s := scene.New(t)
	last := renamed(t, s, "renamed")
	for _, cursor := range [][]runner.Option{nil, {after(0)}, {after(last + 100)}} {
		log := readLog(t, s, cursor...)
		t.Equal("the session log", runner.Types(log), []string{synced})
		t.Equal("the marker", markerOf(t, log[len(log)-1]), marker{AggregateID: s.ID, Seq: last})
	}
}

func followMarkerAlone(t *runner.T) {
	s := scene.New(t)
	stream := t.Stream(sessionLog, s.Path(), runner.Query("follow", "true"))
	stream.Await(synced)

	// Once the live stream and a fresh read have both shown the event, a
	// follower would have it too.
	last := renamed(t, s, "renamed")
	log := readLog(t, s)
	t.Equal("sequence in a later marker", markerOf(t, log[len(log)-1]).Seq, last)
	t.Equal("the followed log", runner.Types(stream.Seen()), []string{synced})
	t.True(!stream.Ended(), "the followed log ended")
	t.Shows(sessionLog, "follow")
}

func badCursor(t *runner.T) {
	s := scene.New(t)
	for _, cursor := range []string{"-1", "1.5", "abc"} {
		res := t.NoStream(http.StatusBadRequest, sessionLog, s.Path(), runner.Query("after", cursor), runner.Invalid())
		t.Equal("error for after="+cursor, res.Tag(), "InvalidRequestError")
	}
}

// persistent returns a session with two renames, and their sequence numbers.
// It skips the case on a server that does not keep events.
func persistent(t *runner.T) (s *scene.Session, first, second int64) {
	s = scene.New(t)
	first, second = renamed(t, s, "first"), renamed(t, s, "second")
	if len(readLog(t, s)) == 1 {
		t.Skipf("the server does not persist events, and a release has no flag, variable or setting that switches it on")
	}
	return s, first, second
}

func replay(t *runner.T) {
	s, first, second := persistent(t)
	id := func(e runner.Event) string { return e.ID }
	live := slices.DeleteFunc(s.Seen(), func(e runner.Event) bool { return e.Durable == nil })

	whole := readLog(t, s)
	if t.Equal("the whole log", runner.Types(whole), append(runner.Types(live), synced)) {
		t.Equal("ids of the replayed events", scene.Each(whole[:len(live)], id), scene.Each(live, id))
		t.Equal("the marker", markerOf(t, whole[len(live)]), marker{AggregateID: s.ID, Seq: second})
	}
	rest := readLog(t, s, after(first))
	if t.Equal("the log after the first rename", runner.Types(rest), []string{"session.renamed", synced}) {
		t.Equal("title in the replayed event", runner.EventData[scene.Info](t, rest[0]).Title, "second")
	}
	t.Equal("the log after the marker's sequence", runner.Types(readLog(t, s, after(second))), []string{synced})
	t.Shows(sessionLog, "after")
}

func follow(t *runner.T) {
	s, first, _ := persistent(t)
	stream := t.Stream(sessionLog, s.Path(), after(first), runner.Query("follow", "true"))
	stream.Await(synced)
	renamed(t, s, "third")
	stream.Await("session.renamed", runner.Containing("third"))
	t.Equal("the followed log", runner.Types(stream.Seen()), []string{"session.renamed", synced, "session.renamed"})
}
