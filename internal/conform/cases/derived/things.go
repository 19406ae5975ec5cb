package derived

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/http"
	"runtime"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/cases/integration"
	"github.com/ocsnap/ocsnap/internal/conform/fixture"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

// thingsFor returns the things that an operation's runtime has.
func thingsFor(spec *api.Model, op *api.Operation) []thing {
	switch {
	case spec.Find("POST /session") == nil:
		return things
	case strings.HasPrefix(op.Path, "/api/"):
		return thingsOnV1[:1] // the preview API shares only the sessions
	}
	return thingsOnV1
}

// A more specific route comes first.
var things = []thing{
	{noun: "session", after: "/session/", name: "sessionID", pattern: "^ses", missing: "SessionNotFoundError", make: usedSession, other: spareSession},
	{noun: "message", after: "/message/", name: "messageID", pattern: "^msg_", missing: "MessageNotFoundError", make: usedSession, partOf: "session"},
	{noun: "inbox item", after: "/inbox/", name: "inboxID", make: inboxItem},
	{noun: "form", after: "/form/", name: "formID", missing: "FormNotFoundError", make: form},
	{noun: "grant", after: "/permission/saved/", missing: "PermissionSavedNotFoundError", make: grant},
	{noun: "request", after: "/permission/", missing: "PermissionNotFoundError", make: permissionRequest},
	{noun: "entry", after: "/instructions/entries/", make: instructionEntry, chosen: true},
	{noun: "project", after: "/project/", name: "projectID", missing: "ProjectNotFoundError", make: project, restless: true},
	{noun: "file", after: "/fs/read/", missing: "FileNotFoundError", make: file, caseless: true},

	{noun: "terminal", after: "/persistent-pty/", missing: "PtyNotFoundError", make: terminal},
	{noun: "pty", after: "/pty/", name: "ptyID", missing: "PtyNotFoundError", make: pty},
	{noun: "shell", after: "/shell/", name: "shellID", missing: "ShellNotFoundError", make: shell},
	{noun: "MCP server", after: "/mcp/", missing: "McpServerNotFoundError", make: mcpServer, chosen: true},

	{noun: "agent", after: "/agent/", name: "agentID", missing: "AgentNotFoundError", make: listed(ids{"agent": "build"}), given: true},
	{noun: "provider", after: "/provider/", missing: "ProviderNotFoundError", make: provider, given: true},
	{noun: "RPC", after: "/rpc/", name: "rpcID", make: probeRPC, stage: in(fixture.Stocked), given: true},
	{noun: "method", name: "method", make: probeRPC, partOf: "RPC", given: true},

	{noun: "credential", after: "/credential/", name: "credentialID", make: credential, stage: integration.Stage},
	{
		noun: "integration", after: "/integration/", name: "integrationID", missing: "IntegrationNotFoundError",
		make: listed(ids{"integration": "vault"}), other: func(*runner.T) string { return "locker" }, stage: integration.Stage, restless: true,
	},
	{noun: "oauth attempt", after: "/connect/oauth/", missing: "IntegrationAttemptNotFoundError", make: attempt("oauth", "code")},
	{noun: "command attempt", after: "/connect/command/", missing: "IntegrationAttemptNotFoundError", make: attempt("command", "hang")},

	{noun: "schedule", after: "/schedule/", name: "scheduleID", missing: "ScheduleNotFoundError", make: schedule, stage: in(scene.Experiments)},
	{noun: "artifact", after: "/artifacts/", name: "artifactID", missing: "ArtifactNotFoundError", make: artifact, stage: in(scene.Experiments)},
	{noun: "page", after: "/view/", missing: "FileNotFoundError", make: artifact, partOf: "artifact", caseless: true},
	{noun: "blob", after: "/media/", missing: "FileNotFoundError", make: blob, stage: in(scene.Experiments)},
}

var thingsOnV1 = []thing{
	{noun: "session", after: "/session/", name: "sessionID", make: sessionOnV1, other: spareSession},
	{noun: "message", after: "/message/", make: sessionOnV1, partOf: "session"},
	{noun: "part", after: "/part/", make: sessionOnV1, fragile: true},
	{noun: "pty", after: "/pty/", missing: "PtyNotFoundError", make: ptyOnV1},
	{noun: "project", after: "/project/", missing: "ProjectNotFoundError", make: projectOnV1, restless: true},
}

