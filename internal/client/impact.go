package client

import (
	"encoding/base64"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/changes"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/traffic"
	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
)

// An Effect is what a change of the document does to a client's recorded traffic.
type Effect string

// The effects, gravest first.
const (
	// Breaks is for a change after which a recorded request is wrong.
	Breaks Effect = "breaks"
	// Reaches is for one in an operation that was called, where the requests cannot settle it: in an answer, for one.
	Reaches Effect = "reaches"
	// Spares is for one in the requests of such an operation, all of which stay right.
	Spares Effect = "spares"
)

// Impact is what a refresh means for a client.
type Impact struct {
	// Operations counts those that the client called.
	Operations int `json:"operations"`
	// Broken holds what the new document finds wrong with recorded requests, and the old one did not.
	Broken []Broken `json:"broken"`
	// Hits holds the changes in operations that were called, but for harmless ones.
	Hits []Hit `json:"hits"`
	// Elsewhere counts the other changes that are not harmless.
	Elsewhere int `json:"elsewhere"`
}

// Broken is one fault, with the first recorded request that has it.
type Broken struct {
	Operation string           `json:"operation"`
	Message   string           `json:"message"`
	Request   recorded.Request `json:"request"`

	name string // of the parameter or key at fault
}

// A Hit is a change in operations that the client called.
type Hit struct {
	// Change is the id of a finding of the diff.
	Change     string   `json:"change"`
	Message    string   `json:"message"`
	Effect     Effect   `json:"effect"`
	Operations []string `json:"operations"`
}

// unseen are the rules whose changes leave a request valid, and may still alter what it does.
var unseen = []string{
	"server-changed", "security-changed", "websocket-changed", "encoding-changed", "format-changed", "discriminator-changed",
	"default-changed", "deprecation-changed",
}

// ImpactOf holds a result's requests against both documents of a refresh.
func ImpactOf(r *Result, old, new *contract.Document, found []changes.Finding) *Impact {
	impact := &Impact{Operations: len(r.Operations), Broken: []Broken{}, Hits: []Hit{}}
	before, after := traffic.NewChecker(api.Of(old), &traffic.Redactor{}), traffic.NewChecker(api.Of(new), &traffic.Redactor{})
	hits := make([]Hit, len(found))
	for _, use := range r.Operations {
		names := []string{use.ID}
		for _, op := range []*api.Operation{before.Model.Find(use.Route), after.Model.Find(use.Route)} {
			if op != nil {
				names = append(names, op.Name())
			}
		}
		touches := func(f changes.Finding) bool {
			return slices.ContainsFunc(names, f.Touches) || f.Rule == "server-changed"
		}
		broken := use.replay(before, after)
		impact.Broken = append(impact.Broken, broken...)
		for i, f := range found {
			if !touches(f) {
				continue
			}
			effect := Reaches
			switch {
			case slices.ContainsFunc(broken, func(b Broken) bool {
				// A fault that no change names is put down to each that could have caused it.
				return b.namedBy(f) || bearsOnRequests(f) && !slices.ContainsFunc(found, func(g changes.Finding) bool { return touches(g) && b.namedBy(g) })
			}):
				effect = Breaks
			case slices.Contains(unseen, f.Rule):
			case f.Level() == changes.LevelNone:
				continue
			case f.Direction == "request" && !use.Partial && !slices.ContainsFunc(names, func(name string) bool { return slices.Contains(f.AlsoIn, name) }):
				effect = Spares
			}
			hits[i] = hits[i].with(f, effect, use.ID)
		}
	}
	for i, hit := range hits {
		if hit.Effect != "" {
			impact.Hits = append(impact.Hits, hit)
		} else if found[i].Level() != changes.LevelNone {
			impact.Elsewhere++
		}
	}
	slices.SortStableFunc(impact.Hits, func(a, b Hit) int { return a.Effect.rank() - b.Effect.rank() })
	return impact
}

func (e Effect) rank() int { return slices.Index([]Effect{Breaks, Reaches, Spares, ""}, e) }

// with keeps the gravest effect, and the operations on which the change has it.
func (h Hit) with(f changes.Finding, effect Effect, operation string) Hit {
	if effect.rank() < h.Effect.rank() {
		h = Hit{Change: f.ID, Message: f.Message, Effect: effect}
	}
	if effect == h.Effect {
		h.Operations = append(h.Operations, operation)
	}
	return h
}

func bearsOnRequests(f changes.Finding) bool {
	return f.Wire != changes.Safe && f.Direction != "response"
}

// namedBy reports whether a change is about the parameter or key at fault.
func (b Broken) namedBy(f changes.Finding) bool {
	return b.name != "" && bearsOnRequests(f) && slices.ContainsFunc(append([]changes.Place{f.Place}, f.Places...), func(p changes.Place) bool {
		words := strings.FieldsFunc(p.Pointer+" "+p.Message, func(r rune) bool { return strings.ContainsRune(` /.,:"[]`, r) })
		return slices.Contains(words, b.name)
	})
}

// replay returns the faults that an operation's requests have only under the later document.
func (use Operation) replay(before, after *traffic.Checker) (broken []Broken) {
	for _, request := range use.Requests {
		was, is := judgeRecorded(before, request), judgeRecorded(after, request)
		if was.Operation != nil && is.Operation != nil && was.Operation.Shape() != is.Operation.Shape() {
			is.faults = nil
			is.add(traffic.RuleUndeclared, traffic.InRoute, "its address now leads to %s", is.Operation)
		}
		for _, f := range is.faults {
			b := Broken{Operation: use.ID, Message: f.Message(), Request: request, name: f.Name}
			if f.Pointer != "" {
				b.name = path.Base(strings.TrimRight(f.Pointer, "/*"))
			}
			old := slices.ContainsFunc(was.faults, func(g fault) bool {
				return g.Rule == f.Rule && g.In == f.In && g.Name == f.Name && g.Pointer == f.Pointer
			})
			if !old && f.Rule != ruleDeprecated && !slices.ContainsFunc(broken, func(c Broken) bool { return c.Message == b.Message }) {
				broken = append(broken, b)
			}
		}
	}
	return broken
}

func judgeRecorded(checker *traffic.Checker, request recorded.Request) *judgement {
	sent := traffic.Sent{Method: request.Method, URI: request.URL, Header: http.Header{}}
	for _, h := range request.Headers {
		sent.Header.Add(h.Name, h.Value)
	}
	if request.Body == nil {
		return judge(checker, sent, false)
	}
	var err error
	if sent.Body = []byte(request.Body.Text); request.Body.Base64 {
		sent.Body, err = base64.StdEncoding.DecodeString(request.Body.Text)
	}
	return judge(checker, sent, request.Body.Truncated || err != nil)
}
