package casefile

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/inputs"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
	"github.com/ocsnap/ocsnap/internal/traffic"
	"github.com/ocsnap/ocsnap/internal/userfile"
)

// The lines of a case whose operation or event a refresh has taken away.
func operationGone(name string) string { return "the document has no " + name }
func eventGone(name string) string     { return "the document has no event " + name }

// requireNames fails the case where a built-in one would be skipped: its client relies on these.
func (p *player) requireNames() {
	var gone []runner.Difference
	var about []string
	for _, s := range p.Steps {
		switch name := s.operation(); {
		case name == "" || p.t.Has(name):
		case p.t.Spec().Find(name) == nil:
			gone, about = append(gone, runner.Difference{Message: operationGone(name), Rule: runner.RuleRelied, In: traffic.InRoute}), append(about, name)
		default:
			gone, about = append(gone, runner.Difference{Message: "the server has no " + name, Rule: traffic.RuleUndeclared, In: traffic.InRoute}), append(about, name)
		}
		for _, name := range s.events() {
			if events := eventsOf(p.t.Spec()); events != nil && !events.Variant("", name).Declared {
				gone, about = append(gone, runner.Difference{Message: eventGone(name), Rule: runner.RuleRelied, In: traffic.InEvent, Name: name}), append(about, p.t.LiveOperation())
			}
		}
	}
	for i, d := range gone {
		d.Ends = i == len(gone)-1
		p.t.About(about[i]).Differs(d)
	}
}

const liveV1, liveV2 = "GET /global/event", "GET /api/event"

// eventsOf returns nil for a document that does not describe its events.
func eventsOf(doc *api.Model) *api.Events {
	if live := cmp.Or(doc.Find(liveV1), doc.Find(liveV2)); live != nil && live.Events().Described() {
		return live.Events()
	}
	return nil
}

// Vet refuses an operation or event that none of the documents has, as a mistake.
// One that some have is left to the run, and so is one whose loss is tolerated.
// Documents of another runtime than the case's say nothing.
func (c *Case) Vet(documents []*api.Model, tolerances []tolerance.Tolerance) error {
	documents = slices.DeleteFunc(slices.Clone(documents), func(doc *api.Model) bool {
		return c.runtime() != runner.AnyRuntime && (doc.Find(liveV1) != nil) != (c.runtime() == runner.V1)
	})
	if len(documents) == 0 {
		return nil
	}
	tolerated := func(line string) bool {
		return slices.ContainsFunc(tolerances, func(t tolerance.Tolerance) bool { return t.Mismatch == line && t.Names(c.ID) })
	}
	for _, s := range c.Steps {
		if name := s.Call + s.Connect; name != "" && !tolerated(operationGone(name)) {
			if key, problem := s.operationProblem(documents); problem != "" {
				return c.file.Errorf(s.pointer+"/"+key, "%s", problem)
			}
		}
		for i, name := range s.Shows {
			if known := inputsOf(s.operation(), documents); known != nil && !slices.Contains(known, name) {
				return c.file.Errorf(fmt.Sprintf("%s/shows/%d", s.pointer, i), "%s has no input %q%s", s.operation(), name, userfile.DidYouMean(name, known))
			}
		}
		for i, name := range s.events() {
			if hint, unknown := unknownEvent(name, documents); unknown && !tolerated(eventGone(name)) {
				return c.file.Errorf(fmt.Sprintf("%s/%s/%d", s.pointer, s.verb, i), "unknown event %q%s", name, hint)
			}
		}
	}
	return nil
}

func (s *step) operationProblem(documents []*api.Model) (key, problem string) {
	name := s.operation()
	var known []string
	for _, doc := range documents {
		switch op := doc.Find(name); {
		case op == nil:
		case len(op.Slots()) != len(s.pathValues()):
			return "path", fmt.Sprintf(`%s takes %d values in "path", not %d`, op, len(op.Slots()), len(s.pathValues()))
		default:
			return "", ""
		}
	}
	for _, doc := range documents {
		for _, op := range doc.Operations() {
			if op.ID == name {
				return s.verb, fmt.Sprintf("an operation is named by its method and path; did you mean %q?", op)
			}
			known = append(known, op.String())
		}
	}
	return s.verb, fmt.Sprintf("unknown operation %q%s", name, cmp.Or(userfile.DidYouMean(name, known), "; 'ocsnap inventory' lists them"))
}

func unknownEvent(name string, documents []*api.Model) (hint string, unknown bool) {
	var known []string
	for _, doc := range documents {
		if events := eventsOf(doc); events != nil {
			if events.Variant("", name).Declared {
				return "", false
			}
			known = append(known, events.Types()...)
		}
	}
	return userfile.DidYouMean(name, known), known != nil
}

// inputsOf returns nil if no document has the operation.
func inputsOf(operation string, documents []*api.Model) (names []string) {
	for _, doc := range documents {
		if op := doc.Find(operation); op != nil {
			names = append([]string{}, names...)
			for _, in := range inputs.Of(op) {
				names = append(names, in.Name)
			}
		}
	}
	return names
}
