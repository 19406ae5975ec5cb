// Package v1 holds the cases for opencode 1.x.
//
// That runtime serves two APIs. The stable one has routes such as /session, and its Messages are made of
// parts. The preview, under /api, is an early form of the 2.x API, with an engine of its own.
package v1

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"slices"
	"time"

	"github.com/ocsnap/ocsnap/internal/conform/fixture"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

// Cases returns the family's cases.
func Cases() []runner.Case {
	cases := slices.Concat(
		serverCases, eventCases, sessionCases, promptCases, historyCases, askCases, catalogCases,
		fileCases, projectCases, terminalCases, tuiCases, toolCases, pluginCases, previewCases, previewSessionCases,
		ticketCases, regressionCases,
	)
	for i, c := range cases {
		cases[i].Runtime = runner.V1
		if !c.ReadOnly {
			cases[i].Location = cmp.Or(c.Location, workshop)
			cases[i].Timeout = 5 * time.Minute
			cases[i].Run = func(t *runner.T) {
				t = patiently(t)
				t.Setup(func() { awaitSubscription(t, t.Events()) })
				c.Run(t)
			}
		}
	}
	return cases
}

// patiently triples the bound of each wait. The first turn in an Instance costs 1.x several seconds of
// CPU, all of it on the one thread that the cases on a server share.
func patiently(t *runner.T) *runner.T {
	ctx, cancel := t.Bounded()
	defer cancel()
	deadline, _ := ctx.Deadline()
	return t.Within(3 * time.Until(deadline).Round(100*time.Millisecond))
}

// awaitSubscription returns once a global stream is sure to miss nothing. The server greets first and
// subscribes later, so an event that follows server.connected closely can be lost. The probe is a toast in
// the server's own directory, which leaves the case's Location unopened.
func awaitSubscription(t *runner.T, stream *runner.Stream) {
	marker := rand.Text()
	t.Eventually("the stream carries events", func() bool {
		confirm(t, "POST /tui/show-toast", runner.NoLocation(), runner.JSON(toast{marker, "info"}))
		return len(stream.Seen(runner.Containing(marker))) > 0
	})
}

// noSnapshots is for Locations that many turns share. A snapshot runs git several times for each step, and
// the steps of one repository wait for each other's.
var noSnapshots = runner.Files{".opencode/opencode.json": `{"snapshot": false}`}

// workshop is where a case works unless it says otherwise. It is shared, so cases leave its files alone.
var workshop = &runner.Location{
	Name:           "v1-workshop",
	ConfigOptional: true,
	Git:            true,
	Files: fixture.Join(fixture.Skill, fixture.Command, fixture.Agent, fixture.MCP, noSnapshots, runner.Files{
		"note.txt":        "A note.\n",
		"docs/needle.txt": "Hay.\nA needle.\n",
	}),
}

// confirm calls an operation that answers with a bare true.
func confirm(t *runner.T, op string, opts ...runner.Option) {
	var done bool
	t.Call(http.StatusOK, op, opts...).Decode(&done)
	t.True(done, "%s answered false", op)
}

// identified is any record of which only the id matters.
type identified struct{ ID string }

func lists(records []identified, id string) bool {
	return slices.Contains(records, identified{id})
}
