package curation

import (
	"errors"
	"fmt"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/fingerprints"
)

const (
	webSocketReason = "A WebSocket upgrade, which only hand-written code can carry."
	pinReason       = "Hand-written code relies on its shape."
)

var errGone = errors.New("its subject is not in the document")

// A PinStatus is one pin held against a document.
type PinStatus struct {
	Pin
	// Status is "holds", "moved", or "gone" when there is nothing to hash.
	Status string `json:"status"`
	// Current is the subject's fingerprint in the document.
	Current string `json:"current,omitempty"`
}

// A PinReport is what `ocsnap pins` shows.
type PinReport struct {
	Pins []PinStatus `json:"pins"`
	// Moved is for the caller to fill, by Explain.
	Moved    []MovedPin `json:"moved"`
	Findings []Finding  `json:"findings"`
}

// CheckPins returns the pins that moved or lost their subject, and the
// operations that need a pin and lack it.
func (f *File) CheckPins(doc *contract.Document) []Finding {
	return f.PinReport(doc).Findings
}

// PinReport holds every pin against a document.
func (f *File) PinReport(doc *contract.Document) PinReport {
	e := f.examine(doc)
	report := PinReport{Pins: []PinStatus{}, Moved: []MovedPin{}, Findings: []Finding{}}
	for i, pin := range f.Pins {
		status, problem, advice := e.checkPin(pin)
		report.Pins = append(report.Pins, status)
		if problem == "" {
			continue
		}
		finding := findingf(checkPins, pin.Subject(), advice, "the pin of %s %s", pin.Subject(), problem)
		if f.source != nil {
			finding.Line = f.source.Line(fmt.Sprintf("/pins/%d/fingerprint", i))
		}
		report.Findings = append(report.Findings, finding)
	}
	for _, key := range e.unpinned() {
		report.Findings = append(report.Findings, findingf(checkPins, key, "add one with `ocsnap pins add`",
			"%s is carried by hand-written code, but has no pin", key))
	}
	return report
}

func (e *examination) checkPin(pin Pin) (status PinStatus, problem, advice string) {
	subtree, err := e.subtree(pin)
	if err != nil {
		return PinStatus{Pin: pin, Status: "gone"}, fmt.Sprintf("is stale: %v", err), "remove it with `ocsnap pins remove`"
	}
	status = PinStatus{Pin: pin, Status: "moved", Current: subtree.Fingerprint()}
	switch {
	case status.Current == pin.Fingerprint:
		status.Status = "holds"
		return status, "", ""
	case !strings.HasPrefix(pin.Fingerprint, fingerprints.Version+":"):
		return status, fmt.Sprintf("is not a %s fingerprint, the kind that this ocsnap computes", fingerprints.Version),
			"upgrade ocsnap, or run `ocsnap pins repin`"
	}
	return status, fmt.Sprintf("moved: pinned as %s, but the document gives %s", pin.Fingerprint, status.Current), "review it with `ocsnap pins repin`"
}

// unpinned returns the operations that need a pin and lack it.
func (e *examination) unpinned() []string {
	var keys []string
	for _, key := range e.ops.keys() {
		if _, pinned := find(e.Pins, key); !pinned && e.needsPin(key) {
			keys = append(keys, key)
		}
	}
	return keys
}

func (e *examination) needsPin(key string) bool {
	state, _ := e.state(key)
	return e.ops.has(key) && (state == TransportOwned || (e.ops[key].WebSocket && state != Declined))
}

// pinUnpinned pins the operations that need it, and returns them.
func (e *examination) pinUnpinned() ([]string, error) {
	keys := e.unpinned()
	for _, key := range keys {
		if err := e.pin(Pin{OperationID: key, Reason: pinReason}); err != nil {
			return nil, err
		}
	}
	return keys, nil
}

// pin stores a pin with its subject's fingerprint.
func (e *examination) pin(pin Pin) error {
	subtree, err := e.subtree(pin)
	if err != nil {
		return err
	}
	pin.Fingerprint = subtree.Fingerprint()
	put(&e.Pins, pin)
	return nil
}

func (e *examination) subtree(pin Pin) (fingerprints.Subtree, error) {
	switch node := e.node(pin); {
	case node == nil:
		return fingerprints.Subtree{}, errGone
	case pin.Component != "":
		return fingerprints.Component(e.doc, node)
	}
	return fingerprints.Operation(e.doc, e.ops[pin.OperationID])
}

// node returns a pin's subject, or nil.
func (e *examination) node(pin Pin) *contract.Node {
	if pin.Component == "" {
		return e.ops[pin.OperationID].Node
	}
	components := e.doc.At("/components")
	if schema := components.Get("schemas").Get(pin.Component); schema != nil {
		return schema
	}
	section, name, _ := strings.Cut(pin.Component, "/")
	return components.Get(section).Get(name)
}

// components returns every component's name as a pin spells it.
func (e *examination) components() []string {
	var names []string
	for section, members := range e.doc.At("/components").Members() {
		for name := range members.Members() {
			names = append(names, strings.TrimPrefix(section+"/"+name, "schemas/"))
		}
	}
	return names
}
