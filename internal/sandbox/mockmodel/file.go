package mockmodel

import (
	"encoding/json"
	"fmt"
	"regexp"

	"github.com/ocsnap/ocsnap/internal/userfile"
)

var scriptKind = userfile.Kind{Name: "mock-script", Version: 1}

type scriptFile struct {
	Rules []fileRule `json:"rules" userfile:"required"`
}

type fileRule struct {
	When    Match       `json:"when"`
	Once    bool        `json:"once"`
	Replies []fileReply `json:"replies" userfile:"required"`
}

type fileReply struct {
	Reasoning string     `json:"reasoning"`
	Text      string     `json:"text"`
	Calls     []fileCall `json:"calls"`
	Hold      string     `json:"hold"`
	Rest      string     `json:"rest"`
	Usage     *Usage     `json:"usage"`
	Finish    string     `json:"finish" userfile:"oneof=stop length tool_calls content_filter"`
	Cut       bool       `json:"cut"`
	Status    int        `json:"status"`
}

type fileCall struct {
	ID        string          `json:"id"`
	Name      string          `json:"name" userfile:"required"`
	Arguments json.RawMessage `json:"arguments"`
}

// holdName fits in one segment of a URL's path.
var holdName = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

// Load returns a mock that follows the script file at path. Errors are bad input.
func Load(path string) (*Model, error) {
	var parsed scriptFile
	file, err := scriptKind.Read(path, &parsed)
	if err != nil {
		return nil, err
	}
	m := New()
	for i, rule := range parsed.Rules {
		pointer := fmt.Sprintf("/rules/%d/replies", i)
		if len(rule.Replies) == 0 {
			return nil, file.Errorf(pointer, "a rule needs at least one reply; add one or remove the rule")
		}
		var replies []Reply
		for j, written := range rule.Replies {
			if field, problem := rule.problem(j); problem != "" {
				return nil, file.Errorf(fmt.Sprintf("%s/%d%s", pointer, j, field), "%s", problem)
			}
			replies = append(replies, m.replyFrom(written))
		}
		if rule.Once {
			m.Queue(rule.When, replies...)
		} else {
			m.Rule(rule.When, replies...)
		}
	}
	return m, nil
}

// problem says why a rule's reply would not do what its author meant, and
// where in the reply. It is empty for a sound one.
func (rule fileRule) problem(index int) (pointer, problem string) {
	r := rule.Replies[index]
	streams := r.Reasoning != "" || len(r.Calls) > 0 || r.Rest != "" || r.Usage != nil || r.Finish != "" || r.Cut
	fixedAnswer := rule.When.Kind == Image || rule.When.Kind == Decision
	switch {
	case index > 0 && !rule.Once && len(rule.Replies[index-1].Calls) == 0:
		return "", `this reply is never sent, since the one before it calls no tool and so ends the turn; ` +
			`to answer successive requests in order, give the rule "once": true`
	case r.Status != 0 && (r.Status < 400 || r.Status > 599):
		return "/status", fmt.Sprintf("status %d is no error; use 400 to 599, or leave it out", r.Status)
	case r.Status != 0 && streams:
		return "/status", `an error reply takes only "text", its message, and "hold"; remove the other keys`
	case fixedAnswer && (streams || r.Text != "" && r.Status == 0):
		return "", fmt.Sprintf(`the answer to %s requests is fixed; a reply can only give "status" or "hold"`, rule.When.Kind)
	case r.Hold != "" && !holdName.MatchString(r.Hold):
		return "/hold", "a hold's name is made of letters, digits, - and _"
	case r.Cut && (r.Finish != "" || r.Usage != nil):
		return "/cut", `a cut stream never gets to "finish" or "usage"; remove them`
	case r.Usage != nil && !r.Usage.sound():
		return "/usage", `counts must not be negative; "input" includes "cached", and "output" includes "reasoning"`
	}
	return "", ""
}

func (u Usage) sound() bool {
	return 0 <= u.Cached && u.Cached <= u.Input && 0 <= u.Reasoning && u.Reasoning <= u.Output
}

func (m *Model) replyFrom(r fileReply) Reply {
	reply := Reply{Reasoning: r.Reasoning, Text: r.Text, Rest: r.Rest, Usage: r.Usage, Finish: r.Finish, Cut: r.Cut, Status: r.Status}
	for _, call := range r.Calls {
		reply.Calls = append(reply.Calls, ToolCall{ID: call.ID, Name: call.Name, Arguments: call.arguments()})
	}
	if r.Hold != "" {
		if m.holds[r.Hold] == nil {
			m.holds[r.Hold] = NewHold()
		}
		reply.Hold = m.holds[r.Hold]
	}
	return reply
}

// arguments sends a string as it is, so that a script can give broken JSON.
func (c fileCall) arguments() string {
	text := "{}"
	if len(c.Arguments) > 0 && json.Unmarshal(c.Arguments, &text) != nil {
		return string(c.Arguments)
	}
	return text
}
