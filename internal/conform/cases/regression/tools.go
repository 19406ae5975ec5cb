package regression

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"path/filepath"
	"slices"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/conform/fixture"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

// ToolsClaim is what EveryTool checks.
const ToolsClaim = "When the model calls any built-in tool with the least arguments under an ask rule, its request is listed as pending."

// word is the text of every argument that need not name something.
const word = "ocsnap"

// ToolFiles is what the tools' arguments name.
var ToolFiles = fixture.Join(fixture.Skill, runner.Files{"note.txt": word + "\n"})

// Asking is how a runtime runs a turn under a rule that asks about everything.
type Asking struct {
	// Start begins a turn in a new session. Its end refuses the requests of these ids.
	Start func(reply mockmodel.Reply) (session string, end func(requests []string))
	// Settled picks the events after which a tool call will ask for no permission.
	Settled runner.Filter
	// Lists are the operations that list pending requests. One with a slot takes the session.
	Lists []string
}

// EveryTool has the model call each tool that it is offered. No request is granted, and an
// argument names only a file of the Location or the mock model, so a tool that does not ask is harmless too.
func EveryTool(t *runner.T, offered []mockmodel.Tool, a Asking) {
	arguments := map[string]string{}
	var names []string
	for _, tool := range offered {
		schema, err := contract.ParseValue(tool.Parameters)
		t.Must(err)
		names, arguments[tool.Name] = append(names, tool.Name), string(least(schema, "", knownTexts(t)))
	}
	slices.Sort(names)
	asked := map[string]bool{}
	blame(t, "while a call of %s waits for permission", names, func(some []string) Fault {
		var reply mockmodel.Reply
		for _, name := range some {
			reply.Calls = append(reply.Calls, mockmodel.ToolCall{ID: "call_" + rand.Text(), Name: name, Arguments: arguments[name]})
		}
		session, end := a.Start(reply)
		var requests []string
		for _, call := range reply.Calls {
			e := t.Events().Peek("", runner.InSession(session), runner.Containing(call.ID), func(e runner.Event) bool {
				return e.Type == "permission.asked" || a.Settled(e)
			})
			if e.Type == "permission.asked" {
				requests, asked[call.Name] = append(requests, runner.EventData[struct{ ID string }](t, e).ID), true
			}
		}
		fault := a.listed(t, session, requests)
		end(requests)
		return fault
	})
	silent := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return asked[name] })
	t.Logf("these tools did not ask: %v", silent)
	t.True(len(asked) > len(silent), "most tools did not ask for permission: %v", silent)
}

func (a Asking) listed(t *runner.T, session string, requests []string) Fault {
	for _, list := range a.Lists {
		var opts []runner.Option
		if op := t.Spec().Find(list); op != nil && len(op.Slots()) > 0 {
			opts = append(opts, runner.Path(session))
		}
		res := t.Try(list, opts...)
		if res.Status != http.StatusOK {
			return statusFault(list, res)
		}
		if slices.ContainsFunc(requests, func(id string) bool { return !bytes.Contains(res.Body, []byte(id)) }) {
			return Fault{list, "lacks the request"}
		}
	}
	return Fault{}
}

// knownTexts holds the arguments that a tool looks at before it asks.
func knownTexts(t *runner.T) map[string]string {
	note := filepath.Join(t.Dir(), "note.txt")
	return map[string]string{
		"path": note, "filePath": note, "newString": "changed", "command": "true", "url": t.ModelURL(),
		"id": "greet", "name": "greet", "agent": "general", "subagent_type": "general",
	}
}

// least returns a value with only what a schema requires, and one item in each list.
func least(schema *contract.Node, name string, texts map[string]string) json.RawMessage {
	if arms := api.Arms(schema); len(arms) > 0 {
		schema = arms[0]
	}
	if first := schema.At("/enum/0"); first != nil {
		return encode(first)
	}
	switch schema.Get("type").Text() {
	case "object":
		members := map[string]json.RawMessage{}
		for required := range schema.Get("required").Items() {
			members[required.Text()] = least(schema.Get("properties").Get(required.Text()), required.Text(), texts)
		}
		return encode(members)
	case "array":
		return encode([]json.RawMessage{least(schema.Get("items"), name, texts)})
	case "boolean":
		return encode(false)
	case "integer", "number":
		return encode(1)
	}
	return encode(cmp.Or(texts[name], word))
}
