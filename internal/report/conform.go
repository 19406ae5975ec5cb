package report

import (
	"fmt"
	"strings"

	"github.com/ocsnap/ocsnap/internal/project/tolerance"
)

// Cases lists the cases that conform would run.
type Cases struct {
	Cases []ListedCase `json:"cases"`
}

// A ListedCase is a case that has not run.
type ListedCase struct {
	ID       string `json:"id"`
	Claim    string `json:"claim"`
	Runtime  string `json:"runtime"`
	Slow     bool   `json:"slow"`
	ReadOnly bool   `json:"readOnly"`
}

func (list Cases) outline() outline {
	var t table
	for _, c := range list.Cases {
		if c.Slow {
			c.Claim += " (slow)"
		}
		t.add(c.ID, c.Claim)
	}
	return outline{Body: parts{t}}
}

// Tolerances lists tolerances with their reasons.
type Tolerances struct {
	Tolerances []tolerance.Tolerance `json:"tolerances"`
}

func (list Tolerances) outline() outline {
	rows := each(list.Tolerances, func(t tolerance.Tolerance) item {
		return item{Title: t.Case + " (" + strings.Join(t.Servers, ", ") + ")", Body: parts{
			facts{words("mismatch", t.Mismatch), words("reason", t.Reason), words("basis", t.Basis), words("advice", t.Advice)},
		}}
	})
	return outline{Body: parts{items(rows)}, Summary: parts{sayf("tolerances: %d", len(rows))}}
}

// A ToleranceChange is what was done to a file of tolerances.
type ToleranceChange struct {
	tolerance.Change
	File string `json:"-"`
}

func (c ToleranceChange) outline() outline {
	var list items
	add := func(verb string, rows []tolerance.Tolerance) {
		for _, t := range rows {
			list = append(list, item{state: state{Label: verb}, Title: t.Case + ": " + t.Mismatch})
		}
	}
	add("drafted", c.Drafted)
	add("extended", c.Extended)
	add("pruned", c.Pruned)
	add("withheld", c.Withheld)
	for _, t := range c.Retired {
		list = append(list, item{state: state{Label: "retired"}, Title: t.Case + ": " + t.Mismatch + " (" + t.Why + ")"})
	}
	add("supplied", c.Supplied)
	if len(c.Carried) > 0 {
		list = append(list, item{state: state{Label: "carried"}, Title: fmt.Sprint("tolerances: ", len(c.Carried))})
	}
	return outline{Body: parts{list}, Summary: parts{
		when(len(c.Drafted) > 0, sayf("Write a reason for each draft in %s, or remove it; no run accepts a blank one.", c.File)),
		when(len(c.Withheld) > 0, sayf("A line with withheld values cannot be drafted; run its case with --server in place of --url.")),
		when(len(list) == 0, sayf("No tolerance to change in %s.", c.File)),
	}}
}
