package mockmodel

import (
	"encoding/json"
	"fmt"

	"github.com/ocsnap/ocsnap/internal/userfile"
)

var scriptKind = userfile.Kind{Name: "mock-script", Version: 1}

type scriptFile struct {
	Rules []fileRule `json:"rules"`
}

type fileRule struct {
	When    Match       `json:"when"`
	Once    bool        `json:"once"`
	Replies []fileReply `json:"replies"`
}

type fileReply struct {
	Reasoning string     `json:"reasoning"`
	Text      string     `json:"text"`
	Calls     []fileCall `json:"calls"`
	Hold      string     `json:"hold"`
	Rest      string     `json:"rest"`
	Usage     *Usage     `json:"usage"`
	Finish    string     `json:"finish"`
	Cut       bool       `json:"cut"`
	Status    int        `json:"status"`
}

type fileCall struct {
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}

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
		var replies []Reply
		for j, written := range rule.Replies {
			if field, problem := rule.problem(j); problem != "" {
				return nil, file.Errorf(fmt.Sprintf("%s/%d%s", pointer, j, field), "%s", problem)
			}
			replies = append(replies, written.reply(m.holds))
		}
		if rule.Once {
			m.Queue(rule.When, replies...)
		} else {
			m.Rule(rule.When, replies...)
		}
	}
	return m, nil
}

// A Mistake is a written reply that would not do what its author meant.
type Mistake struct {
	// Pointer is the place within the list of replies.
	Pointer, Problem string
}

func (m *Mistake) Error() string { return m.Problem }

// Replies reads a list that is written as in a script file, for [Model.Queue].
// It adds the holds that they name to holds.
func Replies(kind Kind, list []byte, holds map[string]*Hold) (replies []Reply, err error) {
	rule := fileRule{When: Match{Kind: kind}, Once: true}
	if err := json.Unmarshal(list, &rule.Replies); err != nil {
		return nil, err
	}
	for i, written := range rule.Replies {
		if field, problem := rule.problem(i); problem != "" {
			return nil, &Mistake{fmt.Sprintf("/%d%s", i, field), problem}
		}
		replies = append(replies, written.reply(holds))
	}
	return replies, nil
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
	case r.Status != 0 && streams:
		return "/status", `an error reply takes only "text", its message, and "hold"; remove the other keys`
	case fixedAnswer && (streams || r.Text != "" && r.Status == 0):
		return "", fmt.Sprintf(`the answer to %s requests is fixed; a reply can only give "status" or "hold"`, rule.When.Kind)
	case r.Cut && (r.Finish != "" || r.Usage != nil):
		return "/cut", `a cut stream never gets to "finish" or "usage"; remove them`
	case r.Usage != nil && (r.Usage.Cached > r.Usage.Input || r.Usage.Reasoning > r.Usage.Output):
		return "/usage", `"input" includes "cached", and "output" includes "reasoning"`
	}
	return "", ""
}

func (r fileReply) reply(holds map[string]*Hold) Reply {
	reply := Reply{Reasoning: r.Reasoning, Text: r.Text, Rest: r.Rest, Usage: r.Usage, Finish: r.Finish, Cut: r.Cut, Status: r.Status}
	for _, call := range r.Calls {
		reply.Calls = append(reply.Calls, ToolCall{ID: call.ID, Name: call.Name, Arguments: call.arguments()})
	}
	if r.Hold != "" {
		if holds[r.Hold] == nil {
			holds[r.Hold] = NewHold()
		}
		reply.Hold = holds[r.Hold]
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
