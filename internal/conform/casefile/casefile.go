// Package casefile reads cases that are written as data, and plays them on the runner.
//
// A case file is YAML with one case to a document. A case is a list of steps,
// each of which has one verb, such as call or await. A step may keep a value
// under a name, for later steps to use as $name.
//
// docs/writing-cases.md is the guide, and schemas/case.schema.json has the keys.
package casefile

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/document/openapi"
	"github.com/ocsnap/ocsnap/internal/userfile"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

var kind = userfile.Kind{Name: "case", Version: 1}

// maxCases bounds the cases of one file.
const maxCases = 200

// Case is one case as it was written, free of the mistakes that show without a document.
type Case struct {
	ID        string            `json:"id"`
	Claim     string            `json:"claim"`
	Runtime   string            `json:"runtime"`
	Unix      bool              `json:"unix"`
	OwnServer bool              `json:"ownServer"`
	Files     map[string]string `json:"files"`
	Config    data              `json:"config"`
	Steps     []*step           `json:"steps"`

	// Path is where the file lies, for whoever read it to set.
	Path string `json:"-"`

	file    *userfile.File
	tree    *jsontree.Value
	builtin bool
}

// data is any JSON, with its members in order. Its Value is nil if the key was left out.
type data struct{ *jsontree.Value }

func (d *data) UnmarshalJSON(text []byte) (err error) {
	d.Value, err = jsontree.Parse(text)
	return err
}

func (d data) members() []jsontree.Member {
	if d.Value == nil {
		return nil
	}
	return d.Members
}

// Parse reads the cases of one file. Errors are bad input, and call the file name.
func Parse(name string, content []byte) (cases []*Case, err error) {
	if err := limit.Cases.Check(len(content), 0); err != nil {
		return nil, badinput.Errorf("%s: %w", name, err)
	}
	text, err := userfile.Text(name, content)
	if err != nil {
		return nil, err
	}
	documents, err := openapi.DecodeYAML(text, limit.Cases)
	if placed, ok := errors.AsType[*jsontree.Error](err); ok {
		return nil, badinput.Errorf("%s:%d: %s%s", name, placed.Place.Line, placed.Message, syntaxHint(placed.Message, string(text)))
	}
	switch {
	case err != nil:
		return nil, badinput.Errorf("%s: %w", name, err)
	case len(documents) == 0:
		return nil, badinput.Errorf("%s: the file holds no case; write one, or remove the file", name)
	case len(documents) > maxCases:
		return nil, badinput.Errorf("%s: more cases than the limit of %d for a file", name, maxCases)
	}
	for _, tree := range documents {
		if tree.Kind != jsontree.Object {
			return nil, badinput.Errorf(`%s:%d: a case has the keys "id", "claim" and "steps"; put a line of --- between two cases`, name, tree.Place.Line)
		}
		c := &Case{tree: tree}
		if c.file, err = kind.Parse(name, onItsLines(tree), c); err != nil {
			return nil, err
		}
		if err := c.check(); err != nil {
			return nil, err
		}
		cases = append(cases, c)
	}
	return cases, nil
}

func syntaxHint(message, text string) string {
	switch {
	case !strings.HasPrefix(message, "invalid YAML"):
	case strings.HasPrefix(text, "```"):
		return "; remove the lines of ``` around the case"
	case strings.Contains(text, ":\u00a0"), strings.Contains(text, "\n\u00a0"):
		return "; the file has no-break spaces, as from a web page: replace them with spaces"
	case strings.Contains(message, "expected ',' or"):
		return "; within { } or [ ], put quotes around a text that holds a brace, a bracket or a comma"
	case strings.Contains(message, "mapping values are not allowed"):
		return `; check the indentation, and put quotes around a text that holds ": "`
	case strings.Contains(message, "cannot start any token"), strings.Contains(message, "tab character"):
		return "; indent with spaces, and put quotes around a text that starts with @, % or `"
	case strings.Contains(message, "alphabetic or numeric"):
		return "; put quotes around a text that starts with * or &"
	}
	return ""
}

// onItsLines writes a tree as JSON in which each value is on the line that it has
// in the YAML, so that package userfile names the right one. What an alias
// repeats stays on the alias's line.
func onItsLines(tree *jsontree.Value) []byte {
	var out []byte
	line := int32(1)
	var write func(v *jsontree.Value)
	write = func(v *jsontree.Value) {
		for ; line < v.Place.Line; line++ {
			out = append(out, '\n')
		}
		switch v.Kind {
		case jsontree.Object:
			out = append(out, '{')
			for _, m := range v.Members {
				out = append(jsontree.AppendString(out, m.Key), ':')
				write(m.Value)
				out = append(out, ',')
			}
			out = append(bytes.TrimSuffix(out, []byte{','}), '}')
		case jsontree.Array:
			out = append(out, '[')
			for _, item := range v.Items {
				write(item)
				out = append(out, ',')
			}
			out = append(bytes.TrimSuffix(out, []byte{','}), ']')
		default:
			out = v.Append(out)
		}
	}
	write(tree)
	return out
}

// Builtin returns a function that gives the cases of a file which is part of
// ocsnap. They are trusted like those in Go, and skipped where an operation is lacking.
func Builtin(text string) func() []runner.Case {
	return sync.OnceValue(func() (cases []runner.Case) {
		written, err := Parse("a built-in case file", []byte(text))
		if err != nil {
			panic(err) // every test of the suite gets here
		}
		for _, c := range written {
			c.builtin = true
			cases = append(cases, c.Runnable())
		}
		return cases
	})
}

// Runnable returns the case as the runner takes it.
func (c *Case) Runnable() runner.Case {
	r := runner.Case{ID: c.ID, Claim: c.Claim, Runtime: c.runtime(), Unix: c.Unix, ReadOnly: c.readOnly(), Run: c.play}
	if !c.builtin {
		r.File, r.Path, r.Reach = c.file.Name(), c.Path, c.reach()
	}
	if c.OwnServer {
		r.Server = runner.OwnServer
	}
	// A case that could change files gets a folder of its own.
	if r.Reach != "" || c.furnished() || c.uses("write") {
		r.Location = &runner.Location{Git: true, Files: runner.Files{"README.md": "# Fixture\n"}}
		maps.Copy(r.Location.Files, c.Files)
		if c.Config.Is(jsontree.Object) {
			r.Location.Files[configFile] = string(c.Config.Append(nil))
		}
	}
	return r
}

const configFile = "opencode.json"

func (c *Case) furnished() bool { return len(c.Files) > 0 || c.Config.Is(jsontree.Object) }

func (c *Case) runtime() runner.Runtime {
	return map[string]runner.Runtime{"": runner.V2, "2.x": runner.V2, "1.x": runner.V1, "any": runner.AnyRuntime}[c.Runtime]
}

// Place returns the file and line of the case's id.
func (c *Case) Place() string { return fmt.Sprintf("%s:%d", c.file.Name(), c.file.Line("/id")) }
