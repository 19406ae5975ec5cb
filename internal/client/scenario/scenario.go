// Package scenario scores somebody's opencode client, by playing it a server's bad days.
//
// A scenario is data: one call, the answers that it gets, and what a right
// client makes of them. An adapter, the user's program, has the client make the
// call and tells what came of it. docs/scenarios.md has the protocol.
package scenario

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
	"github.com/ocsnap/ocsnap/spec"
)

//go:embed data/*.yaml data/recorded.json
var data embed.FS

type scenario struct {
	ID, Right, Source string
	// ClientsDiffer has what keeps Expect reported, and not passed.
	ClientsDiffer bool
	// Departs says how the answers break the document, if they do.
	Departs string

	Operation string
	Input     input
	AllPages  bool
	BasePath  string
	Answers   []answer
	Expect    expectation

	op *api.Operation
}

// input holds a call's arguments by where they go, unescaped.
type input struct {
	Path    map[string]string `json:"path,omitempty"`
	Query   query             `json:"query,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	Body    json.RawMessage   `json:"body,omitempty"`
}

// A query's values are strings, or objects of strings.
type query map[string]json.RawMessage

// An answer is what one request gets: a body, a stream, or a socket's messages.
type answer struct {
	// Query is what a later page must be asked for with.
	Query query
	// Needs names a header, without which the request gets Otherwise.
	Needs     string
	Otherwise *answer

	Status     int
	Type, Body string
	// Edit replaces its first string in Body by its second.
	Edit     [2]string
	Stream   string
	Split    *split
	Messages []struct{ Text, Binary string }
	// End is "close" or "reset" for a connection that ends before its body does.
	End string
}

// A split ends a chunk Plus bytes past the first After.
type split struct {
	After string
	Plus  int
}

type expectation struct {
	// Events names those that must be delivered, and Optional one that may be.
	Events   []string
	Optional string
	// Ends lists the right endings. If it is empty, all are.
	Ends []ending
	// Value has what a result holds at JSON pointers. Null stands for nothing too.
	Value map[string]json.RawMessage
	Tag   string
}

// A library is the scenarios, with the texts that they name.
type library struct {
	scenarios []*scenario
	texts     texts
	model     *api.Model
}

var load = sync.OnceValues(func() (*library, error) {
	document, err := contract.Parse("the built-in snapshot", spec.Document())
	if err != nil {
		return nil, err
	}
	l := &library{model: api.Of(document)}
	if l.texts, err = loadTexts(); err != nil {
		return nil, err
	}
	for _, name := range []string{"data/streams.yaml", "data/answers.yaml", "data/requests.yaml"} {
		var list []*scenario
		if err := decode(name, &list); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		l.scenarios = append(l.scenarios, list...)
	}
	byID := map[string]*api.Operation{}
	for _, op := range l.model.Operations() {
		byID[op.ID] = op
	}
	for _, s := range l.scenarios {
		if s.op = byID[s.Operation]; s.op == nil {
			return nil, fmt.Errorf("scenario %s: the built-in snapshot has no %s", s.ID, s.Operation)
		}
	}
	return l, nil
})

// decode goes by way of JSON, in which inputs and expected values are kept.
func decode(name string, list *[]*scenario) error {
	text, err := limit.Cases.ReadFS(data, name)
	if err != nil {
		return err
	}
	var tree any
	if err := yaml.Unmarshal(text, &tree); err != nil {
		return err
	}
	if text, err = json.Marshal(tree); err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode(list)
}
