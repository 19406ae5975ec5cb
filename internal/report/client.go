package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/client"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/terminal/plain"
	"github.com/ocsnap/ocsnap/internal/traffic"
)

func clientOutline(r *client.Result) outline {
	delivered, unchecked := 0, 0
	var operations, events table
	operations.Head, events.Head = []string{"Operation", "Calls", "Answers", "Route"}, []string{"Event", "Delivered"}
	for _, op := range r.Operations {
		operations.add(op.ID, fmt.Sprint(op.Calls), answersOf(op), op.Route)
	}
	for _, e := range r.Events {
		events.add(e.Type, fmt.Sprint(e.Delivered))
		delivered, unchecked = delivered+e.Delivered, unchecked+e.Unchecked
	}
	part := func(nav, title string, size int, body ...part) parts {
		return when(size > 0, section{ID: strings.ToLower(nav), Nav: nav, Title: title, Body: body})
	}
	said := verdict{clientHeadline(r), string(r.Outcome)}
	return outline{
		Title: "A client on opencode " + r.Server.Version,
		Summary: parts{
			in(^text, said),
			sayf("%s, to %d of %s; %s delivered. opencode %s; document: %s.",
				counted(r.Requests, "request"), len(r.Operations), counted(r.Offered, "operation"), counted(delivered, "event"), r.Server.Version, r.Document.Name),
			when(unchecked > 0, sayf("Unchecked for want of a schema: %s.", counted(unchecked, "event"))),
			in(text, said),
		},
		Body: parts{
			part("Findings", "What the client did wrong", len(r.Findings), items(each(r.Findings, clientFindingItem)), excuses(r.Findings)),
			part("Stale", "Tolerances that excused nothing", len(r.Stale), items(each(r.Stale, func(s client.Stale) item {
				return item{state: state{"stale", "fail"}, Subject: s.Operation, Title: s.Message, Open: true, Body: parts{prose{Text: staleAdvice(s)}}}
			}))),
			part("Tolerated", "Wrong on purpose", len(r.Tolerated), items(each(r.Tolerated, func(e client.Excused) item {
				return item{state: state{"tolerated", "tolerated"}, Subject: e.Operation, Title: e.Message, Aside: times(e.Count), Body: parts{facts{words("reason", e.Reason)}}}
			}))),
			part("Server", "Where the server differed from its document", len(r.Differences),
				lead("The client met these. They are not its faults, but it has to cope with them."), items(each(r.Differences, metItem))),
			in(^shortText, part("Operations", "Operations called", len(r.Operations), operations), part("Events", "Events delivered", len(r.Events), events)),
		},
	}
}

func clientHeadline(r *client.Result) string {
	var faults []string
	if r.ExitCode != 0 {
		faults = append(faults, fmt.Sprintf("%s exited with %d", r.Program, r.ExitCode))
	}
	if len(r.Findings) > 0 {
		faults = append(faults, counted(len(r.Findings), "finding"))
	}
	if len(r.Stale) > 0 {
		faults = append(faults, counted(len(r.Stale), "stale tolerance"))
	}
	switch {
	case r.Outcome == checks.Error:
		return "Could not decide. " + r.Undecided
	case r.Outcome == checks.Fail:
		return spaced("The client fails: "+strings.Join(faults, ", ")+".", r.Undecided)
	case len(r.Tolerated) > 0:
		return "The client passes: its requests keep the document, but for those that are wrong on purpose."
	}
	return "The client passes: its requests keep the document."
}

func answersOf(op client.Operation) string {
	answers := each(slices.Sorted(maps.Keys(op.Statuses)), func(status int) string { return fmt.Sprintf("%d × %d", op.Statuses[status], status) })
	if op.MessagesSent+op.MessagesDelivered > 0 {
		answers = append(answers, fmt.Sprintf("%s sent, %d delivered", counted(op.MessagesSent, "message"), op.MessagesDelivered))
	}
	return cmp.Or(strings.Join(answers, ", "), "none")
}

func times(n int) string {
	if n == 1 {
		return ""
	}
	return counted(n, "time")
}

