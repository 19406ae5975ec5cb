package report

import (
	"github.com/ocsnap/ocsnap/internal/project/curation"
)

// pinsOutline has each pin, and what moved under those that do not hold.
func pinsOutline(r curation.PinReport) outline {
	var t table
	holding := 0
	for _, pin := range r.Pins {
		if t.add(pin.Status, pin.Subject(), pin.Fingerprint); pin.Status == "holds" {
			holding++
		}
	}
	return outline{
		Body:    parts{t, movedPins(r.Moved), curationFindings(r.Findings)},
		Summary: parts{sayf("%s, %d holding", counted(len(r.Pins), "pin"), holding)},
	}
}

func repinOutline(r curation.Repinning) outline {
	done := "Nothing was written. Check the hand-written code, then run this again with --ack."
	if len(r.Moved) == 0 {
		done = "no pin has moved"
	} else if r.Repinned {
		done = "re-pinned " + counted(len(r.Moved), "subject")
	}
	return outline{Body: parts{movedPins(r.Moved)}, Summary: parts{lines(done)}}
}

func movedPins(pins []curation.MovedPin) items {
	return each(pins, func(pin curation.MovedPin) item {
		if pin.Was != "" {
			pin.Subject += " (was " + pin.Was + ")"
		}
		return item{Title: "The pin of " + pin.Subject + " moved. " + pin.Reason, Body: parts{lines(pin.Changes...)}}
	})
}

// refreshParts say what a refresh means for a project's rows and pins.
func refreshParts(r *curation.Refresh) parts {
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
	return parts{
		listed("New and pending", lines(r.Pending...)),
		listed("Renamed; their rows follow", lines(renamed...)),
		listed("Pinned on arrival, as WebSocket operations", lines(r.NewPins...)),
		movedPins(r.Pins),
		listed("Rows that retire", lines(stale...)),
		listed("To do after apply, or verify fails", lines(open...)),
		when(len(r.Pending)+len(renamed)+len(r.NewPins)+len(r.Pins)+len(stale)+len(open) == 0, sayf("No row or pin is affected.")),
	}
}
