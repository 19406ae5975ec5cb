package integration

import (
	"net/http"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

var credentialCases = []runner.Case{{
	ID:    "integration/credential/lifecycle",
	Claim: "An Integration has one active credential: the newest, the one chosen, or the one that is left.",
	Run:   credentialLifecycle,
}, {
	ID:    "integration/credential/conflict",
	Claim: "A credential id cannot be used twice.",
	Run:   credentialConflict,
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
	create("second")
	t.Events().Await("credential.switched", runner.Containing(first))
	t.Equal("after creation", labels(t, service), "first second*")

	t.Call(http.StatusNoContent, "POST /api/credential/{credentialID}/activate", runner.Path(first))
	t.Events().Await("credential.switched", runner.Containing(first))
	t.Call(http.StatusNoContent, "PATCH /api/credential/{credentialID}", runner.Path(first), runner.JSON(relabel{"renamed"}))
	t.Equal("after activation and renaming", labels(t, service), "renamed* second")

	t.Call(http.StatusNoContent, "DELETE /api/credential/{credentialID}", runner.Path(first))
	t.Equal("after removal", labels(t, service), "second*")
}

func credentialConflict(t *runner.T) {
	body := newCredential{"cred_chosen", "contested", "first", secret{Type: "key", Key: "contested-key"}}
	t.Equal("id", runner.Data[credential](t, "POST /api/credential", runner.JSON(body)).ID, body.ID)
	body.Label = "second"
	t.Call(http.StatusConflict, "POST /api/credential", runner.JSON(body))
	t.Equal("credentials", labels(t, "contested"), "first*")
}
