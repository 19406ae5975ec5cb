package casefile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// A plain case reads and writes only the server's own records, so it needs no
// confined server. These lists allow, and so whatever ships later is not plain.
var (
	plainOperation = regexp.MustCompile(`^GET (/api(/experimental)?)?/(` +
		`info|location|path|global/health|config|project|agent(/\{\w+\})?|model(/default)?|provider(/\{\w+\})?|command|skill|plugin|form|question|permission(/request|/saved)?|` +
		`session(/active|/stats|/status)?|` +
		`session/\{sessionID\}(/(context|export|children|inbox|instructions/entries|(message|form|permission)(/\{\w+\})?))?)$` +
		`|^(POST|PUT|PATCH|DELETE) (/api(/experimental)?)?/session(/\{sessionID\}(/(` +
		`fork|agent|model|prompt|synthetic|compact|wait|view|interrupt|abort|(inbox|instructions/entries)/\{\w+\}|(form|permission)(/\{\w+\}(/reply)?)?))?)?$`)
	plainQuery = strings.Fields("limit order search parentID archived cursor type project projectID message resume sanitize")
	plainBody  = strings.Fields("id parentID title agent model metadata permissions archived before text description delivery resume idle " +
		"value fields answer action resources save decision message")
	plainHeaders = strings.Fields("accept content-type origin authorization user-agent")
	plainFile    = regexp.MustCompile(`^(\w[\w-]*/)*\w[\w-]*\.(md|txt)$`)

	startsTurn   = regexp.MustCompile(`/(prompt|synthetic|compact)$`)
	makesSession = regexp.MustCompile(`^POST (/api)?/session(/\{sessionID\}/fork)?$`)
)

// Plain reports whether a plain case may call an operation.
func Plain(operation string) bool { return plainOperation.MatchString(operation) }

// reach says how the case could get at files or programs, or returns "" for a plain one.
// It goes by what is written, since a $name could stand for anything.
func (c *Case) reach() string {
	if c.Config.Is(jsontree.Object) {
		return "the case has configuration"
	}
	for name := range c.Files {
		if !plainFile.MatchString(name) {
			return "the case has a file that could be configuration or a program"
		}
	}
	for _, s := range c.Steps {
		if how := s.reach(); how != "" {
			return fmt.Sprintf("line %d of the case %s", s.tree.Place.Line, how)
		}
	}
	return ""
}

func (s *step) reach() string {
	switch operation := s.operation(); {
	case s.is("write") && !plainFile.MatchString(s.Write):
		return "writes " + s.Write
	case s.has("when") && s.Of == "" && s.When.Get("session") == nil:
		return "scripts the model for any session"
	case operation != "" && (s.is("connect") || !plainOperation.MatchString(operation)):
		return "calls " + operation
	case s.has("raw"), s.Body.Value != nil && s.Body.Kind != jsontree.Object:
		return "sends a body that is no object"
	case s.NoLocation:
		return "leaves the folder to the server"
	}
	for _, m := range s.Query.members() {
		ownFolder := (m.Key == "directory" || m.Key == "location[directory]") && soleName(m.Value) == dirName
		if !ownFolder && !slices.Contains(plainQuery, m.Key) {
			return "sends the parameter " + m.Key
		}
	}
	for _, m := range s.Headers.members() {
		if !slices.Contains(plainHeaders, strings.ToLower(m.Key)) {
			return "sends the header " + m.Key
		}
	}
	for _, m := range (data{s.body()}).members() {
		ownFolder := m.Key == "location" && string(m.Value.Append(nil)) == `{"directory":"$dir"}`
		if !ownFolder && !slices.Contains(plainBody, m.Key) {
			return "sends the field " + m.Key
		}
	}
	for _, call := range (data{subject{value: s.Replies.Value}.at("/*/calls/*")}).items() {
		if !plainCall(call) {
			return "has the model call " + call.Get("name").Text
		}
	}
	return ""
}

func (d data) items() []*jsontree.Value {
	if d.Value == nil {
		return nil
	}
	return d.Items
}

func plainCall(call *jsontree.Value) bool {
	arguments := call.Get("arguments")
	switch call.Get("name").Text {
	case "question":
		return true
	case "read":
		path := arguments.Get("path")
		return path != nil && len(arguments.Members) == 1 && plainFile.MatchString(path.Text)
	}
	return false
}

func (c *Case) readOnly() bool {
	return !c.furnished() && !slices.ContainsFunc(c.Steps, func(s *step) bool { return !s.is("call") || s.writes() })
}

// guard checks what only the values of a plain case's request show.
func (p *player) guard(s *step, path []string, body *jsontree.Value) {
	for _, value := range path {
		// A server would resolve these, and reach another route.
		if value == "" || value == "." || value == ".." {
			p.t.Must(fmt.Errorf("line %d: %q cannot be a value in a path", s.tree.Place.Line, value))
		}
	}
	if !p.t.Attached() {
		return
	}
	// The runner lets such a request through if a case says that it will be refused.
	if startsTurn.MatchString(s.operation()) {
		p.t.Skipf("line %d of the case could start a turn, so it needs a server that ocsnap launches", s.tree.Place.Line)
	}
	// Even reading a session opens its folder, and creating one under a taken id returns that one.
	foreign := len(path) > 0 && slices.Contains(s.slots(), sessionName) && !p.sessions[path[0]]
	if makesSession.MatchString(s.operation()) {
		for _, key := range []string{"id", "parentID"} {
			foreign = foreign || body.Get(key) != nil && !p.sessions[body.Get(key).Text]
		}
	}
	if foreign {
		p.t.Skipf("line %d of the case names a session that it did not make, so it needs a server that ocsnap launches", s.tree.Place.Line)
	}
}
