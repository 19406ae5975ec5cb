package integration

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/fixture"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

var credentialCases = []runner.Case{{
	ID:    "integration/credential/lifecycle",
	Claim: "An Integration has one active credential: the newest, the one chosen, or the one that is left.",
	Run:   credentialLifecycle,
}, {
	ID:    "integration/credential/conflict",
	Claim: "A credential id cannot be used twice.",
	Run:   credentialConflict,
}, {
	ID:    "integration/credential/kinds",
	Claim: "A credential of any kind is stored as it was given, and one that is not to be activated leaves the active one so.",
	Run:   credentialKinds,
}}

type newCredential struct {
	ID            string `json:"id,omitempty"`
	IntegrationID string `json:"integrationID"`
	Label         string `json:"label"`
	Value         secret `json:"value"`
}

// labels lists an Integration's credentials by label, the active one with a star.
func labels(t *runner.T, integrationID string) string {
	var list []string
	for _, c := range credentials(t, integrationID) {
		if c.Active {
			c.Label += "*"
		}
		list = append(list, c.Label)
	}
	slices.Sort(list)
	return strings.Join(list, " ")
}

func credentialLifecycle(t *runner.T) {
	type relabel struct {
		Label string `json:"label"`
	}
	const service = "rotated"
	create := func(label string) string {
		body := newCredential{IntegrationID: service, Label: label, Value: secret{Type: "key", Key: "key-for-" + label}}
		return runner.Data[credential](t, "POST /api/credential", runner.JSON(body)).ID
	}
	first := create("first")
	second := create("second")
	t.Events().Await("credential.switched", runner.Containing(first))
	t.Equal("after creation", labels(t, service), "first second*")

	for _, op := range []string{"POST /api/credential/{credentialID}/activate", "DELETE /api/credential/{credentialID}"} {
		t.Try(op, runner.Path("cred_absent"))
		t.Shows(op, "credentialID")
	}
	t.Equal("after calls about a credential that does not exist", labels(t, service), "first second*")

	t.Call(http.StatusNoContent, "POST /api/credential/{credentialID}/activate", runner.Path(first))
	t.Events().Await("credential.switched", runner.Containing(first))
	t.Call(http.StatusNoContent, "PATCH /api/credential/{credentialID}", runner.Path(first), runner.JSON(relabel{"renamed"}))
	t.Equal("after activation and renaming", labels(t, service), "renamed* second")

	t.Call(http.StatusNoContent, "DELETE /api/credential/{credentialID}", runner.Path(first))
	t.Equal("after removal", labels(t, service), "second*")
	t.Call(http.StatusNoContent, "PATCH /api/credential/{credentialID}", runner.Path(second), runner.JSON(relabel{"left"}))
	t.Equal("after another renaming", labels(t, service), "left*")
	t.Shows("PATCH /api/credential/{credentialID}", "credentialID", "label")
}

func credentialConflict(t *runner.T) {
	body := newCredential{"cred_chosen", "contested", "first", secret{Type: "key", Key: "contested-key"}}
	t.Equal("id", runner.Data[credential](t, "POST /api/credential", runner.JSON(body)).ID, body.ID)
	body.Label = "second"
	t.Call(http.StatusConflict, "POST /api/credential", runner.JSON(body))
	t.Equal("credentials", labels(t, "contested"), "first*")
}

func credentialKinds(t *runner.T) {
	const op = "POST /api/credential"
	type stored struct {
		ID            string          `json:"id"`
		IntegrationID string          `json:"integrationID"`
		Label         string          `json:"label"`
		Value         json.RawMessage `json:"value"`
	}
	type creation struct {
		stored
		Activate *bool `json:"activate,omitempty"`
	}
	sent := []creation{
		{stored{"cred_of_a_key", "assorted", "key", []byte(`{"type": "key", "key": "assorted-key", "metadata": {"region": "west"}}`)}, nil},
		{stored{"cred_of_oauth", "assorted", "oauth", []byte(
			`{"type": "oauth", "methodID": "code", "access": "assorted-access", "refresh": "assorted-refresh", "expires": 4102444800000}`)}, new(false)},
		{stored{"cred_external", "solitary", "external", []byte(`{"type": "external", "methodID": "keychain"}`)}, new(true)},
	}
	for _, c := range sent {
		scene.SameJSON(t, "value in the answer for "+c.Label, runner.Data[stored](t, op, runner.JSON(c)).Value, string(c.Value))
	}
	t.Equal("credentials", labels(t, "assorted"), "key* oauth")
	t.Equal("credentials of another Integration", labels(t, "solitary"), "external*")
	all := runner.Data[[]stored](t, "GET /api/credential")
	for _, c := range sent {
		scene.SameJSON(t, "value of "+c.Label, fixture.Find(t, c.ID, all, func(s stored) bool { return s.ID == c.ID }).Value, string(c.Value))
	}
	t.Shows(op, "id", "integrationID", "label", "value", "activate")
}
