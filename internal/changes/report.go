// Package changes says what the change between two OpenAPI documents means.
// docs/compatibility.md is the definition that it implements.
//
// A finding is one root cause with the operations that it reaches. Its wire
// class says whether existing clients keep working, and its source class
// whether a generated SDK keeps its public names. A witness is a JSON value
// that one document allows and the other refuses. A group is one finding that
// stands for the same change in several places.
package changes

import (
	"encoding/json"
	"fmt"
	"slices"
)

// A Class rates a finding. Source classes are never Strict.
type Class string

// The classes, mildest first.
const (
	Safe     Class = "safe"
	Strict   Class = "strict"
	Breaking Class = "breaking"
)

func (c Class) rank() int { return slices.Index([]Class{Safe, Strict, Breaking}, c) }

// A Report lists the findings, gravest first, in a reproducible order.
type Report struct {
	Findings []Finding `json:"findings"`
}

// A Finding is one root cause, or one group.
type Finding struct {
	// ID is "<rule>-<8 hex digits>". It is the same wherever and whenever the
	// same change is found, and differs once a group gains or loses a place.
	ID     string `json:"id"`
	Rule   string `json:"rule"`
	Wire   Class  `json:"wire"`
	Source Class  `json:"source"`
	// Undecided marks a finding that is breaking for want of proof either way.
	Undecided bool `json:"undecided,omitempty"`
	// Direction is where the wire class holds: "request", "response", "both",
	// or empty for a change to no message.
	Direction string `json:"direction,omitempty"`

	// Place is where the change is. In a group it is the first place, with a
	// message and operations that speak for all.
	Place
	// AlsoIn lists operations that the change reaches with a milder wire class.
	AlsoIn []string `json:"alsoIn,omitempty"`
	// Edited points at the keyword or member of the new document that was edited,
	// as nearly as is known. It is empty if that document has no such place.
	Edited string `json:"edited,omitempty"`
	// Hint guesses at the author's intent, such as a rename.
	Hint string `json:"hint,omitempty"`
	// Components lists the schema components that went with the change.
	Components []string `json:"components,omitempty"`

	// Witness is a value of the schemas at OldPointer and NewPointer. The
	// validator allowed it in the document that AllowedBy names, "old" or
	// "new", and refused it in the other. AllowedBy is empty if there is none.
	Witness   json.RawMessage `json:"witness"`
	AllowedBy string          `json:"allowedBy,omitempty"`
	// Serialised is the witness as it is sent, where that is not as JSON. The other
	// document refuses every value that has those bytes.
	Serialised *string `json:"serialised,omitempty"`
	// NoWitness says why a breaking or strict schema finding has no witness.
	NoWitness string `json:"noWitness,omitempty"`

	// Places lists every place of a group, and is empty otherwise.
	Places []Place `json:"places,omitempty"`
}

// A Place is where in the documents one change was made.
type Place struct {
	// Pointer is NewPointer, or OldPointer if the new document has no such place.
	Pointer    string `json:"pointer"`
	OldPointer string `json:"oldPointer,omitempty"`
	NewPointer string `json:"newPointer,omitempty"`
	Message    string `json:"message"`
	// Operations holds sorted operation ids, or "GET /path" for want of one.
	Operations []string `json:"operations"`
}

// Touches reports whether the change reaches an operation, harmlessly or not.
func (f Finding) Touches(operation string) bool {
	return slices.Contains(f.Operations, operation) || slices.Contains(f.AlsoIn, operation)
}

// A Level is a threshold for failing. Each includes those before it, but for
// LevelNone, which nothing reaches.
type Level string

// The levels.
const (
	LevelBreaking Level = "breaking"
	LevelStrict   Level = "strict"
	LevelSource   Level = "source"
	LevelNone     Level = "none"
)

// ParseLevel returns the level with that name.
func ParseLevel(name string) (Level, error) {
	switch level := Level(name); level {
	case LevelBreaking, LevelStrict, LevelSource, LevelNone:
		return level, nil
	}
	return "", fmt.Errorf("%q is not one of breaking, strict, source, none", name)
}

// Level returns the first level that the finding reaches, or LevelNone.
func (f Finding) Level() Level {
	switch {
	case f.Wire == Breaking:
		return LevelBreaking
	case f.Wire == Strict:
		return LevelStrict
	case f.Source == Breaking:
		return LevelSource
	}
	return LevelNone
}

func (l Level) rank() int {
	return slices.Index([]Level{LevelBreaking, LevelStrict, LevelSource, LevelNone}, l)
}

// Failing returns the findings that reach a level.
func (r Report) Failing(level Level) []Finding {
	if level == LevelNone {
		return nil
	}
	return r.filter(func(f Finding) bool { return f.Level().rank() <= level.rank() })
}

// At returns the findings whose first level is the given one, so that the four
// levels divide a report into sections.
func (r Report) At(level Level) []Finding {
	return r.filter(func(f Finding) bool { return f.Level() == level })
}

func (r Report) filter(keep func(Finding) bool) []Finding {
	var kept []Finding
	for _, f := range r.Findings {
		if keep(f) {
			kept = append(kept, f)
		}
	}
	return kept
}
