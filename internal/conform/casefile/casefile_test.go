package casefile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/conform/casefile"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
	"github.com/ocsnap/ocsnap/spec"
)

// head ends on line 4, with a session made.
const head = "id: a/b\nclaim: c\nsteps:\n  - session: {}\n"

func document(t *testing.T, edits ...string) *api.Model {
	t.Helper()
	doc, err := contract.Parse("document", []byte(strings.NewReplacer(edits...).Replace(string(spec.Document()))))
	if err != nil {
		t.Fatal(err)
	}
	return api.Of(doc)
}

func TestMistakesHaveTheirLine(t *testing.T) {
	documents := []*api.Model{document(t)}
	const info = "  - {call: GET /api/info, status: any, keep: {v: /version}}"
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := range 9 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 8))
	}
	for text, want := range map[string]string{
		"id: a/b\nclaim: c\nstepz:\n  - session: {}\n":         `:3: unknown key "stepz"; did you mean "steps"?`,
		"id: a b\nclaim: c\nsteps: [session: {}]\n":            `:1: "id": "a b" is not a slash path`,
		"id: a\nsteps: [session: {}]\n":                        `:1: this object needs the key "claim"`,
		"id: a\nclaim: c\nsteps: [prompt: hi]\n":               `:3: "prompt" needs a session`,
		"- id: a\n":                                            `:1: a case has the keys`,
		"# nothing\n":                                          `: the file holds no case`,
		"formatVersion: 2\n" + head:                            `:1: formatVersion 2 of ocsnap/case is newer`,
		"runtime: 1.x\n" + head:                                `:5: "session" is for opencode 2.x`,
		"files: {../x: a}\n" + head:                            `:1: "../x" is not a path within the case's folder`,
		"files: {/tmp/x: a}\n" + head:                          `:1: "/tmp/x" is not a path within`,
		"files: {'..\\x': a}\n" + head:                         `is not a path within`,
		"files: {a: x, a/b: y}\n" + head:                       `:1: "a" cannot be both a file and a folder`,
		"files: {opencode.json: x}\nconfig: {}\n" + head:       `:1: "config" is written to opencode.json too`,
		"```yaml\n" + head:                                     "remove the lines of ```",
		"id:\u00a0a\nclaim: c\n":                               `no-break spaces`,
		bomb:                                                   `YAML aliases expand past the limit of 2 MiB`,
		"a: &a [*a]\n":                                         `limit`,
		strings.Repeat("#", 3<<20):                             `larger than the limit of 2 MiB`,
		strings.Repeat(head+"---\n", 201):                      `more cases than the limit of 200`,
		head + "---\n" + head + "    expct: {}\n":              `:10: unknown key "expct"; did you mean "expect"?`,
		head + "claim: d\n":                                    `:5: `,
		head + "<<<<<<< ours\n":                                `:5: unresolved merge conflict`,
		head + "\t- call: x\n":                                 `indent with spaces`,
		head + "  - {call: GET /api/session/{sessionID}}\n":    `put quotes around`,
		head + "  - call: GET /api/sesion\n":                   `:5: unknown operation "GET /api/sesion"; did you mean "GET /api/session"?`,
		head + "  - {call: GET /api/session, shows: [limt]}\n": `:5: GET /api/session has no input "limt"; did you mean "limit"?`,
		head + "  - call: session.list\n":                      `:5: an operation is named by its method and path; did you mean "GET /api/session"?`,
		head + "  - call: GET /api/info\n    path: [x]\n":      `:6: GET /api/info takes 0 values in "path", not 1`,
		head + "  - call: GET /api/pty/{ptyID}\n":              `:5: the step needs "path", or an earlier step that keeps $ptyID`,
		head + "  - call: GET /api/info\n    await: x\n":       `:6: "await" does not go with "call"`,
		head + "  - call: GET /api/info\n    expect:\n":        `:6: "expect" has no value`,
		head + "  - call: GET /api/info\n    status: ok\n":     `:6: "status" must be a whole number`,
		head + "    together: true\n":                          `:5: "together" does not go with "session"`,
		head + "  - {call: GET /api/info, together: true}\n":   `:5: "together" must follow a "call"`,
		head + info + "\n  - {call: GET /api/info, together: true, query: {a: $v}}":     `:6: $v is kept by a call that is sent at the same time`,
		head + info + "\n  - prompt: $v":                                                `:6: $v may have no value`,
		head + info + strings.Repeat("\n  - {call: GET /api/info, together: true}", 32): `:37: more calls at once than the limit of 32`,
		head + "  - {connect: GET /api/info, status: any}\n":                            `:5: only "call" takes the status "any"`,
		head + "  - status: 200\n":                                                      `:5: this step does nothing`,
		head + "  - await: session.renmed\n":                                            `:5: unknown event "session.renmed"; did you mean "session.renamed"?`,
		head + "  - sequence:\n    - session.created\n    - form.repied":                `:7: unknown event "form.repied"; did you mean "form.replied"?`,
		head + "  - absent: session.renamed\n":                                          `:5: "absent" must follow`,
		head + "  - prompt: hi\n    expect:\n      /b: $sesionID\n":                     `:7: no earlier step keeps $sesionID; did you mean "$sessionID"?`,
		head + "  - {prompt: $later, keep: {later: /data/id}}\n":                        `:5: no earlier step keeps $later; known here: $dir, $sessionID`,
		head + "    expect:\n      /a: 1\n      data.id: 1\n":                           `:7: "data.id" is not a JSON Pointer`,
		head + "    keep: {id: data/id}\n":                                              `is not a JSON Pointer`,
		head + "    keep: {$id: /data/id}\n":                                            `:5: "$id" is not a name`,
		head + "    keep: {dir: /data/id}\n":                                            `:5: $dir is the case's folder`,
		head + "  - replies: [txt: a]\n":                                                `:5: unknown key "txt"; did you mean "text"?`,
		head + "  - replies:\n    - cut: true\n      status: 500\n":                     `:7: an error reply takes only`,
		head + "  - replies: [hold: first]\n  - release: frist\n":                       `:6: no earlier reply has the hold "frist"; did you mean "first"?`,
		head + "  - settle: suceeeded\n":                                                `did you mean "succeeded"?`,
		head + "  - send: x\n":                                                          `:5: "send" needs a socket`,
		head + "  - {write: ../x, content: x}\n":                                        `:5: "../x" is not a path within`,
		head + "  - read: /etc/passwd\n":                                                `:5: "/etc/passwd" is not a path within`,
	} {
		cases, err := casefile.Parse("c.yaml", []byte(text))
		if err == nil {
			err = cases[0].Vet(documents, nil)
		}
		if !badinput.Is(err) || !strings.HasPrefix(err.Error(), "c.yaml:") || !strings.Contains(err.Error(), want) {
			t.Errorf("%.200q: got %v, want %s", text, err, want)
		}
	}
}

