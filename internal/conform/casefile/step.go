package casefile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

type step struct {
	Call          string `json:"call"`
	Connect       string `json:"connect"`
	Path          data   `json:"path"`
	Query         data   `json:"query"`
	Headers       data   `json:"headers"`
	Body          data   `json:"body"`
	Raw           data   `json:"raw"`
	NoAuth        bool   `json:"noAuth"`
	NoLocation    bool   `json:"noLocation"`
	Invalid       bool   `json:"invalid"`
	Status        status `json:"status"`
	Together      bool   `json:"together"`
	ExpectHeaders data   `json:"expectHeaders"`

	Shows []string `json:"shows"`

	Session data           `json:"session"`
	Prompt  string         `json:"prompt"`
	Replies data           `json:"replies"`
	When    data           `json:"when"`
	Release string         `json:"release"`
	Settle  string         `json:"settle"`
	Asked   mockmodel.Kind `json:"asked"`
	As      string         `json:"as"`
	Of      string         `json:"of"`

	Await    string   `json:"await"`
	Absent   string   `json:"absent"`
	Sequence []string `json:"sequence"`
	Where    data     `json:"where"`

	Write   string `json:"write"`
	Content string `json:"content"`
	Read    string `json:"read"`

	Send    string `json:"send"`
	Receive string `json:"receive"`
	SkipTo  string `json:"skipTo"`
	Binary  string `json:"binary"`
	Close   int    `json:"close"`
	Closed  int    `json:"closed"`
	Reason  data   `json:"reason"`
	On      string `json:"on"`

	Expect   data     `json:"expect"`
	Differs  data     `json:"differs"`
	Contains data     `json:"contains"`
	Lacks    data     `json:"lacks"`
	Count    data     `json:"count"`
	Present  []string `json:"present"`
	Missing  []string `json:"missing"`
	Keep     data     `json:"keep"`

	verb    string
	pointer string // within its case
	tree    *jsontree.Value
}

const (
	requestKeys = " path query headers noAuth noLocation invalid status expectHeaders shows "
	checkKeys   = " expect differs contains lacks count present missing keep "
)

// verbs has the keys that go with each. Of two verbs in a step, the first here
// counts, so that prompt can take replies and settle.
var verbs = []struct{ name, keys string }{
	{"call", requestKeys + "body raw together" + checkKeys},
	{"connect", requestKeys + "as" + checkKeys},
	{"session", "as shows" + checkKeys},
	{"prompt", "of body replies settle shows" + checkKeys},
	{"replies", "of when"},
	{"release", ""},
	{"settle", "of" + checkKeys},
	{"quiet", ""},
	{"asked", "of" + checkKeys},
	{"await", "of where" + checkKeys},
	{"absent", "of where"},
	{"sequence", "of where"},
	{"write", "content"},
	{"read", checkKeys},
	{"send", "on"}, {"receive", "on"}, {"skipTo", "on"}, {"binary", "on"}, {"ping", "on"}, {"close", "on"}, {"closed", "on reason"},
}

const (
	// The names that no step has to keep.
	dirName     = "dir"
	uniqueName  = "unique"
	sessionName = "sessionID"

	awaitIdle = "POST /api/experimental/session/{sessionID}/wait"
)

func (s *step) has(key string) bool {
	v := s.tree.Get(key)
	return v != nil && v.Kind != jsontree.Null
}

func (s *step) is(verbs ...string) bool { return slices.Contains(verbs, s.verb) }

func (s *step) keptSession() string { return cmp.Or(s.As, sessionName) }

func (c *Case) uses(verbs ...string) bool {
	return slices.ContainsFunc(c.Steps, func(s *step) bool { return s.is(verbs...) })
}

// operation returns the one that the step calls, or "".
func (s *step) operation() string {
	return map[string]string{
		"call": s.Call, "connect": s.Connect, "session": scene.CreateSession, "prompt": scene.SendPrompt, "settle": awaitIdle, "quiet": listActive,
	}[s.verb]
}

// events returns the types that the step names.
func (s *step) events() []string {
	return slices.DeleteFunc(append([]string{s.Await, s.Absent}, s.Sequence...), func(name string) bool { return name == "" })
}

func (s *step) writes() bool { return !strings.HasPrefix(s.operation(), "GET ") }

// slots returns the names of the parameters in the operation's path, as the step spells them.
func (s *step) slots() (names []string) {
	for segment := range strings.SplitSeq(s.operation(), "/") {
		if strings.HasPrefix(segment, "{") || segment == "*" {
			names = append(names, strings.Trim(segment, "{}"))
		}
	}
	return names
}

// pathValues are by default the names that are called like the parameters.
func (s *step) pathValues() (values []*jsontree.Value) {
	switch {
	case s.has("path"):
		return s.Path.Items
	case s.Of != "":
		return []*jsontree.Value{jsontree.NewString(s.Of)}
	}
	for _, name := range s.slots() {
		values = append(values, jsontree.NewString("$"+name))
	}
	return values
}

// body returns what the step sends as JSON, or nil.
func (s *step) body() *jsontree.Value {
	var body *jsontree.Value
	switch s.verb {
	case "session":
		// A title spares the server a request to the model.
		if body = s.Session.Clone(); body.Get("title") == nil {
			body.Set("title", jsontree.NewString("conformance"))
		}
	case "prompt":
		if body = (&jsontree.Value{Kind: jsontree.Object}); s.has("body") {
			body = s.Body.Clone()
		}
		body.Set("text", jsontree.NewString(s.Prompt))
	default:
		body = s.Body.Value
	}
	return body
}
