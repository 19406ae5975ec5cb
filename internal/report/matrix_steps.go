package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/document/openapi"
)

// A step is what changes for a client from one run's server to the next one's.
type step struct {
	From    string  `json:"from"`
	To      string  `json:"to"`
	Changes []shift `json:"changes"`
	// Unknown says what these two runs cannot show.
	Unknown []string `json:"unknown,omitempty"`
}

// A shift is one change of the server or of its document, never one of testing.
type shift struct {
	Kind shiftKind `json:"kind"`
	// Subject is a route, an operation id, an event type, a tolerance's reason, or else a mismatch.
	Subject string `json:"subject"`
	Before  string `json:"before,omitempty"`
	After   string `json:"after,omitempty"`
	// Note is an operation's summary, a warning, or a tolerance's advice.
	Note string `json:"note,omitempty"`
	// Claim is that of the first of Cases.
	Claim      string   `json:"claim,omitempty"`
	Cases      []string `json:"cases,omitempty"`
	Mismatches []string `json:"mismatches,omitempty"`
	operation  string   // at fault
}

type shiftKind string

const (
	operationRemoved shiftKind = "operation-removed"
	operationMoved   shiftKind = "operation-moved"
	operationRenamed shiftKind = "operation-renamed"
	statusesChanged  shiftKind = "statuses-changed"
	eventRemoved     shiftKind = "event-removed"
	eventBroken      shiftKind = "event-invalid"
	differenceBegan  shiftKind = "difference-began"
	differenceEnded  shiftKind = "difference-ended"
	eventMended      shiftKind = "event-valid"
	operationAdded   shiftKind = "operation-added"
	eventAdded       shiftKind = "event-added"
)

// A shiftGuide says what a kind of shift is called, and what it asks of a client.
type shiftGuide struct {
	kind             shiftKind
	change           change
	tone, noun, verb string
	advice           lead
}

// demands reports whether a client that does nothing can break.
func (g shiftGuide) demands() bool { return g.tone != "pass" }

var shiftGuides = []shiftGuide{
	{operationRemoved, apiDiffers, "fail", "operation", "removed", "Stop calling these."},
	{operationMoved, apiDiffers, "fail", "operation", "moved to another route", "Change the route. The id is the same, but what is sent and received may not be."},
	{eventRemoved, apiDiffers, "fail", "event type", "removed", "Stop waiting for these: the later document has none of them, and none was seen."},
	{differenceBegan, behaviourDiffers, "fail", "new difference", "in behaviour", "The same case ran on both servers, and only the later one did this."},
	{eventBroken, behaviourDiffers, "fail", "event type", "no longer as documented", "Read these leniently: the later server sent some that its document refuses."},
	{operationRenamed, apiDiffers, "tolerated", "operation id", "renamed", "The routes are the same, but a generated client's methods get new names."},
	{statusesChanged, apiDiffers, "tolerated", "operation", "with other statuses", "The document declares other statuses for these. Handle each that is new."},
	{differenceEnded, behaviourDiffers, "pass", "difference", "gone", "Only the earlier server did this, so a workaround for it can go."},
	{eventMended, behaviourDiffers, "pass", "event type", "now as documented", "Only the earlier server sent some that its document refuses."},
	{operationAdded, apiDiffers, "pass", "operation", "added", "The earlier document has none of these."},
	{eventAdded, apiDiffers, "pass", "event type", "added", "A client that ignores unknown types needs no change."},
}

func (k shiftKind) about() shiftGuide {
	return shiftGuides[slices.IndexFunc(shiftGuides, func(g shiftGuide) bool { return g.kind == k })]
}

// step tells each difference once, with every case that met it.
func (m Matrix) step(to int) step {
	a, b := m.Runs[to-1], m.Runs[to]
	s := step{From: a.Label, To: b.Label, Changes: []shift{}, Unknown: unknownBetween(a, b)}
	told := map[string]int{}
	for _, row := range slices.Concat(m.Operations, m.Events, m.Cases) {
		for _, found := range shifts(row.Cells[to-1], row.Cells[to]) {
			key := string(found.Kind) + found.Subject
			if i, ok := told[key]; ok && found.Cases != nil {
				same := &s.Changes[i]
				same.Cases, same.Mismatches = appendNew(same.Cases, found.Cases[0]), appendNew(same.Mismatches, found.Mismatches[0])
				continue
			}
			told[key], s.Changes = len(s.Changes), append(s.Changes, found)
		}
	}
	uncompared := where(m.Cases, func(r matrixRow) bool {
		return !r.Cells[to-1].tested() && r.Cells[to].tested() && len(r.Cells[to].result.Mismatches) > 0
	})
	if len(uncompared) > 0 {
		s.Unknown = append(s.Unknown, fmt.Sprintf("%s also has differences in %s that did not run on %s; see its own report.", b.Label, counted(len(uncompared), "case"), a.Label))
	}
	// Routes go by their path, so that a family stands together.
	order := func(c shift) string { return c.Subject[max(0, strings.Index(c.Subject, " /")):] }
	slices.SortStableFunc(s.Changes, func(a, b shift) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(order(a), order(b))) })
	return s
}

