package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
)

// Beyond these, short text has less than run.json.
const (
	failuresShown = 40
	stepsShown    = 8
)

func isBad(c runfile.Case) bool { return c.Outcome == runfile.Fail || c.Outcome == runfile.Error }

// quietCases lists the cases that need no action: all of them in long text, and
// otherwise only the tolerances that a client author must not miss.
func (v *runView) quietCases() parts {
	var all, beware items
	for _, c := range where(v.Cases, func(c runfile.Case) bool { return !isBad(c) }) {
		it := caseItem(c)
		if it.Title = fmt.Sprintf("(%.2fs)", c.Seconds); c.Outcome == runfile.Skipped {
			it.Title, it.Body = c.Reason, nil
		}
		all = append(all, it)
		if i := slices.IndexFunc(c.Mismatches, func(m runfile.Mismatch) bool { return m.Tolerance != nil && m.Tolerance.Prominent }); i >= 0 {
			beware = append(beware, item{state: state{"beware", "tolerated"}, Title: c.ID + ": " + c.Mismatches[i].Tolerance.Reason})
		}
	}
	return parts{in(longText, all), in(shortText, beware)}
}

func (v *runView) badCases() parts {
	var all, short items
	reasons := map[string]int{}
	for _, c := range where(v.Cases, isBad) {
		it := caseItem(c)
		all = append(all, it)
		// When a server dies, every later case has the same error and nothing else to say.
		if reasons[c.Reason]++; c.Outcome == runfile.Error && reasons[c.Reason] > 3 {
			continue
		}
		if len(short) >= failuresShown {
			it.Title, it.Body = append(failures(c), c.Reason)[0], nil
		}
		short = append(short, it)
	}
	return parts{in(longText, all), in(shortText, short)}
}

// failures returns what failed a case, a line each.
func failures(c runfile.Case) (lines []string) {
	for _, m := range c.Mismatches {
		if m.Tolerance == nil {
			lines = append(lines, m.Message)
		}
	}
	for _, t := range c.Stale {
		lines = append(lines, "stale tolerance: "+t.Mismatch)
	}
	return lines
}

func caseItem(c runfile.Case) item {
	var found, tolerated items
	var last runfile.Mismatch
	for _, m := range c.Mismatches {
		it := item{Title: "mismatch: " + m.Message, Open: true}
		if m.Tolerance != nil {
			tolerated = append(tolerated, item{Title: "tolerated: " + m.Message, Body: when(m.Ends, lead("Later checks of the case were not made."))})
			continue
		}
		it.Body = when(m.Detail != "", in(shortText, code{Text: clip(m.Detail, 5*bodyShown)}), in(^shortText, code{Text: m.Detail}))
		if x := m.Exchange; x != nil && (last.Exchange == nil || !x.Started.Equal(last.Exchange.Started)) {
			it.Body = append(it.Body, serverLog(x))
		}
		it.Body = append(it.Body, when(m.Reproduce != "" && m.Reproduce != last.Reproduce, code{"sh", m.Reproduce}))
		found, last = append(found, it), m
	}
	for _, t := range c.Stale {
		found = append(found, item{Title: fmt.Sprintf("stale tolerance for %s: %s", t.Case, t.Mismatch), Open: true, Body: parts{lead(retireAdvice)}})
	}
	return item{ID: anchor("case", c.ID), state: caseState(c), Subject: c.ID, Body: parts{
		in(html, prose{Text: c.Claim}),
		when(isBad(c), in(text, sayf("claim: %s", c.Claim))),
		when(c.Reason != "", prose{c.Reason, caseState(c).Tone}),
		when(c.Outcome == runfile.Error, serverLog(lastFailed(c.Transcript))),
		append(found, tolerated...),
		transcript(c.Transcript),
	}}
}

func transcript(steps []runfile.Step) parts {
	all := parts(each(steps, func(s runfile.Step) part {
		note := "# " + strings.ReplaceAll(clip(s.Note, 10*bodyShown), "\n", "\n# ")
		return parts{when(s.Exchange != nil, exchange{s.Exchange}), when(s.Note != "", in(text, code{Text: note}), in(html, prose{Text: s.Note}))}
	}))
	last := all[max(0, len(all)-stepsShown):]
	return when(len(all) > 0,
		in(shortText, section{Title: "Transcript", Aside: fmt.Sprintf("last %d of %s", len(last), counted(len(all), "step")), Body: last}),
		in(^shortText, fold{Title: "Transcript", Unsearched: true, Body: all}))
}
