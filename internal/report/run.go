package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/reproduce"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
	"github.com/ocsnap/ocsnap/internal/traffic"
	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
)

// A proof is what gate or conform found. Its gate is nil for conform, and its
// run for a gate whose server never ran.
type proof struct {
	gate *checks.Verdict
	run  *runView
	// stages are the gate's, but for the one that run tells in full.
	stages []checks.Stage
}

func newProof(gate *checks.Verdict, run *runfile.Run) proof {
	p := proof{gate: gate}
	if run != nil {
		p.run = newRunView(run)
	}
	if gate != nil {
		p.stages = where(gate.Stages, func(s checks.Stage) bool { return s.Name != "conformance" || run == nil })
	}
	return p
}

const valuesWithheld = "ocsnap did not launch this server, so only shapes are shown: WITHHELD stands for a text, and 0 for a number."

const shortDocument = "The server's /doc leaves out routes that it has, so what 'opencode generate' prints stands for the document it serves."

const gateUnrecorded = "The gate's other stages were not recorded by the release that saved this run."

// verdict says how the whole ended, where the server's part is not the whole.
func (p proof) verdict() verdict {
	server, aside := verdict{Label: "The server was not run, so nothing is known of its conformance."}, ""
	if p.run != nil {
		server = verdict{p.run.headline(), string(p.run.Verdict())}
	}
	if aside = server.Label; server.Tone == "pass" {
		aside = "The server's part passed."
	}
	at := func(outcome checks.Outcome) string {
		stages := where(p.stages, func(s checks.Stage) bool { return s.Outcome == outcome })
		return strings.Join(each(stages, func(s checks.Stage) string { return s.Name }), ", ")
	}
	switch {
	case at(checks.Fail) != "":
		return verdict{fmt.Sprintf("The gate fails at %s. %s", at(checks.Fail), aside), "fail"}
	case server.Tone == "fail":
		return server
	case at(checks.Error) != "":
		return verdict{fmt.Sprintf("The gate could not decide at %s. %s", at(checks.Error), aside), "error"}
	case p.run != nil && p.run.GateUnrecorded():
		return verdict{gateUnrecorded + " " + aside, "partial"}
	}
	return server
}

// outcome is the gate's, if there was one.
func outcome(run *runfile.Run) runfile.Outcome {
	if run.Gate != nil {
		return runfile.Outcome(run.Gate.Outcome)
	}
	return run.Verdict()
}

// The pictures of a run.
type (
	runFigures struct {
		picture
		*runView
	}
	coverage runFigures
)

func (p proof) outline() outline {
	o := outline{Title: "Gate", Summary: parts{p.verdict()}}
	if p.gate != nil {
		stages := stageItems(p.gate.Stages)
		if last := len(stages) - 1; len(p.stages) <= last {
			stages[last].Body = nil // the run tells of it
		}
		unchecked := labelled(state{"unchecked", "untested"}, findingItems(p.gate.Unchecked))
		o.Body = parts{section{ID: "gate", Title: "Gate over " + p.gate.Snapshot, Body: parts{append(stages, unchecked...)}}}
		o.Summary = append(o.Summary, in(text, verdictOutline(*p.gate).Summary))
	}
	v := p.run
	if v == nil {
		return o
	}
	o.Title = fmt.Sprintf("What opencode %s really does", v.Server.Version)
	o.Summary = append(o.Summary, in(^text, v.setting(), runFigures{runView: v}), in(^html, v.counts()))
	// A terminal's reader is mending a run, case by case; a page's is writing a client.
	o.Body = parts{
		in(text, v.setting(), v.badCases(), v.quietCases(), v.fixed()),
		o.Body,
		in(^text, v.differenceSection(), v.pitfalls(), listed("What the server no longer does", v.fixed()), v.errorSection()),
		setAside(v.Scope),
		when(len(v.LeftBehind) > 0, section{ID: "left", Title: "What the run left on the server", Body: parts{lines(each(v.LeftBehind, runfile.Leftover.String)...)}}),
		gapFold(v.Run),
		when(len(v.Refused) > 0, section{ID: "refused", Title: "Outbound requests that the seal refused", Body: parts{lines(v.Refused...)}}),
		in(markdown, v.lackingOperations()),
		in(^html, v.inputSection()),
		in(longText|markdown, v.missSection()),
		in(html, v.coverageSections()),
	}
	return o
}