func unknownBetween(a, b matrixRun) (unknown []string) {
	if a.view.Document.SHA256 == b.view.Document.SHA256 && a.Version != b.Version && (a.view.Document.Name != "served" || b.view.Document.Name != "served") {
		unknown = append(unknown, "Both were checked against one document, so no operation shows as added, removed or renamed. Run each with --spec served for that.")
	}
	for _, r := range []matrixRun{a, b} {
		if r.Summary.EventTypes == 0 {
			unknown = append(unknown, fmt.Sprintf("The document of %s describes no events, so a type that was not seen there may still exist.", r.Label))
		}
		if scope := r.view.scope(); scope != "" {
			unknown = append(unknown, fmt.Sprintf("The run of %s was partial: %s.", r.Label, scope))
		}
		if r.view.Scope != nil {
			unknown = append(unknown, fmt.Sprintf("The run of %s left out the cases of declined operations.", r.Label))
		}
		if r.view.Verdict() == runfile.Error {
			unknown = append(unknown, fmt.Sprintf("The run of %s is incomplete. %s", r.Label, r.view.headline()))
		}
	}
	return unknown
}

// shifts compares an earlier and a later cell of one row.
func shifts(a, b matrixCell) []shift {
	switch {
	case a.operation != nil || b.operation != nil:
		return operationShifts(a, b)
	case a.event != nil || b.event != nil:
		return eventShifts(a, b)
	case a.tested() && b.tested():
		began := onlyIn(b, a, differenceBegan)
		// A case that stopped early did not look for the rest.
		if slices.ContainsFunc(b.result.Mismatches, func(m runfile.Mismatch) bool { return m.Ends }) {
			return began
		}
		return append(began, onlyIn(a, b, differenceEnded)...)
	}
	return nil
}

func (c matrixCell) tested() bool {
	return c.result != nil && c.result.Outcome != runfile.Skipped && c.result.Outcome != runfile.Error
}

func operationShifts(a, b matrixCell) (found []shift) {
	switch {
	case a.operation == nil:
		return []shift{{Kind: operationAdded, Subject: b.Route, After: b.ID, Note: b.operation.Summary}}
	case b.operation == nil:
		return []shift{{Kind: operationRemoved, Subject: a.Route, Before: a.ID, Note: cmp.Or(idReused(a, b), a.operation.Summary)}}
	case openapi.Shape(a.Route) != openapi.Shape(b.Route):
		return []shift{{Kind: operationMoved, Subject: b.ID, Before: a.Route, After: b.Route}}
	case a.ID != b.ID:
		found = append(found, shift{Kind: operationRenamed, Subject: b.Route, Before: a.ID, After: b.ID, Note: idReused(a, b)})
	}
	was, is := slices.Sorted(slices.Values(a.operation.Declared)), slices.Sorted(slices.Values(b.operation.Declared))
	if !slices.Equal(was, is) {
		only := func(verb string, these, those []string) string {
			if rest := where(these, func(s string) bool { return !slices.Contains(those, s) }); len(rest) > 0 {
				return verb + strings.Join(rest, ", ") + "."
			}
			return ""
		}
		found = append(found, shift{
			Kind: statusesChanged, Subject: b.Route, Before: strings.Join(was, " "), After: strings.Join(is, " "),
			Note: spaced(only("New: ", is, was), only("Gone: ", was, is)),
		})
	}
	return found
}

// idReused warns of an id that lives on at another route, where a regenerated client still compiles.
func idReused(a, b matrixCell) string {
	for _, op := range b.run.Operations {
		if op.ID == a.ID && op.ID != "" {
			return fmt.Sprintf("Beware: %s now names %s.", a.ID, route(op))
		}
	}
	return ""
}

// eventShifts takes a type to have come or gone only if one server sent it and
// the other's document, which lists the types, lacks it.
func eventShifts(a, b matrixCell) []shift {
	sent := func(c matrixCell) bool { return c.event != nil && c.event.Seen > 0 && c.Label != undeclared.Label }
	refused := func(c matrixCell) bool { return sent(c) && c.event.Invalid > 0 }
	kept := func(c matrixCell) bool { return c.Label == validated.Label || c.Label == borrowed.Label }
	switch {
	case sent(a) && b.Label == absent.Label:
		return []shift{{Kind: eventRemoved, Subject: a.event.Type}}
	case sent(b) && a.Label == absent.Label:
		return []shift{{Kind: eventAdded, Subject: b.event.Type}}
	case kept(a) && refused(b):
		return []shift{{Kind: eventBroken, Subject: b.event.Type}}
	case refused(a) && kept(b):
		return []shift{{Kind: eventMended, Subject: b.event.Type}}
	}
	return nil
}

// onlyIn returns the mismatches of a case that its other run lacks. Whether
// one was tolerated is a fact about a project, not about a server.
func onlyIn(c, other matrixCell, kind shiftKind) (found []shift) {
	met := slices.Clone(other.result.Mismatches)
	for _, aside := range cmp.Or(other.run.Scope, new(runfile.Scope)).SetAside {
		if aside.Case == other.ID {
			met = append(met, runfile.Mismatch{Message: aside.Mismatch})
		}
	}
	for _, m := range c.result.Mismatches {
		if slices.ContainsFunc(met, func(o runfile.Mismatch) bool {
			oneReason := m.Tolerance != nil && o.Tolerance != nil && m.Tolerance.Reason == o.Tolerance.Reason
			// A line without its values cannot be told from another.
			return m.Message == o.Message || oneReason || m.Withheld != o.Withheld
		}) {
			continue
		}
		s := shift{Kind: kind, Subject: m.Message, Claim: c.result.Claim, Cases: []string{c.ID}, Mismatches: []string{m.Message}, operation: atFault(m)}
		if t := m.Tolerance; t != nil {
			s.Subject, s.Note = t.Reason, t.Advice
		}
		found = append(found, s)
	}
	return found
}
