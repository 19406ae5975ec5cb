// Package artifact holds the cases about small static sites that the server
// publishes for a session.
package artifact

import (
	"net/http"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

const (
	listProviders  = "GET /api/experimental/artifacts/providers"
	createArtifact = "POST /api/experimental/artifacts"
	listArtifacts  = "GET /api/experimental/artifacts"
	updateArtifact = "PATCH /api/experimental/artifacts/{artifactID}"
	removeArtifact = "DELETE /api/experimental/artifacts/{artifactID}"
	getArtifact    = "GET /api/experimental/artifacts/{artifactID}"
	viewArtifact   = "GET /api/experimental/artifacts/{artifactID}/view/*"
)

// Cases returns the family.
func Cases() []runner.Case {
	cases := []runner.Case{
		{ID: "artifact/providers", Claim: "The local provider is the default one.", Location: scene.Experiments, Run: providers},
		{ID: "artifact/life", Claim: "A published artifact can be listed, read, replaced at the same address and removed.", Location: scene.Experiments, Run: life},
		{ID: "artifact/fields", Claim: "An artifact has the title, entry, provider and session that it was last given, and is listed by those two.", Location: scene.Experiments, Run: fields},
		{ID: "artifact/location", Claim: "Sent as location[directory], the location decides whose artifacts an operation is about.", Location: scene.Experiments, Run: ofLocation},
		{ID: "artifact/view/bytes", Claim: "Each file of an artifact is served under its path.", Location: scene.Experiments, Run: viewBytes},
		{ID: "artifact/view/page", Claim: "An artifact's page is served in a sandbox, with the media type that the document declares.", Location: scene.Experiments, Run: viewPage},
		{ID: "artifact/view/path-declared", Claim: "The document declares a parameter for the file's path, which the route needs.", Run: pathDeclared},
		{ID: "artifact/location-parameter", Claim: "The location parameter works when it is sent as the document describes it.", Run: locationParameter},
		{ID: "artifact/switched-off", Claim: "Artifacts are refused unless the Location's configuration switches them on.", Run: switchedOff},
	}
	for i := range cases {
		cases[i].Needs = []string{listProviders, createArtifact, viewArtifact}
	}
	return cases
}

type files map[string]string

type draft struct {
	Title     string `json:"title"`
	Files     files  `json:"files"`
	SessionID string `json:"sessionID,omitempty"`
	Entry     string `json:"entry,omitempty"`
	Provider  string `json:"provider,omitempty"`
}

type artifact struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	Entry string `json:"entry"`
	URL   string `json:"url"`
}

type content struct {
	Info  artifact `json:"info"`
	Files files    `json:"files"`
}

var site = files{"index.html": "<p>héllo</p>", "data/table.bin": "raw bytes"}

// here targets the case's Location by header. The document describes the query
// parameter of these operations wrongly; see locationParameter.
func here(t *runner.T) runner.Option { return scene.ByHeader(t.Dir()) }

func publish(t *runner.T, sessionID string) artifact {
	return runner.Data[artifact](t, createArtifact, here(t), runner.JSON(draft{Title: "Site", Files: site, SessionID: sessionID}))
}

func providers(t *runner.T) {
	type provider struct {
		ID      string `json:"id"`
		Default bool   `json:"default"`
	}
	t.Equal("providers", runner.Data[[]provider](t, listProviders, here(t)), []provider{{ID: "local", Default: true}})
}

func life(t *runner.T) {
	s := scene.New(t)
	listed := func() []artifact {
		return runner.Data[[]artifact](t, listArtifacts, here(t), runner.Query("sessionID", s.ID))
	}
	made := publish(t, s.ID)
	id := runner.Path(made.ID)
	t.Equal("entry", made.Entry, "index.html")
	t.Equal("artifacts of the session", listed(), []artifact{made})
	t.Equal("content", runner.Data[content](t, getArtifact, here(t), id), content{Info: made, Files: site})

	revised := draft{Title: "Revised", Files: files{"index.html": "<p>new</p>"}}
	made.Title = revised.Title
	t.Equal("the replaced artifact", runner.Data[artifact](t, updateArtifact, here(t), id, runner.JSON(revised)), made)
	t.Equal("files after the replacement", runner.Data[content](t, getArtifact, here(t), id).Files, revised.Files)

	t.Call(http.StatusNoContent, removeArtifact, here(t), id)
	t.Call(http.StatusNotFound, getArtifact, here(t), id)
	t.Equal("artifacts after the removal", listed(), []artifact{})
}

func viewBytes(t *runner.T) {
	id := publish(t, "").ID
	t.Equal("the file", string(t.Call(http.StatusOK, viewArtifact, here(t), runner.Path(id, "data/table.bin")).Body), site["data/table.bin"])
	// A generated client escapes the slashes of a path parameter.
	escaped := runner.RawPath("/api/experimental/artifacts/" + id + "/view/data%2Ftable.bin")
	t.Equal("the file with %2F for its slash", string(t.Call(http.StatusOK, viewArtifact, here(t), escaped).Body), site["data/table.bin"])
	t.Call(http.StatusNotFound, viewArtifact, here(t), runner.Path(id, "data/missing.bin"))
}

func viewPage(t *runner.T) {
	res := t.Call(http.StatusOK, viewArtifact, here(t), runner.Path(publish(t, "").ID, "index.html"))
	t.Equal("the page", string(res.Body), site["index.html"])
	t.Contains("Content-Security-Policy", res.Header.Get("Content-Security-Policy"), "sandbox")
}

func pathDeclared(t *runner.T) {
	var inPath []string
	for _, parameter := range t.Spec().Find(viewArtifact).Parameters() {
		if parameter.Get("in").Text() == "path" {
			inPath = append(inPath, parameter.Get("name").Text())
		}
	}
	t.About(viewArtifact).True(len(inPath) > 1, "%s declares the path parameters %v, and none for the tail", viewArtifact, inPath)
}

func locationParameter(t *runner.T) {
	key := "directory" // how the default style, form, sends an object's member
	if t.Spec().Find(listProviders).Parameter("query", "location").Get("style").Text() == "deepObject" {
		key = "location[directory]"
	}
	// Artifacts are off in the server's own folder, so it shows if the parameter is
	// ignored. Our own check knows an object's members only in the deepObject style.
	t.Call(http.StatusOK, listProviders, runner.NoLocation(), runner.Invalid(), runner.Query(key, t.NewDir(*scene.Experiments)))
}

func switchedOff(t *runner.T) {
	t.Call(http.StatusForbidden, createArtifact, here(t), runner.JSON(draft{Title: "Site", Files: site}))
}
