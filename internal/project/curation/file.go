// Package curation reads, checks and edits curation.json: what a project has
// decided about its document.
//
// A row is one decision with its reason: an admission state, a fingerprint pin,
// a name. A row is stale when its subject is gone or it is no longer needed,
// and that is always a finding. A missing row is a finding only under a check
// that the project has turned on.
//
// Rows name an operation by upstream's id. One whose id is missing or repeated
// goes by its route, "GET /path".
package curation

import (
	"cmp"

	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/userfile"
)

var kind = userfile.Kind{Name: "curation", Version: 1}

// defaultSuffix ends the names of the naming grammar.
const defaultSuffix = "Async"

// A File is the content of curation.json. In each row the subject comes first,
// which is how an edit knows the row.
type File struct {
	Checks []string `json:"checks"`
	// TargetSurface holds patterns of operations; none stands for all.
	TargetSurface []string `json:"targetSurface,omitempty"`
	NameSuffix    *string  `json:"nameSuffix,omitempty"`

	TransportOwned []StateRow `json:"transportOwned"`
	Declined       []StateRow `json:"declined"`
	Pins           []Pin      `json:"pins"`

	OperationIdentities []IdentityRow      `json:"operationIdentities,omitempty"`
	OperationNames      []OperationNameRow `json:"operationNames,omitempty"`
	ParameterNames      []ParameterNameRow `json:"parameterNames,omitempty"`
	SchemaNames         []SchemaNameRow    `json:"schemaNames,omitempty"`
	EnumMemberNames     []MemberNameRow    `json:"enumMemberNames,omitempty"`
	BoundHandles        []HandleRow        `json:"boundHandles,omitempty"`
	KnownDefects        []DefectRow        `json:"knownDefects,omitempty"`

	Selected []string `json:"selected"`

	source *userfile.File // nil for a file not yet written
}

// A StateRow gives the reason for an operation's admission state.
type StateRow struct {
	OperationID string `json:"operationId"`
	Reason      string `json:"reason"`
}

// A Pin is the fingerprint of an operation or of a component.
type Pin struct {
	OperationID string `json:"operationId,omitempty"`
	// Component is a schema's name, or "responses/Name" and the like.
	Component   string `json:"component,omitempty"`
	Fingerprint string `json:"fingerprint"`
	Reason      string `json:"reason"`
}

// Subject returns the operation or component that is pinned.
func (p Pin) Subject() string { return cmp.Or(p.OperationID, p.Component) }

// An IdentityRow gives an operation with a malformed id the one it should have.
type IdentityRow struct {
	OperationID string `json:"operationId"`
	Identity    string `json:"identity"`
	Reason      string `json:"reason"`
}

// An OperationNameRow names an operation's method.
type OperationNameRow struct {
	OperationID string `json:"operationId"`
	Name        string `json:"name"`
	Reason      string `json:"reason"`
}

// A ParameterNameRow names one parameter of an operation. Of two with the same
// wire name, it names the first.
type ParameterNameRow struct {
	OperationID string `json:"operationId"`
	Parameter   string `json:"parameter"`
	Name        string `json:"name"`
	Reason      string `json:"reason"`
}

// A SchemaNameRow names a component's type.
type SchemaNameRow struct {
	Schema string `json:"schema"`
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// A MemberNameRow names one value of an enum.
type MemberNameRow struct {
	// Schema is a component's name, or the JSON Pointer of an inline enum.
	Schema string `json:"schema"`
	Value  string `json:"value"`
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// A HandleRow puts a group's operations that have a path parameter on a
// sub-client bound to its value.
type HandleRow struct {
	Group     string `json:"group"`
	Parameter string `json:"parameter"`
	Reason    string `json:"reason"`
}

// A DefectRow excuses the defects of one kind in one subject.
type DefectRow struct {
	Subject string `json:"subject"`
	Kind    string `json:"kind"`
	Reason  string `json:"reason"`
}

func (r StateRow) key() string         { return r.OperationID }
func (p Pin) key() string              { return p.Subject() }
func (r IdentityRow) key() string      { return r.OperationID }
func (r OperationNameRow) key() string { return r.OperationID }
func (r ParameterNameRow) key() string { return r.OperationID + "/" + r.Parameter }
func (r SchemaNameRow) key() string    { return r.Schema }
func (r MemberNameRow) key() string    { return r.Schema + "/" + r.Value }
func (r HandleRow) key() string        { return r.Group }
func (r DefectRow) key() string        { return r.Subject + "/" + r.Kind }

// Parse reads a file's bytes. Errors are bad input and call the file name.
func Parse(name string, data []byte) (*File, error) {
	f := &File{}
	var err error
	if f.source, err = kind.Parse(name, data, f); err != nil {
		return nil, err
	}
	if err := f.validate(); err != nil {
		return nil, err
	}
	return f, nil
}

// Bytes returns the file as it is after its edits, comments included.
func (f *File) Bytes() ([]byte, error) {
	if f.source == nil {
		return kind.Marshal(f)
	}
	return f.source.Edit(f)
}

// reread returns a copy whose rows have the lines that they would have on disk.
func (f *File) reread() (*File, error) {
	data, err := f.Bytes()
	if err != nil {
		return nil, err
	}
	if f.source == nil {
		return Parse(project.Curation, data)
	}
	return Parse(f.source.Name(), data)
}

func (f *File) suffix() string {
	if f.NameSuffix == nil {
		return defaultSuffix
	}
	return *f.NameSuffix
}