func in(l *runner.Location) func(*runner.Case) {
	return func(c *runner.Case) { c.Location = l }
}

type identified struct{ ID string }

// literal is a JSON body, with its strings put in by %s.
func literal(format string, texts ...string) runner.Option {
	values := make([]any, len(texts))
	for i, text := range texts {
		values[i] = encode(text)
	}
	return runner.Bytes(jsonType, fmt.Appendf(nil, format, values...))
}

// newSession asks before every action, and needs no event stream.
func newSession(t *runner.T) *scene.Session {
	if t.Runtime() == runner.V1 {
		return scene.Open(t, runner.Body[identified](t, "POST /session", literal(`{"title": "derived"}`)).ID)
	}
	return scene.Open(t, runner.Data[identified](t, scene.CreateSession, runner.JSON(scene.Options{
		Title: "derived", Location: &scene.Place{Directory: t.Dir()}, Permissions: []scene.Rule{{Action: "derived-*", Resource: "*", Effect: "ask"}},
	})).ID)
}

// spareSession has no history.
func spareSession(t *runner.T) string {
	return runner.Shared(t, "spare session", func(t *runner.T) string { return newSession(t).ID })
}

// usedSession has had a turn. Where none may start, a change of agent gives it a message.
func usedSession(t *runner.T) ids {
	s := newSession(t)
	if t.Attached() {
		s.SwitchAgent("plan")
		return ids{"session": s.ID, "message": s.Last("agent-switched").ID}
	}
	message := s.Send(scene.Prompt{Text: "derived"}).ID
	s.Do("POST /api/experimental/session/{sessionID}/wait")
	return ids{"session": s.ID, "message": message}
}

func inboxItem(t *runner.T) ids {
	s := newSession(t)
	return ids{"session": s.ID, "inbox item": s.Send(scene.Prompt{Text: "parked", Delivery: scene.Queue, Resume: new(false)}).ID}
}

func form(t *runner.T) ids {
	s := newSession(t)
	body := literal(`{"title": "derived", "fields": [{"key": "name", "type": "string"}]}`)
	return ids{"session": s.ID, "form": runner.Data[identified](t, "POST /api/session/{sessionID}/form", s.Path(), body).ID}
}

func ask(t *runner.T, action string) (*scene.Session, string) {
	scene.Activated(t) // until its agent is loaded, a session is denied everything
	s := newSession(t)
	body := literal(`{"action": %s, "resources": ["a"], "save": ["a"]}`, action)
	return s, runner.Data[identified](t, "POST /api/session/{sessionID}/permission", s.Path(), body).ID
}

func permissionRequest(t *runner.T) ids {
	s, id := ask(t, "derived-request")
	return ids{"session": s.ID, "request": id}
}

func grant(t *runner.T) ids {
	type saved struct{ ID, Action string }
	const action = "derived-grant"
	s, id := ask(t, action)
	t.Call(http.StatusNoContent, "POST /api/session/{sessionID}/permission/{requestID}/reply", s.Path(id), literal(`{"decision": "always"}`))
	all := runner.Data[[]saved](t, "GET /api/permission/saved", runner.Query("projectID", s.Info().ProjectID))
	return ids{"grant": fixture.Find(t, "the grant", all, func(g saved) bool { return g.Action == action }).ID}
}

func instructionEntry(t *runner.T) ids {
	s := newSession(t)
	s.Instruct("derived", "kept")
	return ids{"session": s.ID, "entry": "derived"}
}

func project(t *runner.T) ids {
	here := runner.In(t.Dir()) // never the server's own folder
	return ids{"project": runner.Body[struct{ Project identified }](t, "GET /api/location", here).Project.ID}
}

func file(t *runner.T) ids {
	t.Dir()
	return ids{"file": "README.md"}
}

func needUnix(t *runner.T) {
	if runtime.GOOS == "windows" {
		t.Skipf("cannot run on Windows")
	}
}

func terminal(t *runner.T) ids {
	needUnix(t)
	s := newSession(t)
	body := literal(`{"command": "/bin/cat", "args": [], "title": "derived", "env": {}}`)
	return ids{"session": s.ID, "terminal": runner.Data[identified](t, "POST /api/experimental/session/{sessionID}/terminal", s.Path(), body).ID}
}

