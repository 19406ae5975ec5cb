package event

import (
	"net/http"
	"slices"
	"time"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

const greeting = "server.connected"

var streamCases = []runner.Case{
	{ID: "event/stream/greeting", Claim: "Every connection to the live stream opens with server.connected.", ReadOnly: true, Run: greets},
	{ID: "event/stream/delivers", Claim: "Every subscriber gets the same events, once each and in order.", Run: delivers},
	{ID: "event/stream/every-location", Claim: "The live stream belongs to the server process: it carries the events of every Location.", Run: everyLocation},
	{ID: "event/stream/no-replay", Claim: "The live stream has no cursor, replay or resume: events during a disconnection are missed.", Run: noReplay},
	{ID: "event/stream/no-filter", Claim: "A live stream that asks for no types carries events of every type.", Run: noFilter},
	{ID: "event/stream/types", Claim: "Where the document declares the types parameter, it selects events by exact name.", Run: filterByTypes},
	{ID: "event/stream/keep-alive", Claim: "A live stream is kept open with comments.", Slow: true, ReadOnly: true, Run: keepAlive},
}

// subscribe opens a connection of the case's own and reads its greeting, after
// which no event can be missed.
func subscribe(t *runner.T, opts ...runner.Option) *runner.Stream {
	stream := t.Stream(scene.LiveStream, opts...)
	if first := stream.Next(); first.Type != greeting {
		t.Fatalf("the live stream opened with %s, want %s", first.Type, greeting)
	}
	return stream
}

func greets(t *runner.T) {
	for range 2 {
		stream := subscribe(t)
		t.True(stream.Seen()[0].Durable == nil, "%s is durable", greeting)
		stream.Close()
	}
}

func delivers(t *runner.T) {
	streams := []*runner.Stream{subscribe(t), subscribe(t)}
	s := scene.New(t)
	s.Update(scene.Update{Title: "renamed"})
	s.Remove()

	var ids [][]string
	for _, stream := range streams {
		stream.Await("session.deleted", runner.InSession(s.ID))
		stream.Cite()
		events := stream.Seen(runner.InSession(s.ID))
		t.Equal("events of the session", runner.Types(events), []string{"session.created", "session.renamed", "session.deleted"})
		t.Equal("greetings on one connection", len(stream.Seen(runner.OfType(greeting))), 1)
		ids = append(ids, scene.Each(events, func(e runner.Event) string { return e.ID }))
	}
	t.True(slices.Equal(ids[0], ids[1]), "two subscribers got the same events under different ids")
}

func everyLocation(t *runner.T) {
	stream := subscribe(t, scene.ByHeader(t.Dir()))
	for _, dir := range []string{t.Dir(), t.NewDir(*scene.Workshop)} {
		s := scene.Create(t, scene.Options{Location: &scene.Place{Directory: dir}})
		t.Equal("Location of session.created", stream.Await("session.created", runner.InSession(s.ID)).Directory, dir)
	}
}

func noReplay(t *runner.T) {
	first := subscribe(t)
	s := scene.New(t)
	last := first.Await("session.created", runner.InSession(s.ID))
	t.True(!last.Frame.HasID, "a frame has an id line, which invites a client to resume")
	first.Close()

	s.Update(scene.Update{Title: "missed"})
	s.Await("session.renamed")
	second := subscribe(t, runner.Header("Last-Event-ID", last.ID))
	s.Remove()
	second.Await("session.deleted", runner.InSession(s.ID))
	second.Cite()
	t.Equal("events after reconnecting", runner.Types(second.Seen(runner.InSession(s.ID))), []string{"session.deleted"})
}

// lifeOn lives a session through three events and returns the types of those
// that a stream delivered. The stream must deliver session.deleted.
func lifeOn(t *runner.T, stream *runner.Stream) []string {
	s := scene.New(t)
	s.Update(scene.Update{Title: "renamed"})
	s.Remove()
	stream.Await("session.deleted", runner.InSession(s.ID))
	stream.Cite()
	return runner.Types(stream.Seen(runner.InSession(s.ID)))
}

func noFilter(t *runner.T) {
	t.Equal("events on a stream without types", lifeOn(t, subscribe(t)), []string{"session.created", "session.renamed", "session.deleted"})
}

func filterByTypes(t *runner.T) {
	if !scene.Takes(t, scene.LiveStream, "types") {
		t.Skipf("the document gives the live stream no types parameter")
	}
	stream := subscribe(t, runner.Query("types", "session.created"), runner.Query("types", "session.deleted"))
	t.Equal("events on the filtered stream", lifeOn(t, stream), []string{"session.created", "session.deleted"})
	for _, notAName := range []string{"session.*", "session.created,session.deleted"} {
		t.NoStream(http.StatusBadRequest, scene.LiveStream, runner.Query("types", notAName), runner.Invalid())
	}
	t.Equal("events with another filter", lifeOn(t, subscribe(t, runner.Query("types", "session.deleted"))), []string{"session.deleted"})
	t.Shows(scene.LiveStream, "types")
}

func keepAlive(t *runner.T) {
	stream := subscribe(t)
	t.Within(time.Minute).Eventually("a second keep-alive comment", func() bool { return len(stream.Comments()) >= 2 })
	t.True(!stream.Ended(), "the stream ended")
}
