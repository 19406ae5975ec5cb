// Package refusal holds the cases that provoke a declared error which neither a
// derived case nor the story of another family meets.
package refusal

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

// Cases returns the family.
func Cases() []runner.Case { return slices.Concat(requestCases, conflictCases, outageCases) }

var requestCases = []runner.Case{
	{ID: "refusal/missing-folder", Claim: "The operations whose Location only the header can name give their declared 404 for a folder that does not exist.", Run: missingFolder},
	{ID: "refusal/form-owner", Claim: "The owner of a list of forms is a session or global; any other name is refused with 400.", ReadOnly: true, Run: formOwner},
	{ID: "refusal/two-projects", Claim: "The grants of two Projects at once are refused with 400.", ReadOnly: true, Run: twoProjects},
	{ID: "refusal/orphan-import", Claim: "A child whose parent is gone cannot be imported.", Run: orphanImport},
	{ID: "refusal/large-entry", Claim: "An instruction entry of a megabyte is refused with 413, and the old value stays.", Run: largeEntry},
	{ID: "refusal/damaged-pairing", Claim: "A slightly damaged pairing code or token is refused with 401, and spends nothing.", Run: damagedPairing},
}

func body(text string) runner.Option { return runner.JSON(json.RawMessage(text)) }

func declares(t *runner.T, op string, status int) bool {
	return t.Has(op) && t.Spec().Find(op).Response(status) != nil
}

func missingFolder(t *runner.T) {
	refuses := func(op string, opts ...runner.Option) {
		opts = append(opts, scene.ByHeader("/ocsnap-absent-folder"))
		switch {
		case declares(t, op, http.StatusNotFound):
			scene.Refuses(t, http.StatusNotFound, "LocationNotFoundError", op, opts...)
		case t.Has(op):
			t.Try(op, opts...) // in a later release it needs no Location
		}
	}
	refuses("GET /api/project")
	refuses("GET /api/permission/saved")
	refuses("DELETE /api/permission/saved/{id}", runner.Path("absent"))
	refuses("GET /api/config/shell")
	if !t.Attached() {
		refuses("PATCH /api/experimental/config", body(`{"shell": null}`))
	}
}

func formOwner(t *runner.T) {
	scene.Refuses(t, http.StatusBadRequest, "InvalidRequestError", "GET /api/session/{sessionID}/form", runner.Path("globa"))
}

func twoProjects(t *runner.T) {
	opts := []runner.Option{runner.Query("projectID", "one"), runner.Query("projectID", "another"), runner.Invalid()}
	if !t.Attached() {
		opts = append(opts, scene.ByHeader(t.Dir())) // or the server would first open its own folder
	}
	scene.Refuses(t, http.StatusBadRequest, "InvalidRequestError", "GET /api/permission/saved", opts...)
}

func orphanImport(t *runner.T) {
	type transcript struct {
		Info     json.RawMessage `json:"info"`
		Messages json.RawMessage `json:"messages"`
		Location scene.Place     `json:"location"`
	}
	parent := scene.New(t)
	child := scene.Create(t, scene.Options{ParentID: parent.ID})
	exported := runner.Data[transcript](t, "GET /api/experimental/session/{sessionID}/export", child.Path())
	exported.Location.Directory = t.Dir()
	parent.Remove()
	scene.Refuses(t, http.StatusNotFound, "SessionNotFoundError", "POST /api/experimental/session/import", runner.JSON(exported))
	t.Call(http.StatusNotFound, scene.GetSession, child.Path())
}

func largeEntry(t *runner.T) {
	type entry struct {
		Value string `json:"value"`
	}
	const entries = "/api/experimental/session/{sessionID}/instructions/entries"
	s := scene.New(t)
	s.Instruct("size", "small")
	scene.Refuses(t, http.StatusRequestEntityTooLarge, "InstructionEntryValueTooLargeError", "PUT "+entries+"/{key}",
		s.Path("size"), runner.JSON(entry{strings.Repeat("x", 1<<20)}))
	kept := runner.Data[[]entry](t, "GET "+entries, s.Path())
	t.True(slices.Equal(kept, []entry{{"small"}}), "the refused value changed the entries")
}

func damagedPairing(t *runner.T) {
	const redeem, info = "GET /auth/connect/{code}", "GET /api/info"
	asClient := runner.All(runner.NoAuth(), runner.Header("Accept", "application/json"))
	refused := func(what string, damaged scene.Damage, res *runner.Response) {
		t.About(redeem).TrueOfAltered(res.Status == http.StatusUnauthorized, "the %s %s: status %d, want 401", what, damaged.How, res.Status)
	}
	code := runner.Body[struct{ Code string }](t, "POST /api/pair").Code
	t.Secret(code)
	for _, damaged := range scene.Damaged(code) {
		t.Secret(damaged.Value)
		refused("code", damaged, t.Try(redeem, runner.Path(damaged.Value), asClient))
	}
	token := runner.Body[struct{ Token string }](t, redeem, runner.Path(code), asClient).Token
	t.Secret(token)
	// A token starts with the time at which it expires.
	for _, damaged := range append(scene.Damaged(token), scene.Damage{How: "with a digit before it", Value: "1" + token}) {
		refused("token", damaged, t.Try(info, runner.Auth("opencode", damaged.Value)))
	}
	t.Call(http.StatusOK, info, runner.Auth("opencode", token))
}
