package mockmodel

import (
	"encoding/json"
	"strings"
)

// chatRequest is the part of an OpenAI chat completion request that matters here.
type chatRequest struct {
	Model         string `json:"model"`
	Stream        bool   `json:"stream"`
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`
	Messages []struct {
		Role       string     `json:"role"`
		Content    content    `json:"content"`
		ToolCalls  []wireCall `json:"tool_calls"`
		ToolCallID string     `json:"tool_call_id"`
	} `json:"messages"`
	Tools []struct {
		Function Tool `json:"function"`
	} `json:"tools"`
	ToolChoice json.RawMessage `json:"tool_choice"`
}

type wireCall struct {
	Index    int          `json:"index"`
	ID       string       `json:"id"`
	Type     string       `json:"type"`
	Function wireFunction `json:"function"`
}

type wireFunction struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// content is a string, null or a list of typed fragments.
type content struct {
	text   string
	images []string
}

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, &c.text)
	}
	var fragments []struct {
		Type     string `json:"type"`
		Text     string `json:"text"`
		ImageURL struct {
			URL string `json:"url"`
		} `json:"image_url"`
	}
	if err := json.Unmarshal(data, &fragments); err != nil {
		return err
	}
	var texts []string
	for _, f := range fragments {
		switch f.Type {
		case "text":
			texts = append(texts, f.Text)
		case "image_url":
			c.images = append(c.images, f.ImageURL.URL)
		}
	}
	c.text = strings.Join(texts, "\n")
	return nil
}

func (c chatRequest) fill(req *Request) {
	req.Model = c.Model
	for _, m := range c.Messages {
		message := Message{Role: m.Role, Text: m.Content.text, Images: m.Content.images, ToolCallID: m.ToolCallID}
		for _, call := range m.ToolCalls {
			message.ToolCalls = append(message.ToolCalls, ToolCall{ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments})
		}
		req.Messages = append(req.Messages, message)
	}
	for _, t := range c.Tools {
		req.Tools = append(req.Tools, t.Function)
	}
	if json.Unmarshal(c.ToolChoice, &req.ToolChoice) != nil {
		req.ToolChoice = string(c.ToolChoice)
	}
	req.Kind = chatKind(*req)
}

// chatKind tells the server's side requests from a turn. Nothing marks them,
// and their wording differs by version, so it goes by what all versions share.
func chatKind(req Request) Kind {
	asked := req.Last("user")
	if strings.Contains(asked, "## Objective") && strings.Contains(asked, "<template>") ||
		strings.Contains(asked, "did not fill in the required summary template") {
		return Compaction
	}
	if len(req.Tools) > 0 || len(req.Messages) == 0 || req.Messages[0].Role != "system" {
		return Chat
	}
	const opening = 300 // a side prompt states its purpose in its first sentences
	purpose := req.Messages[0].Text
	purpose = purpose[:min(len(purpose), opening)]
	switch {
	case strings.Contains(purpose, "title"):
		return Title
	case strings.Contains(purpose, "summariz"):
		return Compaction
	default:
		return Chat
	}
}
