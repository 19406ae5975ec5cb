package runner

import (
	"slices"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/traffic"
)

// A Concern says which projects a built-in case is for: those that have one of
// its operations in scope. One without operations is cross-cutting, and for all.
type Concern struct {
	Operations []string
	// Process marks a case about a detail of the server's command line. No operation
	// tells who relies on that, so it is for projects that keep most of the API.
	Process bool
}

// In returns those of the operations that a document has, as it spells them.
func (c *Concern) In(spec *api.Model) (operations []string) {
	if c == nil {
		return nil
	}
	for _, name := range c.Operations {
		if op := spec.Find(name); op != nil {
			operations = append(operations, op.String())
		}
	}
	return operations
}

func (r *run) inScope(operation string) bool { return !r.declined[operation] }

// Reaching is About for a check that bears on several operations. It is charged
// to one only if that is all there is, or if all are declined.
func (t *T) Reaching(operations []string) *T {
	if len(operations) == 1 || len(operations) > 1 && !slices.ContainsFunc(operations, t.run.inScope) {
		return t.About(operations[0])
	}
	return t
}

// narrow leaves out the selected cases that concern only declined operations.
func (r *run) narrow() error {
	declined := (&Concern{Operations: r.options.Declined}).In(r.spec)
	if len(declined) == 0 {
		return nil
	}
	r.declined = map[string]bool{}
	for _, operation := range declined {
		r.declined[operation] = true
	}
	asked := len(r.selected)
	r.selected = slices.DeleteFunc(r.selected, func(c Case) bool {
		if c.Concern != nil && c.Concern.Process {
			return 2*len(declined) > len(r.spec.Operations())
		}
		concerned := c.Concern.In(r.spec)
		return len(concerned) > 0 && !slices.ContainsFunc(concerned, r.inScope)
	})
	if len(r.selected) == 0 {
		return badinput.Errorf("the patterns match only cases of operations that the project declines; 'ocsnap conform' runs those too")
	}
	r.scope = &runfile.Scope{Declined: declined, LeftOut: asked - len(r.selected)}
	return nil
}

// setAside reports whether a mismatch is none of the project's business, and
// then notes it in the run's scope.
func (r *run) setAside(a *attempt, m mismatch) bool {
	switch {
	case r.inScope(m.operation), a.c.Concern == nil, r.toleranceFor(a.c.ID, m.message) != nil:
		return false
	case m.in == traffic.InEvent:
		return false // it belongs to whatever caused it too, which may be in scope
	case !m.inCleanup && (m.ends || m.message == a.cutShort), r.missedACall(a):
		return false // it kept a check from being made
	}
	r.scope.SetAside = append(r.scope.SetAside, runfile.Aside{Case: a.c.ID, Operation: m.operation, Mismatch: m.message})
	return true
}

// missedACall tells a case that returned early by itself.
func (r *run) missedACall(a *attempt) bool {
	return slices.ContainsFunc(a.c.Concern.In(r.spec), func(operation string) bool {
		return r.inScope(operation) && operation != r.liveOperation() && !slices.Contains(a.operations, operation)
	})
}
