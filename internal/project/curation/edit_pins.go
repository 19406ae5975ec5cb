package curation

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/fingerprints"
	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/userfile"
)

// subjects returns a blank pin for each operation that name matches, or else,
// or if asked to, for the component of that name.
func (e *examination) subjects(name string, component bool) ([]Pin, error) {
	var pins []Pin
	for _, key := range e.ops.matching(name) {
		pins = append(pins, Pin{OperationID: key})
	}
	if len(pins) > 0 && !component {
		return pins, nil
	}
	bare := strings.TrimPrefix(strings.TrimPrefix(name, "#"), "/components/")
	if pin := (Pin{Component: strings.TrimPrefix(bare, "schemas/")}); pin.Component != "" && e.node(pin) != nil {
		return []Pin{pin}, nil
	}
	return nil, badinput.Errorf("the document has no operation or component %q%s",
		name, userfile.DidYouMean(name, append(e.ops.keys(), e.components()...)))
}

// Subtree returns the subtree of the one operation or component that name
// stands for.
func Subtree(doc *contract.Document, name string, component bool) (fingerprints.Subtree, error) {
	e := (&File{}).examine(doc)
	pins, err := e.subjects(name, component)
	if err != nil {
		return fingerprints.Subtree{}, err
	}
	if len(pins) > 1 {
		return fingerprints.Subtree{}, badinput.Errorf("%q matches %d operations; name one", name, len(pins))
	}
	return e.subtree(pins[0])
}

// AddPin pins what name stands for. A pin that exists takes the new reason
// and keeps its fingerprint, for only Repin may move that.
func (ed *Editor) AddPin(name string, component bool, reason string) error {
	pins, err := ed.e.subjects(name, component)
	if err != nil {
		return err
	}
	for _, pin := range pins {
		if existing, pinned := find(ed.e.Pins, pin.key()); pinned {
			if existing.Component != pin.Component {
				return badinput.Errorf("an operation and a component are both called %s, and one of them is pinned already", pin.Subject())
			}
			existing.Reason = cmp.Or(reason, existing.Reason)
			put(&ed.e.Pins, existing)
			ed.did("%s is pinned already, as %s", pin.Subject(), existing.Fingerprint)
			continue
		}
		pin.Reason = cmp.Or(reason, pinReason)
		if err := ed.e.pin(pin); err != nil {
			return err
		}
		ed.did("%s is pinned as %s", pin.Subject(), ed.e.Pins[len(ed.e.Pins)-1].Fingerprint)
	}
	return nil
}

// RemovePin removes a subject's pin, unless the subject needs one.
func (ed *Editor) RemovePin(subject string) error {
	if err := ed.e.CheckPinned(subject); err != nil {
		return err
	}
	if ed.e.needsPin(subject) {
		return badinput.Errorf("%s is carried by hand-written code and needs its pin; `ocsnap inventory decline` it first", subject)
	}
	drop(&ed.e.Pins, subject)
	ed.did("%s is no longer pinned", subject)
	return nil
}

// Repin accepts the moved pins' new fingerprints.
func (ed *Editor) Repin(moved []MovedPin) error {
	for _, m := range moved {
		pin, pinned := find(ed.e.Pins, m.Subject)
		if !pinned {
			return ed.e.CheckPinned(m.Subject)
		}
		pin.Fingerprint = m.New
		put(&ed.e.Pins, pin)
		ed.did("%s is pinned as %s", m.Subject, m.New)
	}
	return nil
}

// CheckPinned returns bad input unless the subject has a pin.
func (f *File) CheckPinned(subject string) error {
	var subjects []string
	for _, pin := range f.Pins {
		subjects = append(subjects, pin.Subject())
	}
	if !slices.Contains(subjects, subject) {
		return badinput.Errorf("%s has no pin for %q%s", project.Curation, subject, userfile.DidYouMean(subject, subjects))
	}
	return nil
}
