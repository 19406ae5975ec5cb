package v1

import (
	"fmt"
	"net/http"
	"sync/atomic"

	"github.com/ocsnap/ocsnap/internal/conform/fixture"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

const updateOp = "PATCH /session/{sessionID}"

var sessionCases = []runner.Case{{
	ID:    "v1/session/lifecycle",
	Claim: "A session can be created, found, renamed and deleted, and each change raises its event.",
	Run:   lifecycle,
}, {
	ID:    "v1/session/children",
	Claim: "A child session is listed under its parent, and is deleted with it.",
	Run:   children,
}, {
	ID:    "v1/session/subagent",
	Claim: "The task tool runs a subagent in a child session, and hands its answer back.",
	Run:   subagent,
}, {
	ID:    "v1/session/archive",
	Claim: "An archived session leaves the list of all sessions, unless archived ones are asked for.",
	Run:   archive,
}, {
	ID:       "v1/session/share",
	Claim:    "Sharing registers a session with the share service and records its URL; unsharing undoes both.",
	Location: &runner.Location{},
	Run:      share,
}}

func rename(c chat, title string) {
	c.t.Call(http.StatusOK, updateOp, c.path(), runner.JSON(newSession{Title: title}))
}

func lifecycle(t *runner.T) {
	c := open(t)
	c.await("session.created")
	t.Equal("directory", c.get().Directory, t.Dir())

	title := "Renamed " + c.id
	rename(c, title)
	t.Events().Await("session.updated", runner.Containing(title))
	t.Equal("sessions found by title", runner.Body[[]identified](t, "GET /session", runner.Query("search", title)), []identified{{c.id}})

	confirm(t, "DELETE /session/{sessionID}", c.path())
	c.await("session.deleted")
	t.Call(http.StatusNotFound, "GET /session/{sessionID}", c.path())
}

func (c chat) children() []identified {
	return runner.Body[[]identified](c.t, "GET /session/{sessionID}/children", c.path())
}

func children(t *runner.T) {
	parent := open(t)
	child := runner.Body[session](t, "POST /session", runner.JSON(newSession{ParentID: parent.id}))
	t.Equal("children", parent.children(), []identified{{child.ID}})
	confirm(t, "DELETE /session/{sessionID}", parent.path())
	t.Call(http.StatusNotFound, "GET /session/{sessionID}", runner.Path(child.ID))
}

func subagent(t *runner.T) {
	type task struct {
		Description string `json:"description"`
		Prompt      string `json:"prompt"`
		Agent       string `json:"subagent_type"`
	}
	c := open(t)
	errand := "An errand for " + c.id
	t.Model().Queue(mockmodel.Match{Prompt: errand}, mockmodel.Say("The errand is done."))
	result := c.use(mockmodel.Call("task", task{"Errand", errand, "general"}))
	t.Contains("result of the task", result.Output, "The errand is done.")
	child := fixture.Find(t, "a child session", c.children(), func(identified) bool { return true })
	t.Equal("the child's history", chat{t, child.ID}.transcript(), []string{"user: " + errand, "assistant: The errand is done."})
}

func archive(t *runner.T) {
	var update struct {
		Time struct {
			Archived int `json:"archived"`
		} `json:"time"`
	}
	update.Time.Archived = 1
	c := open(t)
	title := "Archived " + c.id
	rename(c, title)
	listed := func(opts ...runner.Option) bool {
		opts = append(opts, runner.Query("search", title))
		return lists(runner.Body[[]identified](t, "GET /experimental/session", opts...), c.id)
	}

	t.True(listed(), "the session is not listed")
	t.Equal("time of archiving", runner.Body[session](t, updateOp, c.path(), runner.JSON(update)).Time.Archived, 1.0)
	t.True(!listed(), "the archived session is still listed")
	t.True(listed(runner.Query("archived", "true")), "the session is not among the archived ones")
}

// share stands a share service of its own in for the hosted one, as a company would.
func share(t *runner.T) {
	const page = "https://example.com/shared"
	var removed atomic.Bool
	service := http.NewServeMux()
	service.HandleFunc("POST /api/share", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"id": "shared", "secret": "secret", "url": %q}`, page)
	})
	service.HandleFunc("POST /api/share/shared/sync", func(http.ResponseWriter, *http.Request) {})
	service.HandleFunc("DELETE /api/share/shared", func(http.ResponseWriter, *http.Request) { removed.Store(true) })
	var asked atomic.Int64
	url := fixture.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Add(1)
		service.ServeHTTP(w, r)
	}))
	// The server logs nothing of a share that fails, so only this tells whose fault it is.
	t.Cleanup(func() { t.Logf("requests that the share service got: %d", asked.Load()) })
	t.WriteFile("opencode.json", fmt.Sprintf(`{"share": "manual", "enterprise": {"url": %q}}`, url))
	if runner.Body[struct{ Enterprise struct{ URL string } }](t, "GET /config").Enterprise.URL != url {
		t.Fatalf("the configured share service is ignored")
	}

	c := open(t)
	t.Equal("URL", runner.Body[session](t, "POST /session/{sessionID}/share", c.path()).Share.URL, page)
	t.Call(http.StatusOK, "DELETE /session/{sessionID}/share", c.path())
	t.True(removed.Load(), "the share service was not told to remove the session")
	t.About("DELETE /session/{sessionID}/share").Equal("URL after unsharing", c.get().Share.URL, "")
}
