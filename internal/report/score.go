package report

import (
	"fmt"
	"strings"

	"github.com/ocsnap/ocsnap/internal/client/scenario"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/terminal/plain"
)

// scoreParts has the outcomes in reading order.
var scoreParts = []struct {
	outcome          scenario.Outcome
	tone, nav, title string
	lead             lead
}{
	{scenario.Error, "error", "Errors", "Where the adapter went wrong", "These say nothing of the client."},
	{scenario.Fail, "fail", "Failed", "What the client gets wrong", "To play one again, add `--run ID`."},
	{scenario.Reported, "partial", "Reported", "Where clients differ", "These neither pass nor fail. The client's users need to know them."},
	{scenario.Unsupported, "untested", "Unsupported", "What the adapter does not support", "These were not checked."},
	{scenario.Pass, "pass", "Passed", "What the client gets right", ""},
}

func scoreState(outcome scenario.Outcome) state {
	for _, p := range scoreParts {
		if p.outcome == outcome {
			return state{string(outcome), p.tone}
		}
	}
	return state{"not played", "absent"}
}

func scoreOutline(s *scenario.Score) outline {
	var body parts
	for _, p := range scoreParts {
		entries := where(s.Scenarios, func(e scenario.Entry) bool { return e.Outcome == p.outcome })
		shown := everywhere
		if p.outcome == scenario.Pass {
			shown = ^shortText
		}
		body = append(body, when(len(entries) > 0, in(shown, section{
			ID: strings.ToLower(p.nav), Nav: p.nav, Title: p.title, Body: parts{when(p.lead != "", p.lead), items(each(entries, scoreItem))},
		})))
	}
	said := verdict{scoreHeadline(s), string(s.Outcome)}
	return outline{"Scenarios for " + s.Client, parts{in(^text, said), sayf("%s.", scoreCounts(s)), in(text, said)}, body}
}

func scoreItem(e scenario.Entry) item {
	it := item{state: scoreState(e.Outcome), Subject: e.ID, Title: e.Observed, Open: e.Outcome == scenario.Fail || e.Log != ""}
	var why part = facts{words("right", e.Right), words("source", e.Source), names("operation", e.Operation)}
	if e.Outcome != scenario.Fail {
		why = in(^shortText, why)
	}
	it.Body = parts{why, when(e.Log != "", code{"text", e.Log})}
	return it
}

func scoreCounts(s *scenario.Score) string {
	played := counted(s.Offered, "scenario")
	if len(s.Scenarios) != s.Offered {
		played = fmt.Sprintf("%d of %s", len(s.Scenarios), played)
	}
	return fmt.Sprintf("%s: %d passed, %d failed, %d reported, %d unsupported, %s", played,
		s.Count(scenario.Pass), s.Count(scenario.Fail), s.Count(scenario.Reported), s.Count(scenario.Unsupported), counted(s.Count(scenario.Error), "error"))
}

func scoreHeadline(s *scenario.Score) string {
	broken := each(where(s.Scenarios, func(e scenario.Entry) bool { return e.Outcome == scenario.Error }), func(e scenario.Entry) string { return e.ID })
	switch {
	case s.Outcome == checks.Fail:
		return "The client fails " + counted(s.Count(scenario.Fail), "scenario") + "."
	case len(broken) > 0:
		return "Could not decide. The adapter went wrong in " + firstFew(broken, 3) + "."
	case s.Outcome == checks.Error:
		return "Could not decide. The adapter supports none of the scenarios."
	case s.Count(scenario.Unsupported) > 0:
		return "The client fails none of the scenarios that its adapter supports."
	}
	return "The client fails none of the scenarios."
}

// scoreTests skips what is reported or unsupported, since neither is a pass.
func scoreTests(s *scenario.Score) []junitCase {
	tests := each(s.Scenarios, func(e scenario.Entry) junitCase {
		test := junitCase{Name: plain.Line(e.ID), Class: "scenarios." + plain.Line(family(e.ID)), Output: plain.Text(e.Log)}
		switch e.Outcome {
		case scenario.Pass:
		case scenario.Fail:
			test.Failure = newJUnitMessage(e.Observed, "right: "+e.Right, "source: "+e.Source)
		case scenario.Error:
			test.Error = newJUnitMessage(e.Observed)
		default:
			test.Skipped = newJUnitMessage(string(e.Outcome) + ": " + e.Observed)
		}
		return test
	})
	if s.Outcome == checks.Error && s.Count(scenario.Error) == 0 {
		tests = append(tests, junitCase{Name: "adapter", Class: "scenarios", Error: newJUnitMessage(scoreHeadline(s))})
	}
	return tests
}
