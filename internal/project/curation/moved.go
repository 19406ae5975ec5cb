package curation

import (
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/fingerprints"
	"github.com/ocsnap/ocsnap/internal/changes"
	"github.com/ocsnap/ocsnap/internal/document/treediff"
)

// maxEdits bounds the edits listed for one pin.
const maxEdits = 20

// A MovedPin is a pin whose subject has another fingerprint.
type MovedPin struct {
	// Item is "pin:<subject>", by which it is acknowledged.
	Item    string `json:"item"`
	Subject string `json:"subject"`
	// Was is the subject's name before a rename.
	Was    string `json:"was,omitempty"`
	Old    string `json:"old"`
	New    string `json:"new"`
	Reason string `json:"reason"`
	// Changes holds the diff's findings under the pin, and then the edits that
	// the diff has no word for, such as a new description.
	Changes []string `json:"changes"`
}

func movedPin(old, new Pin) MovedPin {
	m := MovedPin{Item: "pin:" + new.Subject(), Subject: new.Subject(), Old: old.Fingerprint, New: new.Fingerprint, Reason: new.Reason}
	if old.Subject() != new.Subject() {
		m.Was = old.Subject()
	}
	return m
}

// Explain returns the pins that have moved in doc. What moved under one is
// told from the first of the earlier documents that the pin fits.
func (f *File) Explain(doc *contract.Document, earlier iter.Seq[*contract.Document]) ([]MovedPin, error) {
	moved := []MovedPin{}
	open := map[int]Pin{} // by place in moved
	for _, status := range f.PinReport(doc).Pins {
		if status.Status == "moved" {
			m := movedPin(status.Pin, status.repinned())
			m.Changes = []string{"no earlier document at hand fits the pin, so what moved is unknown; name one with --since"}
			open[len(moved)], moved = status.Pin, append(moved, m)
		}
	}
	if len(open) == 0 {
		return moved, nil
	}
	for old := range earlier {
		x := newExplainer(f.examine(old), f.examine(doc))
		for i, pin := range open {
			if status, _, _ := x.before.checkPin(pin); status.Status != "holds" {
				continue
			}
			status, _, _ := x.after.checkPin(pin)
			var err error
			if moved[i], err = x.explain(pin, status.repinned()); err != nil {
				return nil, err
			}
			delete(open, i)
		}
		if len(open) == 0 {
			break
		}
	}
	return moved, nil
}

func (s PinStatus) repinned() Pin {
	s.Fingerprint = s.Current
	return s.Pin
}

// An explainer says what moved under pins. It compares the documents once, and
// only if a pin moved.
type explainer struct {
	before, after *examination
	report        func() (changes.Report, error)
}

func newExplainer(before, after *examination) explainer {
	return explainer{before, after, sync.OnceValues(func() (changes.Report, error) { return changes.Compare(before.doc, after.doc) })}
}

func (x explainer) explain(old, new Pin) (MovedPin, error) {
	m := movedPin(old, new)
	was, err := x.before.subtree(old)
	if err != nil || was.Fingerprint() != old.Fingerprint {
		m.Changes = append(m.Changes, "the pin does not fit the older document either, so that cannot show all that moved")
	}
	if err != nil {
		return m, nil
	}
	is, err := x.after.subtree(new)
	if err != nil || is.Fingerprint() == was.Fingerprint() {
		return m, err
	}
	report, err := x.report()
	if err != nil {
		return m, err
	}
	var told []changes.Place
	for _, finding := range report.Findings {
		for _, place := range placesUnder(finding, was, is, old, new) {
			told = append(told, place)
			m.Changes = append(m.Changes, fmt.Sprintf("%s (wire %s, source %s): %s", finding.Rule, finding.Wire, finding.Source, place.Message))
		}
	}
	m.Changes = append(m.Changes, x.edits(old, new, told)...)
	if len(m.Changes) == 0 {
		m.Changes = []string{"its route, or what it inherits from its path or the document, is spelled differently"}
	}
	return m, nil
}

// placesUnder returns the places of a finding that reach a pin's subject. For
// an operation, one side's pointer is not enough: a response added to another
// operation points at a component that the two share.
func placesUnder(finding changes.Finding, was, is fingerprints.Subtree, old, new Pin) []changes.Place {
	places := slices.Clone(finding.Places)
	if len(places) == 0 {
		places = []changes.Place{finding.Place}
		places[0].Operations = slices.Concat(finding.Operations, finding.AlsoIn)
	}
	return slices.DeleteFunc(places, func(p changes.Place) bool {
		if new.Component != "" {
			return (p.OldPointer != "" && !was.Contains(p.OldPointer)) || (p.NewPointer != "" && !is.Contains(p.NewPointer))
		}
		named := slices.Contains(p.Operations, old.OperationID) || slices.Contains(p.Operations, new.OperationID)
		return !named && (!was.Contains(p.OldPointer) || !is.Contains(p.NewPointer))
	})
}

// tells reports whether a finding's place accounts for a difference: it is
// there, or in one of the place's keywords but its prose.
func tells(p changes.Place, d treediff.Difference) bool {
	parent, key := path.Split(d.Pointer())
	prose := key == "description" || key == "summary" || key == "title" || strings.HasPrefix(key, "x-")
	within, inside := strings.CutPrefix(parent, p.Pointer)
	return p.Pointer == d.Pointer() || (inside && within == "/" && !prose) ||
		(inside && slices.Contains([]string{"/properties/", "/required/", "/enum/"}, within))
}

// edits returns the differences in text that are not at a place already told of.
func (x explainer) edits(old, new Pin, told []changes.Place) []string {
	var edits []string
	for _, d := range treediff.Deep(x.before.node(old), x.after.node(new)) {
		if !slices.ContainsFunc(told, func(p changes.Place) bool { return tells(p, d) }) {
			edits = append(edits, "edited "+d.String())
		}
	}
	if more := len(edits) - maxEdits; more > 0 {
		edits = append(edits[:maxEdits], fmt.Sprintf("and %d more edits", more))
	}
	return edits
}

// A Repinning is what `ocsnap pins repin` shows.
type Repinning struct {
	Moved []MovedPin `json:"moved"`
	// Repinned is set once the moves were acknowledged and written.
	Repinned bool `json:"repinned"`
}
