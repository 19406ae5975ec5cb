package mockmodel

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

// completion is a whole chat answer or one chunk of a streamed one.
type completion struct {
	ID      string   `json:"id"`
	Object  string   `json:"object"`
	Created int64    `json:"created"`
	Model   string   `json:"model"`
	Choices []choice `json:"choices"`
	// Usage is absent from a stream that did not ask for it, and otherwise null until the last chunk.
	Usage **wireUsage `json:"usage,omitempty"`
}

type choice struct {
	Index        int     `json:"index"`
	Delta        *delta  `json:"delta,omitempty"`
	Message      *delta  `json:"message,omitempty"`
	FinishReason *string `json:"finish_reason"`
}

type delta struct {
	Role      string     `json:"role,omitempty"`
	Reasoning string     `json:"reasoning_content,omitempty"`
	Content   string     `json:"content,omitempty"`
	ToolCalls []wireCall `json:"tool_calls,omitempty"`
}

type wireUsage struct {
	Prompt        int `json:"prompt_tokens"`
	Completion    int `json:"completion_tokens"`
	Total         int `json:"total_tokens"`
	PromptDetails struct {
		Cached int `json:"cached_tokens"`
	} `json:"prompt_tokens_details"`
	CompletionDetails struct {
		Reasoning int `json:"reasoning_tokens"`
	} `json:"completion_tokens_details"`
}

func (m *Model) serveChat(w http.ResponseWriter, r *http.Request) {
	var wire chatRequest
	req, ok := readRequest(w, r, &wire)
	if !ok {
		return
	}
	wire.fill(&req)
	reply, serial := m.take(req)
	answer := chatAnswer{w: w, reply: reply, serial: serial, model: req.Model, created: time.Now().Unix(), counted: !wire.Stream || wire.StreamOptions.IncludeUsage}
	switch {
	case wire.Stream && reply.Status == 0:
		answer.stream(r)
	case !refused(w, r, reply):
		answer.whole()
	}
}

// chatAnswer writes one reply in the OpenAI chat completion format.
type chatAnswer struct {
	w       http.ResponseWriter
	reply   Reply
	serial  int
	model   string
	created int64
	// counted says that the answer reports its usage.
	counted bool
}

func (a chatAnswer) whole() {
	message := &delta{Role: "assistant", Reasoning: a.reply.Reasoning, Content: a.reply.Text + a.reply.Rest, ToolCalls: a.calls()}
	writeJSON(a.w, http.StatusOK, a.completion("chat.completion", []choice{{Message: message, FinishReason: new(a.finish())}}, a.usage()))
}

func (a chatAnswer) stream(r *http.Request) {
	a.w.Header().Set("Content-Type", "text/event-stream")
	a.w.Header().Set("Cache-Control", "no-store")
	a.delta(delta{Role: "assistant"})
	if a.reply.Reasoning != "" {
		a.delta(delta{Reasoning: a.reply.Reasoning})
	}
	a.text(a.reply.Text)
	for _, call := range a.calls() {
		a.delta(delta{ToolCalls: []wireCall{call}})
	}
	if !a.reply.Hold.pass(r.Context()) {
		return
	}
	a.text(a.reply.Rest)
	if a.reply.Cut {
		return
	}
	a.chunk([]choice{{Delta: &delta{}, FinishReason: new(a.finish())}}, nil)
	if a.counted {
		a.chunk([]choice{}, a.usage())
	}
	fmt.Fprint(a.w, "data: [DONE]\n\n")
}

func (a chatAnswer) text(text string) {
	if text != "" {
		a.delta(delta{Content: text})
	}
}

func (a chatAnswer) delta(d delta) { a.chunk([]choice{{Delta: &d}}, nil) }

// chunk ignores write errors: they mean that the server has hung up, which an
// interrupt does on purpose.
func (a chatAnswer) chunk(choices []choice, usage *wireUsage) {
	fmt.Fprint(a.w, "data: ")
	_ = json.NewEncoder(a.w).Encode(a.completion("chat.completion.chunk", choices, usage))
	fmt.Fprint(a.w, "\n")
	_ = http.NewResponseController(a.w).Flush()
}

func (a chatAnswer) completion(object string, choices []choice, usage *wireUsage) completion {
	c := completion{ID: fmt.Sprintf("chatcmpl-%d", a.serial), Object: object, Created: a.created, Model: a.model, Choices: choices}
	if a.counted {
		c.Usage = &usage
	}
	return c
}

func (a chatAnswer) calls() []wireCall {
	var calls []wireCall
	for i, call := range a.reply.Calls {
		calls = append(calls, wireCall{
			Index:    i,
			ID:       cmp.Or(call.ID, fmt.Sprintf("call_%d_%d", a.serial, i)),
			Type:     "function",
			Function: wireFunction{Name: call.Name, Arguments: call.Arguments},
		})
	}
	return calls
}

func (a chatAnswer) finish() string {
	if len(a.reply.Calls) > 0 {
		return cmp.Or(a.reply.Finish, "tool_calls")
	}
	return cmp.Or(a.reply.Finish, "stop")
}

func (a chatAnswer) usage() *wireUsage {
	u := cmp.Or(a.reply.Usage, &Usage{Input: 10, Output: 5})
	wire := &wireUsage{Prompt: u.Input, Completion: u.Output, Total: u.Input + u.Output}
	wire.PromptDetails.Cached = u.Cached
	wire.CompletionDetails.Reasoning = u.Reasoning
	return wire
}
