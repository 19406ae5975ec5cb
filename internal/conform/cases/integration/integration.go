// Package integration holds the cases about Integrations, the upstream services that a user connects, and
// about the credentials that connecting leaves behind.
package integration

import (
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/fixture"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

// Credentials belong to the whole server, and each change rebuilds the catalogs of every Location. So these
// cases have a server apart. Among themselves they tell their credentials by label.
var (
	apart = &runner.Profile{Name: "integrations", Env: map[string]string{"VAULT_KEY": "from-the-environment"}}
	vault = &runner.Location{Name: "vault", Files: fixture.Integration}
)

// Cases returns the family's cases.
func Cases() []runner.Case {
	cases := slices.Concat(methodCases, attemptCases, credentialCases, providerCases)
	for i := range cases {
		cases[i].Profile = apart
		cases[i].Location = vault
	}
	return cases
}

type (
	method     struct{ Type, ID string }
	connection struct{ Type, ID, Label, Method, Name string }
	info       struct {
		ID, Name    string
		Methods     []method
		Connections []connection
	}
	secret struct {
		Type     string `json:"type"`
		Key      string `json:"key,omitempty"`
		Access   string `json:"access,omitempty"`
		Metadata region `json:"metadata,omitzero"`
	}
	// region answers the form that some of vault's methods have.
	region struct {
		Region string `json:"region"`
	}
	credential struct {
		ID, IntegrationID, Label string
		Active                   bool
		Value                    secret
	}
)

// elsewhere aims a request at the server's own folder, which has no Integration vault.
var elsewhere = runner.NoLocation()

func get(t *runner.T, id string) info {
	scene.Activated(t)
	return runner.Data[info](t, "GET /api/integration/{integrationID}", runner.Path(id))
}

func credentials(t *runner.T, integrationID string) []credential {
	all := runner.Data[[]credential](t, "GET /api/credential")
	return slices.DeleteFunc(all, func(c credential) bool { return c.IntegrationID != integrationID })
}

// checkConnected checks that vault has a connection with that label, and what is stored behind it.
func checkConnected(t *runner.T, label, method string, want secret) {
	found := fixture.Find(t, "the connection "+label, get(t, "vault").Connections, func(c connection) bool { return c.Label == label })
	t.Equal("method of the connection", found.Method, method)
	stored := fixture.Find(t, "its credential", credentials(t, "vault"), func(c credential) bool { return c.ID == found.ID })
	t.True(stored.Value == want, "the credential does not hold what the method produced")
}

func checkNotConnected(t *runner.T, label string) {
	connected := slices.ContainsFunc(get(t, "vault").Connections, func(c connection) bool { return c.Label == label })
	t.True(!connected, "the attempt %q left a connection", label)
}
