// Package permission holds the cases about the gate on an agent's actions. A
// rule maps an action and a resource to an effect. An ask raises a request. A
// grant is an answer that is kept for the Project.
package permission

import (
	_ "embed"
	"net/http"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/casefile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

//go:embed permission.yaml
var file string

var written = casefile.Builtin(file)

// Cases returns the family.
func Cases() []runner.Case { return slices.Concat(written(), ruleCases, grantCases, turnCases) }

const (
	allow = "allow"
	deny  = "deny"
	ask   = "ask"

	replyRequest = "POST /api/session/{sessionID}/permission/{requestID}/reply"
)

// request is a permission request, as sent and as listed.
type request struct {
	ID        string   `json:"id,omitempty"`
	Action    string   `json:"action"`
	Resources []string `json:"resources"`
	Save      []string `json:"save,omitempty"`
}

type verdict struct {
	ID     string `json:"id"`
	Effect string `json:"effect"`
}

type answer struct {
	Decision string `json:"decision"`
	Message  string `json:"message,omitempty"`
}

func rule(action, resource, effect string) scene.Rule {
	return scene.Rule{Action: action, Resource: resource, Effect: effect}
}

func ruled(t *runner.T, rules ...scene.Rule) *scene.Session {
	// Until its agent is loaded, a session is denied everything.
	scene.Activated(t)
	return scene.Create(t, scene.Options{Permissions: rules})
}

// evaluate puts a request to a session's rules, which needs no model.
func evaluate(t *runner.T, s *scene.Session, r request) verdict {
	return runner.Data[verdict](t, "POST /api/session/{sessionID}/permission", s.Path(), runner.JSON(r))
}

// effect evaluates the action "probe", which no tool uses.
func effect(t *runner.T, s *scene.Session, resources ...string) string {
	return evaluate(t, s, request{Action: "probe", Resources: resources}).Effect
}

func reply(t *runner.T, s *scene.Session, id string, a answer) {
	t.Call(http.StatusNoContent, replyRequest, s.Path(id), runner.JSON(a))
}

func pending(t *runner.T, s *scene.Session) []request {
	return runner.Data[[]request](t, "GET /api/session/{sessionID}/permission", s.Path())
}
