package scene

import (
	"encoding/json"
	"slices"

	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

// Info is a session as the server describes it.
type Info struct {
	ID       string `json:"id"`
	ParentID string `json:"parentID"`
	Fork     struct {
		SessionID string `json:"sessionID"`
	} `json:"fork"`
	ProjectID   string          `json:"projectID"`
	Title       string          `json:"title"`
	Agent       string          `json:"agent"`
	Model       ModelRef        `json:"model"`
	Location    Place           `json:"location"`
	Metadata    json.RawMessage `json:"metadata"`
	Permissions []Rule          `json:"permissions"`
	Outcome     string          `json:"outcome"`
	Tokens      Tokens          `json:"tokens"`
	Revert      struct {
		MessageID string `json:"messageID"`
	} `json:"revert"`
	Time struct {
		Idle     int64 `json:"idle"`
		Viewed   int64 `json:"viewed"`
		Archived int64 `json:"archived"`
	} `json:"time"`
}

// Place addresses a Location in a body.
type Place struct {
	Directory string `json:"directory"`
}

// ModelRef names a model by its catalog id.
type ModelRef struct {
	ID         string `json:"id"`
	ProviderID string `json:"providerID"`
	Variant    string `json:"variant,omitempty"`
}

// Mock returns the reference to one of the mock's chat models.
func Mock(id string) ModelRef { return ModelRef{ID: id, ProviderID: mockmodel.ProviderID} }

// Rule is one row of a permission ruleset.
type Rule struct {
	Action   string `json:"action"`
	Resource string `json:"resource"`
	Effect   string `json:"effect"`
}

// Tokens is the usage of a step or a session.
type Tokens struct {
	Input     int `json:"input"`
	Output    int `json:"output"`
	Reasoning int `json:"reasoning"`
	Cache     struct {
		Read int `json:"read"`
	} `json:"cache"`
}

// Failure is an error that a message or event carries.
type Failure struct {
	Type    string `json:"type"`
	Message string `json:"message"`
	Status  int    `json:"status"`
}

// Page is one page of a list.
type Page[T any] struct {
	Data   []T `json:"data"`
	Cursor struct {
		Previous string `json:"previous"`
		Next     string `json:"next"`
	} `json:"cursor"`
}

// Each maps a list to one field of its items, for comparing.
func Each[T, F any](items []T, field func(T) F) []F {
	fields := []F{}
	for _, item := range items {
		fields = append(fields, field(item))
	}
	return fields
}

// IDs lists the ids of sessions.
func IDs(sessions []Info) []string { return Each(sessions, func(i Info) string { return i.ID }) }

// Sorted makes a list comparable whatever its order.
func Sorted(items ...string) []string {
	sorted := append([]string{}, items...)
	slices.Sort(sorted)
	return sorted
}
