// Package correction makes a document say what a server was seen to do.
//
// A correction is an edit of the document, held as data, with its evidence: a
// tolerance or a case. It applies only while the server's known behaviour has that
// evidence. A tolerance needs no correction for what its own line says, such as a
// status that is not declared; and where nothing corrects it, its advice goes into
// a description.
package correction

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/userfile"
)

var kind = userfile.Kind{Name: "corrections", Version: 1}

// A Correction is one entry of a file. schemas/corrections.schema.json explains its fields.
type Correction struct {
	ID       string     `json:"id"`
	Reason   string     `json:"reason,omitempty"`
	Evidence []Evidence `json:"evidence"`
	Needs    string     `json:"needs,omitempty"`

	Operations []string `json:"operations,omitempty"`
	Taking     string   `json:"taking,omitempty"`

	Document  json.RawMessage `json:"document,omitempty"`
	Operation json.RawMessage `json:"operation,omitempty"`
	Parameter json.RawMessage `json:"parameter,omitempty"`
	Rewrite   string          `json:"rewrite,omitempty"`
	Advice    string          `json:"advice,omitempty"`

	// Place is where a project wrote it, and empty for a built-in one.
	Place checks.Place `json:"-"`
}

// Builtin reads the corrections that come with ocsnap.
func Builtin(data []byte) ([]Correction, error) {
	all, err := Parse("the built-in corrections", data)
	for i := range all {
		all[i].Place = checks.Place{}
	}
	return all, err
}

// Parse reads a project's file. Errors are bad input, and call the file name.
func Parse(name string, data []byte) ([]Correction, error) {
	var content struct {
		Corrections []Correction `json:"corrections"`
	}
	file, err := kind.Parse(name, data, &content)
	if err != nil {
		return nil, err
	}
	lines := map[string]int{}
	for i := range content.Corrections {
		c, at := &content.Corrections[i], fmt.Sprint("/corrections/", i)
		c.Place = checks.Place{File: name, Line: file.Line(at)}
		for _, patch := range []*json.RawMessage{&c.Document, &c.Operation, &c.Parameter} {
			if string(*patch) == "null" {
				*patch = nil
			}
		}
		if first, taken := lines[c.ID]; taken {
			return nil, file.Errorf(at+"/id", "the id %q is repeated (first at line %d); give each correction its own", c.ID, first)
		}
		lines[c.ID] = c.Place.Line
		if key, mistake := c.mistake(); mistake != "" {
			return nil, file.Errorf(at+key, "%s", mistake)
		}
	}
	return content.Corrections, nil
}

// mistake finds what a schema could only word badly.
func (c Correction) mistake() (pointer, message string) {
	for i, e := range c.Evidence {
		switch pointer = fmt.Sprint("/evidence/", i); {
		case (e.Tolerance == "") == (e.Case == ""):
			return pointer, `evidence has either "tolerance" or "case"`
		case e.Case != "" && e.Mismatch != "":
			return pointer, `"mismatch" goes with "tolerance", not "case"`
		case e.Tolerance != "" && e.Servers != nil:
			return pointer, `"servers" goes with "case"; a tolerance has its own`
		case e.Case != "" && c.Reason == "":
			return "", `a correction that rests on a case needs a "reason"`
		}
	}
	if c.Operations == nil && (c.Taking != "" || c.Operation != nil || c.Parameter != nil || rewrites[c.Rewrite] != nil) {
		return "", `say which "operations" this is for; ["*"] is all`
	}
	return "", ""
}

// Over returns the built-in corrections followed by a project's, which take the place of those with their ids.
func Over(builtin, own []Correction) []Correction {
	kept := slices.DeleteFunc(slices.Clone(builtin), func(b Correction) bool {
		return slices.ContainsFunc(own, func(c Correction) bool { return c.ID == b.ID })
	})
	return append(kept, own...)
}

func (c Correction) own() bool { return c.Place.File != "" }

func (c Correction) edits() bool {
	return c.Document != nil || c.Operation != nil || c.Parameter != nil || c.Rewrite != ""
}

func (c Correction) finding(rule, message string) checks.Finding {
	f := checks.Finding{Rule: rule, Subject: "correction " + c.ID, Place: c.Place, Message: message}
	if strings.HasSuffix(message, "?") {
		return f // it suggests a name
	}
	return f.Advise("delete the correction, or bring it up to date")
}
