package mockmodel

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

func serve(t *testing.T, m *Model) string {
	server := httptest.NewServer(m)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

func post(ctx context.Context, t *testing.T, url, session, body string) *http.Response {
	t.Helper()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set("x-opencode-session", session)
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = res.Body.Close() })
	return res
}

func user(text string) string { return fmt.Sprintf(`{"role":"user","content":%q}`, text) }

const toolStep = `{"role":"assistant","content":null,"tool_calls":[{"id":"c","function":{"name":"read","arguments":"{}"}}]},
	{"role":"tool","tool_call_id":"c","content":"result"}`

func ask(ctx context.Context, t *testing.T, url, session string, messages ...string) *http.Response {
	t.Helper()
	return post(ctx, t, url+"/v1/chat/completions", session, `{"model":"m","stream":true,"messages":[`+strings.Join(messages, ",")+`]}`)
}

// heard gives a streamed answer in one line, up to a text or else to its end.
func heard(t *testing.T, res *http.Response, until string) string {
	t.Helper()
	if res.StatusCode != http.StatusOK {
		return res.Status
	}
	var words []string
	for lines := bufio.NewScanner(res.Body); lines.Scan(); {
		data, ok := strings.CutPrefix(lines.Text(), "data: ")
		if !ok || data == "[DONE]" {
			continue
		}
		var chunk completion
		if err := json.Unmarshal([]byte(data), &chunk); err != nil {
			t.Errorf("chunk %q: %v", data, err)
			break
		}
		c := chunk.Choices[0]
		words = append(words, c.Delta.Reasoning, c.Delta.Content)
		if c.FinishReason != nil {
			words = append(words, *c.FinishReason)
		}
		for _, call := range c.Delta.ToolCalls {
			words = append(words, call.Function.Name+call.Function.Arguments)
		}
		if until != "" && c.Delta.Content == until {
			break
		}
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func expect(t *testing.T, url, want string, messages ...string) {
	t.Helper()
	if got := heard(t, ask(t.Context(), t, url, "", messages...), ""); got != want {
		t.Errorf("answer to %s: got %q, want %q", messages, got, want)
	}
}

func TestSessionsInParallelKeepTheirScripts(t *testing.T) {
	m := New()
	url := serve(t, m)
	var sessions sync.WaitGroup
	for i := range 20 {
		sessions.Go(func() {
			id := fmt.Sprint("ses_", i)
			m.Queue(Match{Session: id}, Say(id+"-first"), Say(id+"-second"))
			for _, want := range []string{id + "-first", id + "-second", DefaultText} {
				if got := heard(t, ask(t.Context(), t, url, id, user("hi")), ""); got != want+" stop" {
					t.Errorf("got %q, want %q", got, want)
				}
			}
			if got := len(m.Requests(Match{Session: id})); got != 3 {
				t.Errorf("%s has %d recorded requests, want 3", id, got)
			}
		})
	}
	sessions.Wait()
}

func TestAForkIsNotTakenForItsOrigin(t *testing.T) {
	m := New()
	req := httptest.NewRequest(http.MethodPost, "/v1/chat/completions", strings.NewReader("{}"))
	req.Header.Set("X-Opencode-Session", "ses_origin")
	req.Header.Set("X-Opencode-Session-Id", "ses_fork")
	if m.ServeHTTP(httptest.NewRecorder(), req); m.All()[0].Session != "ses_fork" {
		t.Errorf("the request was recorded under %s", m.All()[0].Session)
	}
}

func TestSessionHeadersOf1x(t *testing.T) {
	for _, header := range []string{"X-Session-Id", "x-session-affinity"} {
		m := New()
		req := httptest.NewRequest(http.MethodPost, "/v1/chat/completions", strings.NewReader("{}"))
		req.Header.Set(header, "ses_old")
		m.ServeHTTP(httptest.NewRecorder(), req)
		if len(m.Requests(Match{Session: "ses_old"})) != 1 {
			t.Errorf("the request was not recorded under the session in %s", header)
		}
	}
}

func TestRuleGoesByStepAndIsNeverUsedUp(t *testing.T) {
	m := New()
	url := serve(t, m)
	m.Rule(Match{Prompt: "look"}, Call("read", map[string]string{"path": "a"}), Say("seen"))
	for range 2 {
		expect(t, url, `read{"path":"a"} tool_calls`, user("look here"))
		expect(t, url, "seen stop", user("look here"), toolStep)
	}
	expect(t, url, "ok stop", user("look here"), toolStep, toolStep)
	expect(t, url, "ok stop", user("look here"), toolStep, user("something else"))
	expect(t, url, `read{"path":"a"} tool_calls`, user("earlier"), toolStep, user("look again"))
}

func TestSideRequestsDoNotTakeATurnsReply(t *testing.T) {
	m := New()
	url := serve(t, m)
	m.Queue(Match{History: "marker"}, Say("scripted"))
	system := func(text string) string { return fmt.Sprintf(`{"role":"system","content":%q}`, text) }
	summary := strings.Join(strings.Fields(DefaultSummary), " ") + " stop"

	expect(t, url, DefaultTitle+" stop", system("You are a title generator."), user("marker"))
	expect(t, url, summary, user("marker"), user("Use this:\n<template>\n## Objective\n</template>"))
	expect(t, url, summary, system("You are a summarization agent."), user("marker"))
	expect(t, url, "scripted stop", system("You are an agent."), user("marker"), user("give it a title"))
}

func TestFailures(t *testing.T) {
	m := New()
	url := serve(t, m)
	m.Queue(Match{}, Fail(401), Reply{Text: "half", Cut: true}, Call("read", func() {}))
	expect(t, url, "401 Unauthorized", user("hi"))
	expect(t, url, "half", user("hi"))
	expect(t, url, "400 Bad Request", user("hi"))
	expect(t, url, "400 Bad Request", `{"role":"user","content":7}`)
	if res := post(t.Context(), t, url+"/v1/embeddings", "", "{}"); res.StatusCode != http.StatusNotFound {
		t.Errorf("an unknown route gave %s", res.Status)
	}
}

func TestHold(t *testing.T) {
	m := New()
	url := serve(t, m)
	released, dropped := NewHold(), NewHold()
	m.Queue(Match{}, Reply{Reasoning: "hm", Text: "early", Hold: released, Rest: "late"}, Reply{Hold: dropped})
	expired, cancel := context.WithCancel(t.Context())
	cancel()
	if released.Reached(expired) == nil {
		t.Error("the hold was reached before any request")
	}

	res := ask(t.Context(), t, url, "", user("hi"))
	if got := heard(t, res, "early"); got != "hm early" {
		t.Errorf("before the release: %q", got)
	}
	released.Release()
	released.Release()
	if got := heard(t, res, ""); got != "late stop" {
		t.Errorf("after the release: %q", got)
	}

	ctx, hangUp := context.WithCancel(t.Context())
	ask(ctx, t, url, "", user("hi"))
	if err := dropped.Reached(t.Context()); err != nil {
		t.Fatal(err)
	}
	hangUp()
	if err := dropped.Dropped(t.Context()); err != nil {
		t.Fatal(err)
	}
}

func TestAwait(t *testing.T) {
	m := New()
	url := serve(t, m)
	awaited := make(chan Request)
	go func() {
		req, _ := m.Await(t.Context(), Match{Session: "s"}, 2)
		awaited <- req
	}()
	ask(t.Context(), t, url, "s", user("one"))
	ask(t.Context(), t, url, "other", user("noise"))
	ask(t.Context(), t, url, "s", `{"role":"user","content":[{"type":"text","text":"two"},{"type":"image_url","image_url":{"url":"data:x"}}]}`, toolStep)
	want := []Message{
		{Role: "user", Text: "two", Images: []string{"data:x"}},
		{Role: "assistant", ToolCalls: []ToolCall{{ID: "c", Name: "read", Arguments: "{}"}}},
		{Role: "tool", Text: "result", ToolCallID: "c"},
	}
	if diff := cmp.Diff(want, (<-awaited).Messages); diff != "" {
		t.Error(diff)
	}

	expired, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := m.Await(expired, Match{Session: "s"}, 3); err == nil || !strings.Contains(err.Error(), `2 of 3 awaited requests (kind chat, session "s")`) {
		t.Errorf("awaiting a request that never comes: %v", err)
	}
}

func TestRecordIsBounded(t *testing.T) {
	m := New()
	for i := range 2 * maxRecorded {
		m.take(Request{Kind: Chat, Model: fmt.Sprint(i)})
	}
	kept := m.Requests(Match{})
	if len(kept) > maxRecorded || kept[len(kept)-1].Model != fmt.Sprint(2*maxRecorded-1) {
		t.Errorf("kept %d requests, the last being %s", len(kept), kept[len(kept)-1].Model)
	}
}

func TestLargeRequestsAreForgottenSooner(t *testing.T) {
	m, body := New(), make([]byte, 1<<20)
	for range 300 {
		m.take(Request{Kind: Chat, Body: body})
	}
	if kept := len(m.Requests(Match{})); kept != maxRecordedBytes/len(body) {
		t.Errorf("kept %d requests of 1 MiB", kept)
	}
}

func TestARequestOfTooManyValuesIsRefused(t *testing.T) {
	body := `{"messages":[` + strings.Repeat("{},", limit.Prompt.Values) + "{}]}"
	got := httptest.NewRecorder()
	New().ServeHTTP(got, httptest.NewRequest(http.MethodPost, "/v1/chat/completions", strings.NewReader(body)))
	if got.Code != http.StatusBadRequest || !strings.Contains(got.Body.String(), "more values than the limit") {
		t.Errorf("got %d %.200s", got.Code, got.Body)
	}
}

func TestAnswersThatAreNotStreamed(t *testing.T) {
	m := New()
	url := serve(t, m)
	m.Queue(Match{Prompt: "count"}, Reply{Text: "a", Rest: "b", Usage: &Usage{Input: 7, Cached: 2, Output: 3}})
	m.Queue(Match{Kind: Image, Prompt: "forbidden"}, Reply{Status: 400, Text: "no such picture"})
	for _, c := range []struct{ path, body, want string }{
		{"chat/completions", `{"messages":[` + user("count") + `]}`, `"content":"ab"},"finish_reason":"stop"}],"usage":{"prompt_tokens":7,"completion_tokens":3,"total_tokens":10,"prompt_tokens_details":{"cached_tokens":2}`},
		{"images/generations", `{"prompt":"cat"}`, `{"data":[{"b64_json":"` + Picture + `"}]}`},
		{"images/generations", `{"prompt":"forbidden"}`, "no such picture"},
		{"systemone", `{"state":"x","questions":{"q":{"type":"noul"}}}`, `{"q":{"type":"noul","noul":0.75}}`},
		{"systemone", `{"questions":{"q":{"type":"choice","criteria":{"b":null,"a":null}}}}`, `"choice":"a","probabilities":{"a":1,"b":0}`},
		{"systemone", `{"questions":{"q":{"type":"score","criteria":["lo","hi"]}}}`, `"score":1,"probabilities":{"0":0,"1":1}`},
		{"systemone", `{"questions":{"q":{"type":"score","criteria":[]}}}`, "at least one level"},
	} {
		got, err := io.ReadAll(post(t.Context(), t, url+"/v1/"+c.path, "", c.body).Body)
		if err != nil || !strings.Contains(string(got), c.want) {
			t.Errorf("%s %s: got %s, %v; want %s", c.path, c.body, got, err, c.want)
		}
	}
}
