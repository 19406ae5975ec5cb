package report

import (
	"fmt"
	"time"

	"github.com/ocsnap/ocsnap/internal/conform/explore"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
)

// Exploration is what `explore` covered and found.
type Exploration explore.Result

func (e Exploration) outline() outline {
	known := each(e.Known, func(k explore.Known) item {
		return item{state: state{"known", "tolerated"}, Title: k.Mismatch, Aside: fmt.Sprintf("(%s; tolerated in %s)", counted(k.Sequences, "sequence"), k.Case)}
	})
	errors := each(e.Errors, func(reason string) item { return item{state: state{"error", "error"}, Title: reason} })
	idle := where(e.Operations, func(op explore.Operation) bool { return !op.Succeeded })
	var unconfined string
	if !e.Confined {
		unconfined = fmt.Sprintf("not confined, which left out %s", counted(e.LeftOut, "sequence"))
	}
	return outline{
		Title: "Exploration of opencode " + e.Server.Version,
		Body: parts{
			items(each(e.Failures, failureItem)), items(errors), items(known),
			in(^shortText, facts{
				names("no success", each(idle, func(op explore.Operation) string { return op.Operation })...),
				names("event types", each(e.Events, func(event recorded.Event) string { return event.Type })...),
			}),
		},
		Summary: parts{
			facts{
				words("explored", fmt.Sprintf("%s and %s in %s, seed %d", counted(e.Sequences, "sequence"), counted(e.Calls, "call"),
					time.Duration(e.Seconds)*time.Second, e.Seed)),
				words("covered", fmt.Sprintf("%d of the %d operations that are safe to explore succeeded; %s",
					len(e.Operations)-len(idle), len(e.Operations), counted(len(e.Events), "event type"))),
				words("seal", unconfined),
				words("ended early", e.Aborted),
			},
			e.verdict(),
		},
	}
}

func (e Exploration) verdict() verdict {
	switch e.Outcome {
	case runfile.Fail:
		return verdict{fmt.Sprintf("%s on opencode %s.", counted(len(e.Failures), "failure"), e.Server.Version), "fail"}
	case runfile.Error:
		return verdict{fmt.Sprintf("Undecided: nothing new on opencode %s, but not all was explored.", e.Server.Version), "error"}
	}
	return verdict{fmt.Sprintf("Nothing new on opencode %s.", e.Server.Version), "pass"}
}

func failureItem(f *explore.Failure) item {
	size := counted(f.Steps, "step")
	if f.Steps < f.StepsFound {
		size += fmt.Sprintf(", of %d at first", f.StepsFound)
	}
	again := fmt.Sprintf("in %d of %s", f.Recurred, counted(f.Replays, "replay"))
	switch {
	case f.Replays == 0:
		again = "not tried, for lack of time"
	case f.Recurred == 0:
		again = fmt.Sprintf("in none of %s; it may need a race, or what earlier sequences did", counted(f.Replays, "replay"))
	case !f.Shrunk:
		size += "; not fully shrunk"
	}
	return item{state: state{"fail", "fail"}, Subject: f.Case, Open: true, Body: parts{
		facts{
			words("mismatch", f.Message), words("also", f.Also...), words("detail", clip(f.Detail, 5*bodyShown)),
			words("met in", counted(f.Sequences, "sequence")), words("recurs", again), words("file", fmt.Sprintf("%s (%s)", f.File, size)),
		},
		when(f.Lost != "" && f.Lost != f.Detail, code{Text: f.Lost}),
		when(f.Reproduce != "", code{"sh", f.Reproduce}),
	}}
}
