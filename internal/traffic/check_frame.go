package traffic

import (
	"slices"

	"github.com/ocsnap/ocsnap/internal/document/api"
)

// frameVerdict is the judgement of one frame.
type frameVerdict struct {
	variant  string // what the frame is counted under
	checked  bool
	lender   string // the release whose schema it was held to, if not the document's
	findings []Finding
}

func (c *Checker) checkFrame(op *api.Operation, e *Event) frameVerdict {
	events := op.Events()
	variant := events.Variant(e.Frame.Event, e.Type)
	if !variant.Declared {
		variant.Name = short(variant.Name)
	}
	at := eventAt(op, variant.Name)
	found := checkValue(c.Model.Document, at, variant.Schema, e.Raw)
	if variant.Schema == nil && found == nil {
		lender, found := c.checkBorrowed(op, at, e)
		return frameVerdict{variant: variant.Name, lender: lender, findings: found}
	}
	ofSchema := func(f Finding) bool { return f.Rule == RuleSchema }
	// No variant applies to an unknown type, so how it differs from the nearest says nothing.
	if slices.ContainsFunc(found, ofSchema) && !variant.Declared && e.Type != "" && variant.Schema == events.Payload && len(events.Variants) > 0 {
		found = append(slices.DeleteFunc(found, ofSchema), at.about(RuleUndeclared, "the document has no such event type on %s", op))
	}
	return frameVerdict{variant: variant.Name, checked: variant.Schema != nil, findings: found}
}

func eventAt(op *api.Operation, eventType string) Finding {
	return Finding{Side: ServerSide, Operation: op.String(), In: InEvent, Name: eventType}
}
