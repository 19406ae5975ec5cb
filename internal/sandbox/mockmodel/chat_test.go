package mockmodel

import (
	"io"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// The shape is that of CreateChatCompletionStreamResponse in OpenAI's document.
func TestChunksAreAsOpenAIDescribesThem(t *testing.T) {
	const (
		head   = `data: {"id":"ID","object":"chat.completion.chunk","created":NOW,"model":"m","choices":`
		role   = head + `[{"index":0,"delta":{"role":"assistant"},"finish_reason":null}]`
		text   = head + `[{"index":0,"delta":{"content":"ok"},"finish_reason":null}]`
		finish = head + `[{"index":0,"delta":{},"finish_reason":"stop"}]`
		usage  = head + `[],"usage":{"prompt_tokens":10,"completion_tokens":5,"total_tokens":15,` +
			`"prompt_tokens_details":{"cached_tokens":0},"completion_tokens_details":{"reasoning_tokens":0}}}`
		none = `,"usage":null}`
	)
	first := regexp.MustCompile(`"id":"([^"]+)".*?"created":(\d+)`)
	url := serve(t, New()) + "/v1/chat/completions"
	for options, want := range map[string][]string{
		`null`:                    {role + "}", text + "}", finish + "}", "data: [DONE]", ""},
		`{"include_usage":false}`: {role + "}", text + "}", finish + "}", "data: [DONE]", ""},
		`{"include_usage":true}`:  {role + none, text + none, finish + none, usage, "data: [DONE]", ""},
	} {
		before := time.Now().Unix()
		body, err := io.ReadAll(post(t.Context(), t, url, "", `{"model":"m","stream":true,"stream_options":`+options+`}`).Body)
		found := first.FindStringSubmatch(string(body))
		if err != nil || found == nil {
			t.Fatalf("%s: %v", body, err)
		}
		if created, _ := strconv.ParseInt(found[2], 10, 64); created < before || created > time.Now().Unix() {
			t.Errorf("created is %d, which is not now", created)
		}
		got := strings.NewReplacer(found[1], "ID", found[2], "NOW").Replace(string(body))
		if diff := cmp.Diff(want, strings.Split(got, "\n\n")); diff != "" {
			t.Errorf("stream_options %s (-want +got):\n%s", options, diff)
		}
	}
}
