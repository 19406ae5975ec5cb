package integration

import (
	"net/http"
	"path/filepath"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

var attemptCases = []runner.Case{{
	ID:    "integration/oauth/code",
	Claim: "An OAuth attempt is pending until it is given its code, and then leaves a connection.",
	Run:   oauthWithCode,
}, {
	ID:    "integration/oauth/automatic",
	Claim: "An automatic OAuth attempt completes by itself, and leaves a connection.",
	Run: func(t *runner.T) {
		t.Equal("status", begin(t, "oauth", "auto", "automatic").outcome(t), "complete")
		checkConnected(t, "automatic", "oauth", secret{Type: "oauth", Access: "from-auto"})
		t.Equal("status with an answer", beginWith(t, "oauth", methodInput{"regional", "regional", region{"east"}}).outcome(t), "complete")
		checkConnected(t, "regional", "oauth", secret{Type: "oauth", Access: "from-east"})
		other := runner.Data[struct{ Instructions string }](t, "POST "+connectPath+"oauth", runner.Path("locker"), runner.JSON(methodInput{MethodID: "auto", Label: "locker"}))
		t.Equal("instructions of another Integration's method of that name", other.Instructions, "Ask for the locker")
		t.Shows("POST "+connectPath+"oauth", "integrationID", "methodID", "label", "answer")
	},
}, {
	ID:    "integration/oauth/wrong-code",
	Claim: "A code that the service rejects is refused with a declared error, and fails the attempt.",
	Run:   oauthWithWrongCode,
}, {
	ID:    "integration/oauth/cancel",
	Claim: "A cancelled OAuth attempt is gone, and leaves no connection.",
	Run:   func(t *runner.T) { cancel(t, "oauth", "code") },
}, {
	ID:    "integration/oauth/unknown-method",
	Claim: "An OAuth method that the Integration does not offer is not found.",
	Run:   func(t *runner.T) { unknownMethod(t, "oauth") },
}, {
	ID:    "integration/command/success",
	Claim: "A command attempt completes, and what the command printed is the key.",
	Run: func(t *runner.T) {
		t.Equal("status", begin(t, "command", "print", "printed").outcome(t), "complete")
		checkConnected(t, "printed", "key", secret{Type: "key", Key: "from-command"})
		t.Equal("status of another method", begin(t, "command", "reprint", "reprinted").outcome(t), "complete")
		checkConnected(t, "reprinted", "key", secret{Type: "key", Key: "from-another-command"})
		t.Shows("POST "+connectPath+"command", "methodID", "label")
	},
}, {
	ID:    "integration/command/failure",
	Claim: "A command that fails makes a failed attempt, and leaves no connection.",
	Run: func(t *runner.T) {
		t.Equal("status", begin(t, "command", "fail", "failed command").outcome(t), "failed")
		checkNotConnected(t, "failed command")
	},
}, {
	ID:    "integration/command/cancel",
	Claim: "A cancelled command attempt is gone, and leaves no connection.",
	Run:   func(t *runner.T) { cancel(t, "command", "hang") },
}, {
	ID:    "integration/command/unknown-method",
	Claim: "A command method that the Integration does not offer is not found.",
	Run:   func(t *runner.T) { unknownMethod(t, "command") },
}}

const (
	connectPath = "/api/integration/{integrationID}/connect/"
	complete    = "POST " + connectPath + "oauth/{attemptID}/complete"
)

type (
	methodInput struct {
		MethodID string `json:"methodID"`
		Label    string `json:"label"`
		Answer   region `json:"answer,omitzero"`
	}
	codeInput struct {
		Code string `json:"code,omitempty"`
	}
)

// attempt is one run of an OAuth or command method of vault. The two kinds have routes of the same shape.
type attempt struct {
	route, id string
	ids       runner.Option
}

func begin(t *runner.T, kind, methodID, label string) attempt {
	return beginWith(t, kind, methodInput{MethodID: methodID, Label: label})
}

func beginWith(t *runner.T, kind string, input methodInput) attempt {
	scene.Activated(t)
	body := runner.JSON(input)
	id := runner.Data[struct{ AttemptID string }](t, "POST "+connectPath+kind, runner.Path("vault"), body).AttemptID
	return attempt{connectPath + kind + "/{attemptID}", id, runner.Path("vault", id)}
}

func (a attempt) status(t *runner.T) string {
	return runner.Data[struct{ Status string }](t, "GET "+a.route, a.ids).Status
}

// outcome polls, since no event tells of a failed attempt.
func (a attempt) outcome(t *runner.T) string {
	t.Eventually("the attempt has ended", func() bool { return a.status(t) != "pending" })
	return a.status(t)
}

func oauthWithCode(t *runner.T) {
	a := begin(t, "oauth", "code", "coded")
	t.Equal("status at first", a.status(t), "pending")
	checkNotConnected(t, "coded")
	t.Call(http.StatusBadRequest, complete, a.ids, runner.JSON(codeInput{}))
	t.Call(http.StatusNotFound, complete, a.ids, runner.JSON(codeInput{"right"}), elsewhere)
	t.Call(http.StatusNoContent, complete, a.ids, runner.JSON(codeInput{"right"}))
	t.Equal("status", a.status(t), "complete")
	checkConnected(t, "coded", "oauth", secret{Type: "oauth", Access: "from-code"})
	t.Shows(complete, "code", "location")
}

func oauthWithWrongCode(t *runner.T) {
	a := begin(t, "oauth", "code", "wrong code")
	res := t.Try(complete, a.ids, runner.JSON(codeInput{"wrong"}))
	t.True(res.Status >= http.StatusBadRequest, "the wrong code is accepted")
	t.Equal("status", a.status(t), "failed")
	checkNotConnected(t, "wrong code")
}

func cancel(t *runner.T, kind, methodID string) {
	label := "cancelled " + kind
	a := begin(t, kind, methodID, label)
	t.Call(http.StatusNotFound, "GET "+a.route, a.ids, elsewhere)
	t.Try("DELETE "+a.route, a.ids, elsewhere)
	t.Try("DELETE "+a.route, runner.Path("locker", a.id))
	t.Try("DELETE "+a.route, runner.Path("vault", a.id+"0"))
	t.Shows("DELETE "+a.route, "integrationID", "attemptID")
	t.Equal("status", a.status(t), "pending")
	t.Call(http.StatusNoContent, "DELETE "+a.route, a.ids)
	t.Equal("error", t.Call(http.StatusNotFound, "GET "+a.route, a.ids).Tag(), "IntegrationAttemptNotFoundError")
	checkNotConnected(t, label)
	// A Location that lacks the method would do too, but for integration/oauth/unknown-method.
	nowhere := runner.In(filepath.Join(t.Dir(), "absent"))
	t.Call(http.StatusNotFound, "POST "+connectPath+kind, runner.Path("vault"), runner.JSON(methodInput{MethodID: methodID, Label: label}), nowhere)
	for _, op := range []string{"POST " + connectPath + kind, "GET " + a.route, "DELETE " + a.route} {
		t.Shows(op, "location")
	}
}

func unknownMethod(t *runner.T, kind string) {
	scene.Activated(t)
	t.Call(http.StatusNotFound, "POST "+connectPath+kind, runner.Path("vault"), runner.JSON(methodInput{MethodID: "absent", Label: "absent"}))
}