func clientFindingItem(f client.Finding) item {
	it := item{state: state{string(f.Rule), "fail"}, Title: f.Message, Aside: times(f.Count)}
	it.Body = when(f.Example != nil, in(html, lead("The first such request, and its answer:"), exchange{f.Example}))
	if !strings.Contains(f.Message, " "+f.Operation) || !strings.Contains(f.Operation, " ") {
		it.Subject = f.Operation
	}
	return it
}

// excuses offers the file that would tolerate the findings. Its blank reasons keep it from being used unread.
func excuses(findings []client.Finding) parts {
	rows := each(where(findings, func(f client.Finding) bool { return f.Rule != traffic.RuleUnchecked }), func(f client.Finding) string {
		row, _ := json.Marshal(f.Excuse())
		return "  " + string(row)
	})
	how := "If a test sends one of these on purpose, give its line a reason, in `" + project.Shown(project.ClientTolerances) + "` or a file for `--tolerate`"
	return when(len(rows) > 0,
		in(shortText, lead("If a test sends one of these on purpose, `--verbose` shows how to tolerate it.")),
		in(^shortText, fold{Title: "Tolerating a negative test", Body: parts{lead(how + ":"), code{"json", "{\"tolerances\": [\n" + strings.Join(rows, ",\n") + "\n]}"}}}))
}

func staleAdvice(s client.Stale) string {
	return fmt.Sprintf("No request needed this. Remove it from %s:%d.", s.File, s.Line)
}

func metItem(d client.Difference) item {
	it := item{state: state{"known", "tolerated"}, Subject: d.Operation, Title: d.Message, Aside: times(d.Count), Open: true}
	switch {
	case d.Rule == traffic.RuleUnchecked:
		it.state = state{"unchecked", "partial"}
	case len(d.Known) == 0:
		it.state, it.Body = state{"new", "alert"}, parts{prose{Text: "No tolerance explains this. Do not rely on the document here."}}
	}
	for _, known := range d.Known {
		it.Body = append(it.Body, facts{words("known cause", known.Reason), words("what to do", known.Advice)})
	}
	it.Body = append(it.Body, when(d.Example != nil, in(html, fold{Title: "The first such request, and its answer", Body: parts{exchange{d.Example}}})))
	return it
}

// clientTests has one for the command, one for each operation, and one for each stale tolerance.
func clientTests(r *client.Result) []junitCase {
	tests := []junitCase{{Name: "command", Class: "client"}, {Name: "traffic", Class: "client", Error: newJUnitMessage(r.Undecided)}}
	if r.ExitCode != 0 {
		tests[0].Failure = newJUnitMessage(fmt.Sprintf("%s exited with %d", r.Program, r.ExitCode))
	}
	operations := each(r.Operations, func(op client.Operation) string { return op.ID })
	for _, f := range r.Findings {
		operations = appendNew(operations, f.Operation)
	}
	for _, name := range operations {
		test := junitCase{Name: plain.Line(cmp.Or(name, "connections")), Class: "client.operations"}
		own := where(r.Findings, func(f client.Finding) bool { return f.Operation == name })
		test.Failure = newJUnitMessage(each(own, func(f client.Finding) string { return f.Message })...)
		for _, e := range where(r.Tolerated, func(e client.Excused) bool { return e.Operation == name }) {
			test.Output += plain.Text(fmt.Sprintf("tolerated: %s (%s)\n", e.Message, e.Reason))
		}
		for _, d := range where(r.Differences, func(d client.Difference) bool { return d.Operation == name }) {
			advice := each(d.Known, func(e client.Explanation) string { return e.Advice })
			test.Output += plain.Text(spaced("server:", d.Message+".", spaced(advice...)) + "\n")
		}
		tests = append(tests, test)
	}
	for _, s := range r.Stale {
		tests = append(tests, junitCase{Name: plain.Line(s.Operation + ": " + s.Message), Class: "client.tolerances", Failure: newJUnitMessage(staleAdvice(s))})
	}
	return tests
}