func (v *runView) setting() parts {
	document := cmp.Or(map[string]string{"served": "the document it serves", "embedded": "ocsnap's own snapshot"}[v.Document.Name], v.Document.Name)
	day := v.Started.UTC().Format("2 January 2006")
	return parts{
		in(text, sayf("opencode %s against %s (seal: %s)", v.Server.Version, v.Document.Name, v.Seal)),
		in(^text, prose{fmt.Sprintf("Checked against %s (%.12s) on %s. Seal: %s.", document, v.Document.SHA256, day, v.Seal), "quiet"},
			when(v.scope() != "", prose{"A partial run: " + v.scope() + ".", "partial"})),
		when(v.Scope != nil, prose{leftOut(v.Scope), "partial"}, in(^text, when(reproduce.Conform(v.Run) != "", code{"sh", reproduce.Conform(v.Run)}))),
		when(v.Server.ShortDocument && v.Server.URL == "", prose{shortDocument, "partial"}),
		when(v.ValuesWithheld, prose{valuesWithheld, "quiet"}),
		when(v.StandIn != nil, prose{standInWords(v.Run), "partial"}),
		v.baseline(),
		when(v.BorrowedFrom != nil, prose{v.borrowing(), "quiet"}),
		when(len(v.Retired)+len(v.Supplied) > 0, prose{fmt.Sprintf(
			"The tolerances are from an earlier ocsnap (%d retired, %d supplied); 'ocsnap tolerances prune' updates them.", len(v.Retired), len(v.Supplied),
		), "quiet"}),
	}
}

func (v *runView) baseline() parts {
	return when(v.Baseline != "", sayf("The server is judged against %s, the nearest recorded release; any mismatch that fails is new.", v.Baseline))
}

func (v *runView) fixed() items {
	return each(v.Fixed, func(t tolerance.Tolerance) item {
		return item{state: state{"fixed", "pass"}, Title: t.Case + ": " + t.Mismatch}
	})
}

func (v *runView) counts() facts {
	s := v.Count()
	events := fmt.Sprintf("%d of %d validated, %d unchecked", s.EventTypesValidated, s.EventTypes, s.EventTypesUnchecked)
	switch {
	case v.BorrowedFrom != nil:
		events = fmt.Sprintf("%d validated, %d borrowed from %s, %d unchecked", s.EventTypesValidated, s.EventTypesBorrowed, v.Lenders(), s.EventTypesUnchecked)
	case s.EventTypes == 0:
		events = fmt.Sprintf("%d seen and unchecked, since the document has no payload schema", s.EventTypesSeen)
	}
	result := string(outcome(v.Run))
	if s.Skipped == len(v.Cases) && v.Aborted == "" {
		result += ", since every case was skipped; -v says why"
	}
	return facts{
		words("cases", fmt.Sprintf("%d pass, %d tolerated, %d fail, %d error, %d skipped", s.Pass, s.Tolerated, s.Fail, s.Error, s.Skipped)),
		words("operations", fmt.Sprintf("%d of %d succeeded", s.OperationsSucceeded, s.Operations)),
		words("inputs", v.inputCount()),
		words("statuses", v.StatusTally.String()),
		words("event types", events),
		words("result", fmt.Sprintf("%s (%.1fs)", result, v.Seconds)),
	}
}

func (v *runView) differenceSection() section {
	s := section{ID: "differences", Nav: "Differences", Title: "Where the server differs from its document"}
	if len(v.Differences) == 0 {
		s.Body = parts{lead("Nowhere that this run looked.")}
		return s
	}
	var first, rest items
	for i, d := range v.Differences {
		if d.Kind == known {
			rest = append(rest, d.item())
		} else {
			first = append(first, d.item())
			// What fails the run comes first, and the first few of those need no click.
			first[i].Open = first[i].Open || i < 3
		}
	}
	s.Body = parts{
		in(markdown, first, when(len(rest) > 0, fold{Title: counted(len(rest), "known difference"), Body: parts{rest}})),
		in(html, lead("Open one for what to do about it, and how to see it for yourself."), append(first[:len(first):len(first)], rest...)),
	}
	return s
}

func (v *runView) errorSection() parts {
	list := each(v.Errors, func(c runfile.Case) item { return item{Link: anchor("case", c.ID), Subject: c.ID, Title: c.Reason} })
	return when(len(list) > 0, section{ID: "errors", Title: "Cases that could not be set up", Body: parts{
		lead("These say nothing about the server, for or against."), items(list),
	}})
}

