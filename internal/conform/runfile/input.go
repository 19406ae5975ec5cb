package runfile

import "github.com/ocsnap/ocsnap/internal/traffic"

// Input is one parameter or request field, and whether the run showed its effect.
type Input struct {
	Operation string       `json:"operation"` // "METHOD /path"
	In        traffic.Part `json:"in"`
	// Name is a path for a field within another, as in files[].name.
	Name  string     `json:"name"`
	State InputState `json:"state"`
	// Cases holds those that showed it.
	Cases []string `json:"cases,omitempty"`
	// Why is the reason, where one is stated, that no case can show it.
	Why string `json:"why,omitempty"`
}

// InputState is how far a run got with an input.
type InputState string

// An input is shown once a case that holds has seen two values of it give two right results.
const (
	Shown    InputState = "shown"
	Untested InputState = "untested"
)
