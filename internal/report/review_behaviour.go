package report

import (
	"fmt"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/gate"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/project/snapshot"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
	"github.com/ocsnap/ocsnap/receipt"
)

// ranOn names the server and the seal behind a verdict.
func ranOn(server string, standIn bool, seal string) string {
	if standIn {
		server += " as a stand-in"
	}
	return fmt.Sprintf("on opencode %s (seal: %s)", server, seal)
}

// conformanceWords is "pass on opencode 2.1.2 (seal: …)", or "not-run".
func conformanceWords(c *receipt.Conformance) string {
	if c == nil {
		return receipt.NotRun
	}
	s := c.Outcome
	if c.Server != "" && c.Outcome != receipt.NotRun {
		s += " " + ranOn(c.Server, c.StandIn, c.Seal)
	}
	if c.Incomplete != "" {
		s += "; " + c.Incomplete
	}
	if c.Server != "" && c.Outcome == receipt.NotRun {
		s += ", " + ranOn(c.Server, c.StandIn, c.Seal)
	}
	if c.LeftOut > 0 {
		s += fmt.Sprintf("; %s out of scope", counted(c.LeftOut, "case"))
	}
	return s
}

// gateNotes tells of the stages that could not decide, and of the way to a whole run.
func gateNotes(r gate.Review) (notes []string) {
	whole := r.Conformance.Outcome != receipt.NotRun && r.Conformance.Incomplete == ""
	for _, stage := range r.Stages {
		if stage.Outcome == checks.Error {
			notes, whole = append(notes, fmt.Sprintf("The gate could not decide at %s: %s", stage.Name, stage.Why)), false
		}
	}
	if !whole && r.Apply != "" && r.Status != snapshot.Unchanged {
		notes = append(notes, fmt.Sprintf("No whole gate counts for this candidate, and the receipt will say so. \"ocsnap gate --candidate %s\" runs one.", r.Candidate))
	}
	return notes
}

func behaviourItem(ack snapshot.Item) item {
	return item{state: state{string(ack.Kind), "fail"}, Title: ack.Summary, Body: parts{facts{names("cases", few(ack.Cases, 5)...), names("item", ack.ID)}}}
}

func conformanceSection(r gate.Review) parts {
	c, run := r.Conformance, r.CandidateRun
	about := facts{words("verdict", conformanceWords(&c)), words("judged against", c.Baseline)}
	if c.Server == "" && run == nil {
		return reviewed("Conformance", "Conformance", "", nil, about, sayf("Unchecked: no server has run against this candidate."))
	}
	var list items
	if run != nil {
		about = append(about, words("accepted", runWords(r.AcceptedRun)), words("candidate", runWords(run)))
	}
	// What a run that does not count calls new may have been tolerated since.
	if run != nil && c.Server != "" {
		list = each(where(differences(run), (*difference).fails), (*difference).item)
		list = append(list, outcomeShifts(r.AcceptedRun, run)...)
	}
	list = append(list, each(r.Fixed, func(key tolerance.Key) item {
		return item{state: state{"fixed", "pass"}, Title: key.Case + ": " + key.Mismatch, Aside: "apply retires it"}
	})...)
	section := reviewed("Conformance", "Conformance", "", list, about)
	if run != nil {
		section = append(section, gapFold(run))
	}
	return section
}

func runWords(run *runfile.Run) string {
	if run == nil {
		return ""
	}
	v := newRunView(run)
	if len(run.Selection.Run) > 0 {
		return fmt.Sprintf("opencode %s. %s Some cases only: %s.", run.Server.Version, v.headline(), v.CaseCounts())
	}
	return fmt.Sprintf("opencode %s. %s Cases: %s. Operations: %s.", run.Server.Version, v.headline(), v.CaseCounts(), v.OperationTally)
}

// outcomeShifts groups the cases that both ran, and that ended differently, by how they did.
func outcomeShifts(accepted, candidate *runfile.Run) items {
	if accepted == nil {
		return nil
	}
	rows := NewMatrix([]*runfile.Run{accepted, candidate}, []string{"accepted", "candidate"}).Cases
	rows = where(rows, func(row matrixRow) bool {
		return row.Cells[0].Label != row.Cells[1].Label && row.Cells[0].result != nil
	})
	shifts := groupBy(rows, func(row matrixRow) string { return row.Cells[0].Label + " → " + row.Cells[1].Label })
	return each(shifts, func(g group[matrixRow]) item {
		ids := each(g.Items, func(row matrixRow) string { return row.Name })
		return item{state: state{g.Name, "neutral"}, Title: counted(len(ids), "case"), Body: parts{facts{names("cases", ids...)}}}
	})
}

// standInWords is a sentence, or nothing for a snapshot's own server.
func standInWords(run *runfile.Run) string {
	if run.StandIn == nil {
		return ""
	}
	return fmt.Sprintf("opencode %s is a stand-in for %s, which has no server.", run.Server.Version, run.StandIn.For)
}

func gapFold(run *runfile.Run) parts {
	if run.StandIn == nil {
		return nil
	}
	gap := each(run.StandIn.Gap, func(key tolerance.Key) item {
		return item{state: state{"gap", "untested"}, Subject: key.Case, Title: key.Mismatch}
	})
	return when(len(gap) > 0, fold{ID: "gap", Title: "Differences that come only of the stand-in", Aside: fmt.Sprint(len(gap)), Body: parts{items(gap)}})
}
