package artifact

import (
	"net/http"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

func fields(t *runner.T) {
	first, second := scene.New(t), scene.New(t)
	check := func(what, id string, want draft) {
		got := runner.Data[struct {
			Info  draft
			Files files
		}](t, getArtifact, here(t), runner.Path(id))
		got.Info.Files, want.Provider = got.Files, "local"
		t.Equal(what, got.Info, want)
	}
	pages := files{"index.html": "index", "about.html": "about"}
	sent := draft{Title: "About", Files: pages, SessionID: first.ID, Entry: "about.html", Provider: "local"}
	id := runner.Data[artifact](t, createArtifact, here(t), runner.JSON(sent)).ID
	check("the published artifact", id, sent)
	check("one with no entry or session", publish(t, "").ID, draft{Title: "Site", Files: site, Entry: "index.html"})
	sent.Provider = "absent"
	t.True(t.Try(createArtifact, here(t), runner.JSON(sent)).Status != http.StatusOK, "an artifact is published through a provider that does not exist")
	t.Shows(createArtifact, "title", "files", "entry", "provider", "sessionID")

	listed := func(name, value string) bool {
		all := runner.Data[[]artifact](t, listArtifacts, here(t), runner.Query(name, value))
		return slices.ContainsFunc(all, func(a artifact) bool { return a.ID == id })
	}
	t.Equal("listed for its session, and for another", []bool{listed("sessionID", first.ID), listed("sessionID", second.ID)}, []bool{true, false})
	t.Equal("listed for its provider, and for another", []bool{listed("provider", "local"), listed("provider", "absent")}, []bool{true, false})
	t.Shows(listArtifacts, "sessionID", "provider")

	for _, revised := range []draft{
		{Title: "Index", Files: pages, SessionID: second.ID, Entry: "index.html"},
		{Title: "News", Files: files{"index.html": "index", "news.html": "news"}, SessionID: first.ID, Entry: "news.html"},
	} {
		t.Call(http.StatusOK, updateArtifact, here(t), runner.Path(id), runner.JSON(revised))
		check("the replaced artifact", id, revised)
	}
	t.Shows(updateArtifact, "title", "files", "entry", "sessionID")
}

// ofLocation goes by the refusal of a Location in which artifacts are switched off.
func ofLocation(t *runner.T) {
	id, body := runner.Path(publish(t, "").ID), runner.JSON(draft{Title: "Site", Files: site})
	for _, call := range []struct {
		op   string
		with runner.Option
	}{
		{listProviders, runner.All()}, {listArtifacts, runner.All()}, {createArtifact, body}, {getArtifact, id},
		{updateArtifact, runner.All(id, body)}, {viewArtifact, runner.All(id, runner.Path("data/table.bin"))}, {removeArtifact, id},
	} {
		t.Call(http.StatusForbidden, call.op, call.with, scene.Elsewhere(t))
		t.True(t.Try(call.op, call.with).Status < http.StatusBadRequest, "%s is refused where artifacts are switched on", call.op)
		t.Shows(call.op, "location")
	}
}
