package explore

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/casefile"
	"github.com/ocsnap/ocsnap/internal/document/api"
)

// This file is all that a sequence can do and say. What it does not list is not
// sent, so neither is a write or a field that ships later.

var (
	// wideWrites act on the sequence's own folder, or on the grants of its project.
	wideWrites = regexp.MustCompile(`^(POST|DELETE) /api/session/\{sessionID\}/(revert(/stage|/commit)?|background|move)$` +
		`|^(PATCH|DELETE) /api/permission/saved/\{\w+\}$`)
	// unwantedReads dial out, download a program or start one that stays.
	unwantedReads = regexp.MustCompile(`/(find|usage|voice|console|tui|terminal|persistent-pty|auth)(/|$)`)
)

// A clearance says what an operation may be sent.
type clearance int

const (
	forbidden clearance = iota
	// plain operations touch only the server's records, and run in any seal.
	plain
	// wide ones need the confined seal.
	wide
	// idsOnly is a wide read of which nothing is known, such as a new one. It gets
	// only ids that the server gave, and words that its document lists.
	idsOnly
)

func clearanceOf(op *api.Operation) clearance {
	switch name := op.String(); {
	case op.Transport != api.HTTP || !strings.HasPrefix(op.Path, "/api/"):
		return forbidden
	case casefile.Plain(name):
		return plain
	case wideWrites.MatchString(name):
		return wide
	case op.Method == "GET" && !unwantedReads.MatchString(op.Path):
		return idsOnly
	}
	return forbidden
}

// texts are awkward to store, search and frame. None has a mark that starts a
// mention, a command, a variable, a path or a URL.
var texts = []string{
	simplestText, "b", "hello world", "", " ", " padded ", "0", "null", "100%", "a_b", `say "hi"`, "it's", "[a",
	"two\nlines", "\n\n", "tab\there", "nul\x00", "café", "日本語", "🙂", "line\u2028end", strings.Repeat("long ", 300),
}

const simplestText = "a"

var (
	// textFields take one of texts.
	textFields = strings.Fields("title text description message search label placeholder default value pattern")
	// idFields take an id of the kind that their pattern names.
	idFields = strings.Fields("id parentID before messageID from to")
	// shapedFields take what their schema lists, a boolean, a number, or a list or an object of allowed fields.
	shapedFields = strings.Fields("delivery resume archived decision order type sanitize idle fields required hidden when op " +
		"format minLength maxLength minimum maximum minItems maxItems options custom")
	// wideFields make a case need the confined seal.
	wideFields = strings.Fields("messageID from to files agents directory")

	// keys are those of the objects that a client fills as it likes.
	keys = []string{"q0", "a", "b"}

	numbers = strings.Fields("0 1 2 -1 0.5 1000 9007199254740991")

	agents = []string{`"build"`, `"plan"`, `"general"`, `"absent"`}

	// chosenFields take one of these JSON values.
	chosenFields = map[string][]string{
		"agent": agents, "agentID": agents, "providerID": {`"mock"`, `"absent"`},
		"model": {
			`{"providerID":"mock","id":"m"}`, `{"providerID":"mock","id":"alias"}`,
			`{"providerID":"mock","id":"m","variant":"absent"}`, `{"providerID":"mock","id":"absent"}`,
		},
		// No rule names a tool that runs a command, writes or dials, nor all tools.
		"permissions": {
			askingRules, `[]`, `[{"action":"read","resource":"*","effect":"deny"}]`, `[{"action":"question","resource":"*","effect":"ask"}]`,
			`[{"action":"probe","resource":"*","effect":"ask"},{"action":"probe","resource":"a","effect":"allow"}]`,
		},
		"action": {`"probe"`, `"read"`}, "resource": {`"*"`, `"a"`}, "resources": {`["a"]`, `["a","b"]`, `["README.md"]`, `[]`}, "save": {`["*"]`, `["a"]`, `[]`},
		"key": {`"q0"`, `"a"`, `"b"`}, "limit": {`"1"`, `"2"`, `"200"`, `"0"`},
		"directory": {`"$dir"`},
		"agents":    {`[{"name":"plan"}]`, `[]`},
		"files":     {`true`, `false`, `[{"uri":"data:text/plain;base64,YQ==","name":"a.txt"}]`, `[]`},
	}

	// plainCalls and wideCalls are all that the model asks of tools. Their arguments are fixed.
	plainCalls = []string{
		`{"name":"read","arguments":{"path":"README.md"}}`,
		`{"name":"read","arguments":{"path":"absent.md"}}`,
		`{"name":"question","arguments":{"questions":[{"question":"Which?","header":"Pick","options":[{"label":"a","description":"first"},{"label":"b","description":"second"}]}]}}`,
		`{"name":"question","arguments":{}}`,
	}
	wideCalls = slices.Concat(plainCalls, []string{
		`{"name":"write","arguments":{"path":"notes.md","content":"first"}}`,
		`{"name":"write","arguments":{"path":"README.md","content":"second"}}`,
		`{"name":"subagent","arguments":{"agent":"general","description":"errand","prompt":"say ok"}}`,
		`{"name":"absent","arguments":{}}`,
	})
)

const askingRules = `[{"action":"read","resource":"*","effect":"ask"},{"action":"probe","resource":"*","effect":"ask"}]`
