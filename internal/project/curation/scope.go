package curation

import (
	"slices"
	"strings"
	"sync"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/fingerprints"
)

// A Scope is what a project uses on either side of a refresh: every operation
// that it has not declined.
type Scope []side

type side struct {
	*examination
	// subtrees lacks an operation that cannot be walked.
	subtrees func() map[string]fingerprints.Subtree
}

// Scope returns the scope of the file in a document. Append two for a refresh.
func (f *File) Scope(doc *contract.Document) Scope {
	e := f.examine(doc)
	return Scope{{e, sync.OnceValue(func() map[string]fingerprints.Subtree {
		subtrees := map[string]fingerprints.Subtree{}
		for key, op := range e.ops {
			if subtree, err := fingerprints.Operation(doc, op); err == nil {
				subtrees[key] = subtree
			}
		}
		return subtrees
	})}}
}

// Excludes reports whether there are operations, and each is declined wherever
// it exists. One that exists nowhere is not known to be. Each goes by id or route.
func (s Scope) Excludes(operations []string) bool {
	for _, name := range operations {
		declined := false
		for _, side := range s {
			key, exists := side.keyOf(name)
			if !exists {
				continue
			}
			if state, _ := side.state(key); state != Declined {
				return false
			}
			declined = true
		}
		if !declined {
			return false
		}
	}
	return len(operations) > 0
}

func (s side) keyOf(name string) (key string, exists bool) {
	if s.ops.has(name) {
		return name, true
	}
	for key, op := range s.ops {
		if op.Method+" "+op.Path == name {
			return key, true
		}
	}
	return "", false
}

// Reach returns the operations behind the subject of a pin: the operation
// itself, or those that may refer to the component.
func (s Scope) Reach(subject string) (keys []string) {
	for _, side := range s {
		if side.ops.has(subject) {
			keys = append(keys, subject)
		}
		if component := side.node(Pin{Component: subject}); component != nil {
			keys = append(keys, slices.DeleteFunc(side.ops.keys(), func(key string) bool {
				subtree, walked := side.subtrees()[key]
				return walked && !subtree.Contains(component.Pointer())
			})...)
		}
	}
	return keys
}

// ReachOfRow is Reach for a row that is about one operation, or is a pin.
func (s Scope) ReachOfRow(row StaleRow) []string {
	switch list, _, _ := strings.Cut(strings.TrimPrefix(row.Item, "row:"), "/"); list {
	case "pins", "declined", "operationIdentities", "operationNames":
		return s.Reach(row.subject)
	}
	return nil
}
