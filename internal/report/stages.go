package report

import (
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/gate"
	"github.com/ocsnap/ocsnap/internal/project/checks"
)

// verdictOutline tells of the stages of a gate or a verify, in one line for each that passed.
func verdictOutline(v checks.Verdict) outline {
	conclusion := map[checks.Outcome]string{checks.Pass: "holds", checks.Fail: "does not hold", checks.Error: "could not be decided"}
	return outline{
		Body:    parts{stageItems(v.Stages), listed("Not checked", findingItems(v.Unchecked))},
		Summary: parts{verdict{v.Snapshot + ": " + conclusion[v.Outcome], string(v.Outcome)}},
	}
}

func stageItems(stages []checks.Stage) items {
	const most = 50
	return each(stages, func(s checks.Stage) item {
		findings := findingItems(s.Findings)
		shown := min(most, len(findings))
		return item{state: state{string(s.Outcome), string(s.Outcome)}, Subject: s.Name, Title: s.Summary, Open: true, Body: parts{
			in(shortText, findings[:shown], when(shown < len(findings), sayf("and %d more; --format json has them all", len(findings)-shown))),
			in(^shortText, findings),
			labelled(state{"warning", "tolerated"}, findingItems(s.Warnings)),
			when(s.Error != "", code{Text: s.Error}),
		}}
	})
}

func findingItems(findings []checks.Finding) items {
	return each(findings, func(f checks.Finding) item {
		first, rest, _ := strings.Cut(f.What(), "\n")
		return item{Subject: f.Subject, Title: first, Open: true, Body: when(rest != "", code{Text: rest})}
	})
}

func labelled(s state, list items) items {
	for i := range list {
		list[i].state = s
	}
	return list
}

// gateOutline is the run's on a page, and only the stages on a terminal.
func gateOutline(result gate.Result, p proof) outline {
	page, stages := p.outline(), verdictOutline(result.Verdict)
	if p.run != nil {
		stages.Body = append(stages.Body, p.run.failureLogs(), setAside(p.run.Scope))
	}
	if p.run != nil && p.run.Baseline != "" {
		stages.Body = append(stages.Body, p.run.baseline(), p.run.fixed())
	}
	if said, ok := stages.Summary[0].(verdict); ok && result.Server != "" {
		said.Label += ", " + ranOn(result.Server, result.StandIn, result.Seal)
		stages.Summary[0] = said
	}
	switch {
	case result.Candidate != "":
		stages.Summary = append(stages.Summary, sayf("Next: ocsnap review %s", result.Candidate))
	case result.Run != nil && result.Run.Summary.Fail > 0:
		i := slices.IndexFunc(result.Run.Cases, func(c runfile.Case) bool { return len(failures(c)) > len(c.Stale) })
		if i >= 0 && result.Run.Cases[i].Mismatches[0].Reproduce != "" {
			first := result.Run.Cases[i]
			stages.Summary = append(stages.Summary, sayf("To see the requests and answers of %s:", first.ID), code{"sh", first.Mismatches[0].Reproduce})
		}
	}
	return textOr(stages, page)
}

// textOr is one outline on a terminal and another elsewhere.
func textOr(short, page outline) outline {
	return outline{page.Title, parts{in(text, short.Summary), in(^text, page.Summary)}, parts{in(text, short.Body), in(^text, page.Body)}}
}

// proposalOutline is the body of a pull request, and on a terminal what was proposed.
func proposalOutline(p gate.Proposal) outline {
	short := outline{Body: parts{sayf("%s", p.Title)}}
	if !p.Proposed {
		return short
	}
	if p.Review == nil {
		refused := parts{verdict{"Refused: there is no candidate. Deal with what follows, then prepare again.", "fail"}, code{"sh", p.Prepare}}
		return outline{Title: p.Title, Body: parts{in(text, short.Body), refused, refusals(p.Refusals)}}
	}
	review := *p.Review
	review.Apply = p.Prepare + "\n" + review.Apply
	review.Notes = append([]string{"Nothing has been accepted. To accept it, run the commands above on this branch, which has the gate's verdict, and commit spec."}, review.Notes...)
	gated := gateOutline(*p.Gate, newProof(&p.Gate.Verdict, nil))
	gated.Body = parts{short.Body, gated.Body}
	return textOr(gated, reviewOutline(review))
}