func pty(t *runner.T) ids {
	needUnix(t)
	return ids{"pty": runner.Data[identified](t, "POST /api/pty", runner.In(t.Dir()), literal(`{"command": "/bin/cat"}`)).ID}
}

func shell(t *runner.T) ids {
	needUnix(t)
	return ids{"shell": runner.Data[identified](t, "POST /api/shell", runner.In(t.Dir()), literal(`{"command": "exec sleep 600"}`)).ID}
}

func mcpServer(t *runner.T) ids {
	scene.Activated(t, runner.In(t.Dir()))
	body := literal(`{"config": {"type": "local", "command": ["./absent"], "disabled": true}}`)
	t.Call(http.StatusNoContent, "PUT /api/experimental/mcp/{server}", runner.Path("derived"), body)
	return ids{"MCP server": "derived"}
}

// listed is for what a Location's catalogs have once its plugins have settled.
func listed(names ids) func(*runner.T) ids {
	return func(t *runner.T) ids {
		scene.Activated(t)
		return names
	}
}

var probeRPC = listed(ids{"RPC": "probe", "method": "echo"})

func provider(t *runner.T) ids {
	if t.Attached() {
		return nil
	}
	return listed(ids{"provider": mockmodel.ProviderID})(t)
}

// credential is not the active one of its Integration, so that activating it would show.
func credential(t *runner.T) ids {
	create := func() string {
		return runner.Data[identified](t, "POST /api/credential", literal(`{"integrationID": "derived", "value": {"type": "key", "key": "key-for-derived"}}`)).ID
	}
	first := create()
	create()
	return ids{"credential": first}
}

// attempt is of a method that stays pending.
func attempt(kind, method string) func(*runner.T) ids {
	return func(t *runner.T) ids {
		scene.Activated(t)
		begun := runner.Data[struct{ AttemptID string }](t, "POST /api/integration/{integrationID}/connect/"+kind, runner.Path("vault"), literal(`{"methodID": %s}`, method))
		return ids{"integration": "vault", kind + " attempt": begun.AttemptID}
	}
}

func schedule(t *runner.T) ids {
	s := newSession(t)
	body := literal(`{"sessionID": %s, "when": {"in": "24 hours"}, "prompt": "derived"}`, s.ID)
	return ids{"session": s.ID, "schedule": runner.Data[identified](t, "POST /api/experimental/schedule", body).ID}
}

// artifact is made only in a seal, since it would outlive its Location.
func artifact(t *runner.T) ids {
	if t.Attached() {
		return nil
	}
	body := literal(`{"title": "derived", "files": {"index.html": "derived", "page.bin": "derived"}}`)
	return ids{"artifact": runner.Data[identified](t, "POST /api/experimental/artifacts", scene.ByHeader(t.Dir()), body).ID, "page": "page.bin"}
}

func blob(t *runner.T) ids {
	content := []byte("\x00\xffderived")
	uri := "data:application/octet-stream;base64," + base64.StdEncoding.EncodeToString(content)
	newSession(t).Send(scene.Prompt{Text: "parked", Files: []scene.FileAttachment{{URI: uri}}, Resume: new(false)})
	sum := sha256.Sum256(content)
	return ids{"blob": hex.EncodeToString(sum[:])}
}

func sessionOnV1(t *runner.T) ids {
	type message struct {
		Info  identified
		Parts []identified
	}
	s := newSession(t)
	if t.Attached() {
		return ids{"session": s.ID}
	}
	sent := runner.Body[message](t, "POST /session/{sessionID}/message", s.Path(), literal(`{"noReply": true, "parts": [{"type": "text", "text": "derived"}]}`))
	part := fixture.Find(t, "the message's part", sent.Parts, func(identified) bool { return true })
	return ids{"session": s.ID, "message": sent.Info.ID, "part": part.ID}
}

func ptyOnV1(t *runner.T) ids {
	needUnix(t)
	return ids{"pty": runner.Body[identified](t, "POST /pty", runner.In(t.Dir()), literal(`{"command": "/bin/cat"}`)).ID}
}

func projectOnV1(t *runner.T) ids {
	return ids{"project": runner.Body[identified](t, "GET /project/current", runner.In(t.Dir())).ID}
}
