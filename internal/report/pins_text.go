package report

import (
	"io"
	"strings"

	"github.com/ocsnap/ocsnap/internal/project/curation"
)

// PinsText writes each pin, and what moved under those that do not hold.
func PinsText(w io.Writer, r curation.PinReport) error {
	var s sheet
	holding := 0
	for _, pin := range r.Pins {
		if s.row(pin.Status, pin.Subject(), pin.Fingerprint); pin.Status == "holds" {
			holding++
		}
	}
	s.movedPins(r.Moved)
	s.gap()
	s.curationFindings(r.Findings)
	s.line("%s, %d holding", counted(len(r.Pins), "pin"), holding)
	return s.writeTo(w)
}

// RepinText writes what moved, and whether it was accepted.
func RepinText(w io.Writer, r curation.Repinning) error {
	var s sheet
	s.movedPins(r.Moved)
	s.gap()
	switch {
	case len(r.Moved) == 0:
		s.line("no pin has moved")
	case r.Repinned:
		s.line("re-pinned %s", counted(len(r.Moved), "subject"))
	default:
		s.line("Nothing was written. Check the hand-written code, then run this again with --ack.")
	}
	return s.writeTo(w)
}

func (s *sheet) movedPins(pins []curation.MovedPin) {
	for _, pin := range pins {
		s.gap()
		if pin.Was != "" {
			s.line("The pin of %s (was %s) moved. %s", pin.Subject, pin.Was, pin.Reason)
		} else {
			s.line("The pin of %s moved. %s", pin.Subject, pin.Reason)
		}
		for _, change := range pin.Changes {
			s.line("  %s", change)
		}
	}
}

// CurationRefreshText writes what a refresh means for a project's rows and pins.
func CurationRefreshText(w io.Writer, r *curation.Refresh) error {
	var s sheet
	s.section("New and pending:", r.Pending)
	var renamed, stale, open []string
	for _, rename := range r.Renamed {
		renamed = append(renamed, rename.Old+" -> "+rename.New)
	}
	for _, row := range r.Stale {
		stale = append(stale, row.Message)
	}
	for _, finding := range r.Open {
		open = append(open, finding.Message)
	}
	s.section("Renamed; their rows follow:", renamed)
	s.section("Pinned on arrival, as WebSocket operations:", r.NewPins)
	s.movedPins(r.Pins)
	s.section("Rows that retire:", stale)
	s.section("To do after apply, or verify fails:", open)
	if s.out.Len() == 0 {
		s.line("No row or pin is affected.")
	}
	return s.writeTo(w)
}

func (s *sheet) section(title string, lines []string) {
	if len(lines) == 0 {
		return
	}
	s.gap()
	s.line("%s", title)
	for _, line := range lines {
		s.line("  %s", strings.TrimSpace(line))
	}
}