func (v *runView) lackingOperations() parts {
	t := table{Head: []string{"Operation", "State", "Why"}}
	for _, op := range v.OperationRows {
		if op.state != succeeded {
			t.add(route(op.Operation), op.Label, op.Why)
			t.Rows[len(t.Rows)-1].Cells[0].Code = true
		}
	}
	return when(len(t.Rows) > 0, fold{Title: counted(len(t.Rows), "operation") + " that did not succeed", Body: parts{t}})
}

func (v *runView) coverageSections() parts {
	events := families("events", v.EventGroups(), eventRow.item, func(rows []eventRow) string { return counted(len(rows), "type") })
	events.Body = append(when(v.NoEventSchemas() != "", prose{v.NoEventSchemas(), "partial"}), events.Body...)
	cases := families("cases", groupBy(v.Cases, func(c runfile.Case) string { return family(c.ID) }), caseItem, outcomeCounts)
	cases.Body = append(parts{lead("A case passes, or is tolerated if a tolerance explains each of its mismatches. Derived cases are made from the document.")}, cases.Body...)
	return parts{
		section{ID: "coverage", Nav: "Coverage", Title: "Coverage", Body: parts{
			lead("A hollow cell was not tested, which is not the same as passed. The lists below say the same in words."), coverage{runView: v},
			when(reproduce.Serve(v.Run) != "", lead("An operation's `curl` line takes `$OPENCODE_URL` and `$OPENCODE_PASSWORD`, which this prints:"),
				code{"sh", reproduce.Serve(v.Run)}),
		}},
		families("operations", v.OperationGroups(), operationRow.item, func(rows []operationRow) string { return counted(len(rows), "operation") }),
		v.inputSection(), events, cases,
	}
}

func families[T any](id string, groups []group[T], itemOf func(T) item, aside func([]T) string) section {
	s := section{ID: id, Nav: capitalised(id), Title: capitalised(id), Body: when(len(groups) == 0, lead("None was declared or seen."))}
	for _, g := range groups {
		s.Body = append(s.Body, fold{ID: anchor(id, g.Name), Title: g.Name, Aside: aside(g.Items), Body: parts{items(each(g.Items, itemOf))}})
	}
	return s
}

func (op operationRow) item() item {
	it := item{ID: anchor("op", op.Name), state: op.state, Subject: route(op.Operation), Aside: op.ID, Body: parts{
		when(op.Summary != "", prose{Text: op.Summary}),
		when(op.Why != "", prose{op.Why, op.Tone}),
		facts{words("transport", strings.TrimPrefix(op.Transport, "http"))},
		badges{Marks: op.StatusMarks},
		missFacts(op.Operation),
		inputTable(op.Inputs),
		items(each(op.Differences, func(d *difference) item { return item{Link: anchor("difference", d.ID), Title: d.Title} })),
	}}
	for i, x := range op.Examples {
		f := fold{Title: "A real exchange", Unsearched: true, Body: parts{exchange{&x}, when(repeatable(&x), code{"sh", x.Curl})}}
		if x.Response != nil {
			f.Title += fmt.Sprint(": ", x.Response.Status)
		}
		if i == 0 {
			f.Open = html
		}
		it.Body = append(it.Body, f)
	}
	return it
}

// repeatable does not trust a curl line, since the first release gave every exchange one.
func repeatable(x *recorded.Exchange) bool {
	return x.Curl != "" && x.StandsAlone() && !strings.Contains(x.Curl, traffic.Redacted)
}

type badges struct {
	picture
	Marks []mark
}

func (e eventRow) item() item {
	return item{ID: anchor("event", e.Type), state: e.state, Subject: e.Type, Aside: "seen " + counted(e.Seen, "time"), Body: parts{
		when(e.Lender == "", sayf("%d valid, %d invalid, %d with no schema to check.", e.Validated, e.Invalid, e.Unchecked)),
		when(e.Lender != "", sayf("%d kept a schema borrowed from %s, and %d broke it.", e.Borrowed, e.Lender, e.Invalid)),
		when(!e.Declared, lead("The document does not describe this type.")),
		when(e.Sample != "", code{Text: indented(e.Sample)}),
	}}
}
