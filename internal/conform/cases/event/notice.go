package event

import (
	"fmt"
	"net/http"
	"sync"

	"github.com/ocsnap/ocsnap/internal/conform/fixture"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

// A notice is an event that nothing else implies, so that only a case which awaits it can miss it.
var noticeCases = []runner.Case{{
	ID:     "event/notice/catalogs",
	Claim:  "Each list of a Location that opens is announced, and so is a catalog that the server has fetched.",
	Server: runner.NoServer,
	Run:    catalogNotices,
}, {
	ID:    "event/notice/continuation",
	Claim: "An answer that hits the output limit is continued by a synthetic message, which is announced as the model gets it.",
	Run:   continuation,
}}

// locationLists are the lists that a client caches until their event says that they changed.
var locationLists = []string{"agent", "command", "integration", "model", "plugin", "provider", "reference", "skill", "websearch"}

// catalogNotices serves an empty catalog, since its format differs by release and is no part of the API.
func catalogNotices(t *runner.T) {
	asked, released := make(chan struct{}), make(chan struct{})
	ask, release := sync.OnceFunc(func() { close(asked) }), sync.OnceFunc(func() { close(released) })
	t.Cleanup(release)
	catalog := fixture.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		ask()
		<-released
		fmt.Fprint(w, "{}")
	}))
	t = t.Launch(&runner.Profile{Env: map[string]string{"OPENCODE_MODELS_URL": catalog, "OPENCODE_DISABLE_MODELS_FETCH": ""}})
	events, dir := t.Events(), t.Server().Dir
	release()
	scene.Activated(t, runner.In(dir))
	for _, list := range locationLists {
		events.Await(list+".updated", runner.InDir(dir))
	}
	ctx, cancel := t.Bounded()
	defer cancel()
	select {
	case <-asked:
		events.Await("models-dev.refreshed")
	case <-ctx.Done():
		t.Skipf("the server fetches no catalog while %s names one", runner.CatalogVariable)
	}
}

func continuation(t *runner.T) {
	s := scene.New(t)
	s.Turn("go on at length", mockmodel.Reply{Text: "cut", Finish: "length"})
	told := scene.Await[struct{ Text string }](s, "session.synthetic").Text
	t.True(told != "", "session.synthetic has no text")
	t.Equal("history", scene.Outline(s.Messages()), []string{"user go on at length", "assistant cut", "synthetic " + told, "assistant ok", "idle"})
	t.Contains("what the model was told", s.LastRequest().Last("user"), told)
}
