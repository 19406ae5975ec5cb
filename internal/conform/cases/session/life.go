package session

import (
	"net/http"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

var lifeCases = []runner.Case{
	{ID: "session/create", Claim: "A created session can be read back, and raises session.created.", Run: create},
	{ID: "session/create-again", Claim: "Creating a session under an id that exists returns that session unchanged.", Run: createAgain},
	{ID: "session/create-relative-directory", Claim: "A Location is an absolute directory, so a relative one is refused as a bad request.", Run: createRelative},
	{ID: "session/list", Claim: "The list holds created sessions, and filters by title, directory, Project and parent.", Run: list},
	{ID: "session/move", Claim: "A moved session belongs to the new Location and its Project.", Run: move},
}

func create(t *runner.T) {
	t.Events()
	made := runner.Data[scene.Info](t, scene.CreateSession, runner.JSON(scene.Options{
		Title:    "Made é€😀",
		Location: &scene.Place{Directory: t.Dir()},
	}))
	t.Equal("title", made.Title, "Made é€😀")
	t.Equal("directory", made.Location.Directory, t.Dir())

	s := scene.Open(t, made.ID)
	t.Equal("the session read back", s.Info(), made)
	t.Equal("history of a new session", scene.Kinds(s.Messages()), []string{})
	announced := scene.Await[scene.Info](s, "session.created")
	t.Equal("title in the event", announced.Title, made.Title)
	t.Equal("Project in the event", announced.ProjectID, made.ProjectID)
}

func createAgain(t *runner.T) {
	first := scene.Create(t, scene.Options{Title: "first"})
	second := scene.Create(t, scene.Options{ID: first.ID, Title: "second"})
	t.Equal("id", second.ID, first.ID)
	t.Equal("title", second.Info().Title, "first")
}

func createRelative(t *runner.T) {
	if t.Attached() {
		t.Skipf("could add a project below the server's own folder")
	}
	t.Call(http.StatusBadRequest, scene.CreateSession, runner.JSON(scene.Options{Location: &scene.Place{Directory: "not/absolute"}}))
}

func list(t *runner.T) {
	// Other cases share the server, so every list is narrowed to a word that
	// only these titles have.
	word := scene.New(t).ID
	here := scene.Create(t, scene.Options{Title: "here " + word})
	there := scene.Create(t, scene.Options{Title: "there " + word, Location: &scene.Place{Directory: t.NewDir(*scene.Workshop)}})
	child := scene.Create(t, scene.Options{Title: "child " + word, ParentID: there.ID})

	found := func(filters ...runner.Option) []string {
		return scene.Sorted(scene.IDs(runner.Data[[]scene.Info](t, scene.ListSessions, append(filters, runner.Query("search", word))...))...)
	}
	t.Equal("sessions by title", found(), scene.Sorted(here.ID, there.ID, child.ID))
	t.Equal("sessions by directory", found(runner.Query("directory", t.Dir())), []string{here.ID})
	t.Equal("sessions by Project", found(runner.Query("project", there.Info().ProjectID)), scene.Sorted(there.ID, child.ID))
	t.Equal("sessions by parent", found(runner.Query("parentID", there.ID)), []string{child.ID})
	t.Equal("sessions with no parent", found(runner.Query("parentID", "null")), scene.Sorted(here.ID, there.ID))
	t.Equal("sessions by another title", scene.IDs(runner.Data[[]scene.Info](t, scene.ListSessions, runner.Query("search", "child "+word))), []string{child.ID})
	t.Shows(scene.ListSessions, "search", "directory", "project", "parentID")
	t.Shows(scene.CreateSession, "location", "parentID")
}

func move(t *runner.T) {
	s := scene.New(t)
	before := s.Info()
	target := t.NewDir(*scene.Workshop)
	s.Move(target, "")
	t.Equal("directory in the event", scene.Await[scene.Info](s, "session.moved").Location.Directory, target)
	s.Settle(scene.Succeeded)

	after := s.Info()
	t.Equal("directory", after.Location.Directory, target)
	t.True(after.ProjectID != before.ProjectID, "the session kept the Project of its old Location")
	t.Equal("directory in the history", s.Last("location-switched").Location.Directory, target)
}