func TestWhatARefreshRemovesIsNoMistake(t *testing.T) {
	accepted, candidate := document(t), document(t, `"/api/skill"`, `"/api/skills"`, `session.renamed"`, `session.retitled"`)
	c := parse(t, head+"  - call: GET /api/skill\n  - await: session.renamed\n")[0]
	if err := c.Vet([]*api.Model{candidate, accepted}, nil); err != nil {
		t.Errorf("beside the accepted document: %v", err)
	}
	var acknowledged []tolerance.Tolerance
	for _, line := range []string{"the document has no GET /api/skill", "the document has no event session.renamed"} {
		if c.Vet([]*api.Model{candidate}, acknowledged) == nil {
			t.Errorf("no error without a tolerance for %q", line)
		}
		acknowledged = append(acknowledged, tolerance.Tolerance{Case: c.ID, Mismatch: line})
	}
	if err := c.Vet([]*api.Model{candidate}, acknowledged); err != nil {
		t.Errorf("once acknowledged: %v", err)
	}
}

func TestReach(t *testing.T) {
	kept := head + "    keep: {x: /data/title}\n"
	for text, want := range map[string]string{
		"- {call: POST /api/session, body: {location: {directory: $dir}}}":                "",
		"- {prompt: hi, replies: [calls: [{name: read, arguments: {path: README.md}}]]}":  "",
		"- {call: GET /api/agent, query: {'location[directory]': $dir}}":                  "",
		"- {write: docs/a.md, content: x}":                                                "",
		"- {call: POST /api/session, body: {location: {directory: $x}}}":                  "sends the field location",
		"- {call: POST /api/session, body: {location: {directory: $dir/..}}}":             "sends the field location",
		"- {call: POST /api/session, body: {$x: {directory: /}}}":                         "sends the field $x",
		"- {call: POST /api/session, body: $x}":                                           "sends a body that is no object",
		"- {call: POST /api/session, raw: '{}'}":                                          "sends a body that is no object",
		"- {call: POST /api/session, body: {}, noLocation: true}":                         "leaves the folder to the server",
		"- session: {location: {directory: /}}":                                           "sends the field location",
		"- {prompt: hi, body: {files: [uri: 'file:///x']}}":                               "sends the field files",
		"- {call: GET /api/agent, query: {'location[directory]': /}}":                     "sends the parameter location[directory]",
		"- {call: GET /api/agent, headers: {X-Opencode-Directory: /}}":                    "sends the header X-Opencode-Directory",
		"- {call: GET /api/fs/read/*, path: [a]}":                                         "calls GET /api/fs/read/*",
		"- {call: 'POST /api/session/{sessionID}/shell', body: {}}":                       "calls POST",
		"- {call: 'POST /api/session/{sessionID}/move', body: {}}":                        "calls POST",
		"- {call: 'PUT /api/session/{sessionID}/environment', body: {}}":                  "calls PUT",
		"- {call: 'PUT /api/experimental/mcp/{server}', path: [a], body: {}}":             "calls PUT",
		"- {call: 'POST /api/session/{sessionID}/tomorrow', body: {}}":                    "calls POST",
		"- {prompt: hi, replies: [calls: [{name: read, arguments: {path: ../a.md}}]]}":    "has the model call read",
		"- {prompt: hi, replies: [calls: [{name: read, arguments: {path: $x}}]]}":         "has the model call read",
		`- {prompt: hi, replies: [calls: [{name: read, arguments: '{"path":"/a.md"}'}]]}`: "has the model call read",
		"- {replies: [{text: a}, calls: [name: question, name: $x]]}":                     "has the model call $x",
		"- {replies: [text: a], when: {prompt: a}}":                                       "scripts the model for any session",
		"- {write: .opencode/agents/a.md, content: x}":                                    "writes .opencode/agents/a.md",
	} {
		if got := parse(t, kept+"  "+text)[0].Runnable().Reach; want == "" && got != "" || want != "" && !strings.HasPrefix(got, "line 6 of the case "+want) {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
	for _, furniture := range []string{"config: {}", "files: {opencode.jsonc: x}", "files: {.git/config: x}"} {
		if parse(t, head+furniture)[0].Runnable().Reach == "" {
			t.Errorf("a case with %s is plain", furniture)
		}
	}
}
