package restore

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/gowebpki/jcs"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// The types of predicate that their fields alone do not tell.
const (
	ComponentAbsent = "componentAbsent"
	JSONPointer     = "jsonPointer"
)

// A Predicate tells from a document which targets of a patch are repaired.
type Predicate struct {
	Type       string   `json:"type"`
	Components []string `json:"components,omitempty"`
	Keyword    string   `json:"keyword,omitempty"`
	Operations []string `json:"operations,omitempty"`
	Parameter  string   `json:"parameter,omitempty"`
	Style      string   `json:"style,omitempty"`
	Targets    []Target `json:"targets,omitempty"`
}

// A Target of a JSONPointer predicate is repaired when the pointer leads
// somewhere; with Equals, to that value; with Absent, nowhere.
type Target struct {
	Pointer string          `json:"pointer"`
	Equals  json.RawMessage `json:"equals,omitempty"`
	Absent  bool            `json:"absent,omitempty"`
}

// A Verdict sorts the targets of a predicate. A target is missing when the
// document no longer has the thing that was to be repaired.
type Verdict struct {
	Repaired, Defective, Missing []string
}

// Unrepaired returns the defective and the missing targets.
func (v Verdict) Unrepaired() []string { return slices.Concat(v.Defective, v.Missing) }

// WhollyDefective reports whether every target needs the patch.
func (v Verdict) WhollyDefective() bool { return len(v.Repaired)+len(v.Missing) == 0 }

func (v *Verdict) add(target string, found, repaired bool) {
	switch {
	case !found:
		v.Missing = append(v.Missing, target)
	case repaired:
		v.Repaired = append(v.Repaired, target)
	default:
		v.Defective = append(v.Defective, target)
	}
}

// Judge looks at the document as it is written; it follows no reference.
func (p Predicate) Judge(root *jsontree.Value) (v Verdict) {
	for _, name := range p.Components {
		component := root.At("/components/schemas").Get(name)
		if p.Type == ComponentAbsent {
			v.add(name, true, component != nil)
		} else {
			v.add(name, component != nil, component.Get(p.Keyword) != nil)
		}
	}
	for _, id := range p.Operations {
		styles := stylesOf(root, id, p.Parameter)
		v.add(id, len(styles) > 0, !slices.ContainsFunc(styles, func(style string) bool { return style != p.Style }))
	}
	for _, target := range p.Targets {
		v.add(target.Pointer, true, target.holds(root.At(target.Pointer)))
	}
	return v
}

func (t Target) holds(found *jsontree.Value) bool {
	if found == nil || t.Absent {
		return found == nil && t.Absent
	}
	return t.Equals == nil || sameJSON(t.Equals, found.Append(nil))
}

func sameJSON(a, b []byte) bool {
	if bytes.Equal(a, b) {
		return true
	}
	// In an array, because the library takes no bare scalar.
	a, errA := jcs.Transform(fmt.Appendf(nil, "[%s]", a))
	b, errB := jcs.Transform(fmt.Appendf(nil, "[%s]", b))
	return errA == nil && errB == nil && bytes.Equal(a, b)
}

// stylesOf returns the style of each parameter of that name in an operation.
func stylesOf(root *jsontree.Value, operationID, name string) (styles []string) {
	for _, item := range membersOf(root.Get("paths")) {
		for _, operation := range membersOf(item.Value) {
			parameters := operation.Value.Get("parameters")
			if textOf(operation.Value.Get("operationId")) != operationID || parameters == nil {
				continue
			}
			for _, parameter := range parameters.Items {
				if textOf(parameter.Get("name")) == name {
					styles = append(styles, textOf(parameter.Get("style")))
				}
			}
		}
	}
	return styles
}

func membersOf(v *jsontree.Value) []jsontree.Member {
	if v == nil {
		return nil
	}
	return v.Members
}

func textOf(v *jsontree.Value) string {
	if !v.Is(jsontree.String) {
		return ""
	}
	return v.Text
}
