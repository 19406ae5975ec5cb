package mockmodel

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
)

// completion is a whole chat answer or one chunk of a streamed one.
type completion struct {
	ID      string     `json:"id"`
	Object  string     `json:"object"`
	Model   string     `json:"model"`
	Choices []choice   `json:"choices"`
	Usage   *wireUsage `json:"usage,omitempty"`
}

type choice struct {
	Index        int    `json:"index"`
	Delta        *delta `json:"delta,omitempty"`
	Message      *delta `json:"message,omitempty"`
	FinishReason string `json:"finish_reason,omitempty"`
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
	answer := chatAnswer{w: w, reply: reply, serial: serial, model: req.Model}
	switch {
	case wire.Stream && reply.Status == 0:
		answer.stream(r)
	case !refused(w, r, reply):
		answer.whole()
	}
}

// chatAnswer writes one reply in the OpenAI chat completion format.
type chatAnswer struct {
	w      http.ResponseWriter
	reply  Reply
	serial int
	model  string
}

func (a chatAnswer) whole() {
	message := &delta{Role: "assistant", Reasoning: a.reply.Reasoning, Content: a.reply.Text + a.reply.Rest, ToolCalls: a.calls()}
	writeJSON(a.w, http.StatusOK, a.completion("chat.completion", choice{Message: message, FinishReason: a.finish()}, a.usage()))
}

func (a chatAnswer) stream(r *http.Request) {
	a.w.Header().Set("Content-Type", "text/event-stream")
	a.w.Header().Set("Cache-Control", "no-store")
	a.chunk(choice{Delta: &delta{Role: "assistant"}}, nil)
	if a.reply.Reasoning != "" {
		a.chunk(choice{Delta: &delta{Reasoning: a.reply.Reasoning}}, nil)
	}
	a.text(a.reply.Text)
	for _, call := range a.calls() {
		a.chunk(choice{Delta: &delta{ToolCalls: []wireCall{call}}}, nil)
	}
	if !a.reply.Hold.pass(r.Context()) {
		return
	}
	a.text(a.reply.Rest)
	if a.reply.Cut {
		return
	}
	a.chunk(choice{Delta: &delta{}, FinishReason: a.finish()}, a.usage())
	fmt.Fprint(a.w, "data: [DONE]\n\n")
}

func (a chatAnswer) text(text string) {
	if text != "" {
		a.chunk(choice{Delta: &delta{Content: text}}, nil)
	}
}

// chunk ignores write errors: they mean that the server has hung up, which an
// interrupt does on purpose.
func (a chatAnswer) chunk(c choice, usage *wireUsage) {
	fmt.Fprint(a.w, "data: ")
	_ = json.NewEncoder(a.w).Encode(a.completion("chat.completion.chunk", c, usage))
	fmt.Fprint(a.w, "\n")
	_ = http.NewResponseController(a.w).Flush()
}

func (a chatAnswer) completion(object string, c choice, usage *wireUsage) completion {
	return completion{ID: fmt.Sprintf("chatcmpl-%d", a.serial), Object: object, Model: a.model, Choices: []choice{c}, Usage: usage}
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
