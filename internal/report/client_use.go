package report

import (
	"fmt"
	"strings"

	"github.com/ocsnap/ocsnap/internal/client"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/curation"
)

// Selection is what "inventory from" did, or would do.
type Selection struct {
	client.Selection
	// Write is the command that makes the changes, while they are not made.
	Write string `json:"write,omitempty"`
}

func (s Selection) outline() outline {
	var changed table
	for _, state := range []curation.State{curation.Declined, curation.Selected, curation.TransportOwned} {
		for _, c := range where(s.Changes, func(c client.StateChange) bool { return c.To == state }) {
			changed.add(c.Operation, fmt.Sprintf("%s → %s", c.From, c.To))
		}
	}
	file := project.Shown(project.Curation)
	done := sayf("Nothing is written yet. This changes %s in %s:", counted(len(s.Changes), "state"), file)
	if len(s.Changes) == 0 {
		done = sayf("%s already says so.", file)
	} else if s.Written {
		done = sayf("Changed %s in %s.", counted(len(s.Changes), "state"), file)
	}
	return outline{
		Body: parts{when(len(s.Changes) > 0, changed), listed("Called, but not in the project's document", lines(s.Unknown...))},
		Summary: parts{
			sayf("The client calls %d of %s.", s.Used, counted(s.Used+s.Unused, "operation")), done, when(s.Write != "", code{"sh", s.Write}),
		},
	}
}

var effectStates = map[client.Effect]state{client.Breaks: {"breaks", "fail"}, client.Reaches: {"reaches", "tolerated"}, client.Spares: {"spares", "pass"}}

// impactSection is the part of a review that is about one client.
func impactSection(impact *client.Impact) parts {
	if impact == nil {
		return nil
	}
	list := items(each(impact.Hits, func(h client.Hit) item {
		return item{state: effectStates[h.Effect], Title: h.Message, Body: parts{facts{names("id", h.Change), names("you call", h.Operations...)}}}
	}))
	broken := items(each(impact.Broken, func(b client.Broken) item {
		request := b.Request.Method + " " + b.Request.URL
		if b.Request.Body != nil && !b.Request.Body.Base64 {
			request += " " + b.Request.Body.Text
		}
		return item{state: state{"request", "fail"}, Subject: b.Operation, Title: b.Message, Body: parts{facts{names("you sent", clip(strings.Join(strings.Fields(request), " "), 300))}}}
	}))
	said := sayf("Its tests call %s, and all of their recorded requests stay valid.", counted(impact.Operations, "operation"))
	if len(broken) > 0 {
		said = prose{fmt.Sprintf("Its tests call %s, and the candidate finds %s in their recorded requests.", counted(impact.Operations, "operation"), counted(len(broken), "new fault")), "fail"}
	}
	return reviewed("Client", "Your client", "No change that could matter is in an operation that it calls.", append(broken, list...), said,
		when(impact.Elsewhere > 0, sayf("In operations that it never calls: %s.", counted(impact.Elsewhere, "change"))),
		when(len(list) > 0, lead("A change breaks a request that was recorded, or spares them all. It reaches the client if requests cannot tell, as with a change to an answer.")))
}
