package traffic

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"
)

// Side is one end of an exchange.
type Side string

// The sides.
const (
	ClientSide Side = "client"
	ServerSide Side = "server"
)

// Rule names what a finding breaks.
type Rule string

// The rules.
const (
	RuleUndeclared Rule = "undeclared"
	RuleRequired   Rule = "required"
	RuleMediaType  Rule = "media-type"
	RuleSyntax     Rule = "syntax"
	RuleSchema     Rule = "schema"
	RuleErrorShape Rule = "error-shape"
	RuleFault      Rule = "fault"
	RuleOrder      Rule = "order"
	RuleFraming    Rule = "framing"
	// These five are those of package invariant.
	RuleAgreement   Rule = "agreement"
	RuleReference   Rule = "reference"
	RuleLifecycle   Rule = "lifecycle"
	RuleReadBack    Rule = "read-back"
	RuleUnannounced Rule = "unannounced"
	// RuleUnchecked marks where judging had to stop. Nothing may excuse it.
	RuleUnchecked Rule = "unchecked"
)

// Part is the part of an exchange that a finding is in.
type Part string

// The parts. Those of parameters are OpenAPI's values of "in".
const (
	InRoute   Part = "route"
	InPath    Part = "path"
	InQuery   Part = "query"
	InHeader  Part = "header"
	InStatus  Part = "status"
	InContent Part = "content" // the body as a whole: whether there is one, and its media type
	InBody    Part = "body"
	InEvent   Part = "event"
	InFrame   Part = "frame"
)

// A Finding is one way in which one side broke the document or a protocol. It
// holds no array position, so a defect is equal in every item of a list.
type Finding struct {
	Side Side
	Rule Rule
	// Operation is "METHOD /path/{template}", or empty for a route outside the document.
	Operation string
	// Status is set for a finding in an answer.
	Status int
	In     Part
	// Name is that of the parameter, the header or the event's type.
	Name string
	// Pointer is the place in a JSON value, with * for an array position.
	Pointer string
	Problem string
}

// Message words a finding in one line, which names no operation. Tolerances are
// keyed on these words.
func (f Finding) Message() string {
	text := f.Problem
	if f.Pointer != "" {
		text = f.Pointer + ": " + text
	}
	switch {
	case f.In == InEvent:
		return fmt.Sprintf("event %s: %s", cmp.Or(f.Name, "without a type"), text)
	case f.In == InBody:
		text = "body " + text
	case f.Side == ClientSide && f.Name != "":
		if f.Rule != RuleRequired && f.Rule != RuleUndeclared {
			text = "is invalid: " + text
		}
		return fmt.Sprintf("%s parameter %s %s", f.In, f.Name, text)
	}
	if f.Status != 0 {
		return fmt.Sprintf("status %d %s", f.Status, text)
	}
	return text
}

// about returns a finding at the same place as f.
func (f Finding) about(rule Rule, format string, args ...any) Finding {
	f.Rule, f.Problem = rule, fmt.Sprintf(format, args...)
	return f
}

func (f Finding) in(part Part, name string) Finding {
	f.In, f.Name = part, name
	return f
}

// Abridge bounds a text that serves as a key. One that is cut ends in a digest
// of the whole, so that two texts never become one.
func Abridge(text string, limit int) string {
	if len(text) <= limit {
		return strings.Clone(text)
	}
	return fmt.Sprintf("%s…%.8x", strings.ToValidUTF8(text[:limit], ""), sha256.Sum256([]byte(text)))
}

func messages(found []Finding) string {
	all := make([]string, len(found))
	for i, f := range found {
		all[i] = f.Message()
	}
	return strings.Join(all, "; ")
}
