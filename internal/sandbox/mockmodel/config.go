package mockmodel

import "encoding/json"

// The catalog entries that [Config] and [ConfigV1] define.
const (
	ProviderID = "mock"
	// ModelID is the default chat model.
	ModelID = "m"
	// AliasID is a chat model whose provider model id is AliasWireID.
	AliasID     = "alias"
	AliasWireID = "alias-on-the-wire"

	// The image and decision models exist on 2.x only.
	ImageProviderID    = "mock-image"
	ImageModelID       = "i"
	DecisionProviderID = "mock-decision"
	DecisionModelID    = "d"
)

// placeholderKey is there because some provider packages insist on a key. The
// mock reads none.
const placeholderKey = "mock-needs-no-key"

type providerSettings struct {
	BaseURL string `json:"baseURL"`
	APIKey  string `json:"apiKey,omitempty"`
}

// Config returns the opencode 2.x configuration that makes the mock served at
// url (scheme, host and port) the default model.
func Config(url string) json.RawMessage {
	type model struct {
		ModelID string `json:"modelID,omitempty"`
		Type    string `json:"type,omitempty"`
	}
	type provider struct {
		Package  string           `json:"package"`
		Settings providerSettings `json:"settings"`
		Models   map[string]model `json:"models"`
	}
	const packages = "@opencode/ai/providers/"
	open := providerSettings{BaseURL: url + "/v1"}
	keyed := providerSettings{BaseURL: url + "/v1", APIKey: placeholderKey}
	// Strings and maps of strings always encode.
	config, _ := json.Marshal(struct {
		Model     string              `json:"model"`
		Providers map[string]provider `json:"providers"`
	}{
		Model: ProviderID + "/" + ModelID,
		Providers: map[string]provider{
			ProviderID:         {packages + "openai-compatible", open, map[string]model{ModelID: {}, AliasID: {ModelID: AliasWireID}}},
			ImageProviderID:    {packages + "openai-compatible/images", keyed, map[string]model{ImageModelID: {Type: "image"}}},
			DecisionProviderID: {packages + "typesafe-ai/decisions", keyed, map[string]model{DecisionModelID: {Type: "decision"}}},
		},
	})
	return config
}

// ConfigV1 is [Config] for opencode 1.x.
func ConfigV1(url string) json.RawMessage {
	type limit struct {
		Context int `json:"context"`
		Output  int `json:"output"`
	}
	type model struct {
		ID       string `json:"id,omitempty"`
		ToolCall bool   `json:"tool_call"`
		Limit    limit  `json:"limit"`
	}
	type provider struct {
		NPM     string           `json:"npm"`
		Options providerSettings `json:"options"`
		Models  map[string]model `json:"models"`
	}
	limits := limit{Context: 200_000, Output: 32_000} // what 2.x assumes
	// Strings, numbers and maps of them always encode.
	config, _ := json.Marshal(struct {
		Model      string              `json:"model"`
		SmallModel string              `json:"small_model"`
		Provider   map[string]provider `json:"provider"`
	}{
		Model:      ProviderID + "/" + ModelID,
		SmallModel: ProviderID + "/" + ModelID,
		Provider: map[string]provider{ProviderID: {
			NPM:     "@ai-sdk/openai-compatible",
			Options: providerSettings{BaseURL: url + "/v1"},
			Models: map[string]model{
				ModelID: {ToolCall: true, Limit: limits},
				AliasID: {ID: AliasWireID, ToolCall: true, Limit: limits},
			},
		}},
	})
	return config
}
