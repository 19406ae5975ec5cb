package traffic

import (
	"cmp"
	"fmt"

	"github.com/ocsnap/ocsnap/internal/document/api"
)

// frameVerdict is the judgement of one frame.
type frameVerdict struct {
	variant    string // what the frame is counted under
	checked    bool
	mismatches []string
}

func (s *Spec) checkFrame(op *api.Operation, e *Event) frameVerdict {
	events := op.Events()
	variant := events.Variant(e.Frame.Event, e.Type)
	if !variant.Declared {
		variant.Name = short(variant.Name)
	}
	verdict := frameVerdict{variant: variant.Name, checked: variant.Schema != nil}
	found := s.violations(variant.Schema, e.Raw)
	if len(found) > 0 && !variant.Declared && e.Type != "" && variant.Schema == events.Payload && len(events.Variants) > 0 {
		found = []string{"the document has no such event type on " + op.String()}
	}
	for _, line := range found {
		verdict.mismatches = append(verdict.mismatches, fmt.Sprintf("event %s: %s", cmp.Or(variant.Name, "without a type"), line))
	}
	return verdict
}
