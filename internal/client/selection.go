package client

import (
	"slices"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/project/curation"
)

// The reasons of the rows that a selection writes.
const (
	neverCalled  = "The client's tests never call it."
	calledSocket = "The client's tests open this WebSocket."
)

// A Selection is the admission states that follow from a client's traffic.
type Selection struct {
	// Used and Unused count the document's operations.
	Used    int           `json:"used"`
	Unused  int           `json:"unused"`
	Changes []StateChange `json:"changes"`
	// Unknown holds the routes that were called, and that the document lacks.
	Unknown []string `json:"unknown,omitempty"`
	Written bool     `json:"written"`
}

// A StateChange is an operation that gets another admission state.
type StateChange struct {
	Operation string         `json:"operation"`
	From      curation.State `json:"from"`
	To        curation.State `json:"to"`
}

// Whole returns an error unless the result has all the traffic of the client's
// tests, so that what it lacks is not used. The caller names the result.
func (r *Result) Whole() error {
	switch {
	case r.Undecided != "":
		return badinput.Errorf("it does not say what the client uses. %s", r.Undecided)
	case r.ExitCode != 0:
		return badinput.Errorf("%s exited with %d, so some tests may not have run; make them pass first", r.Program, r.ExitCode)
	}
	return nil
}

// Select admits the operations that any result has a call of, and declines the
// rest. A row that already says as much stays, with its reason.
func Select(results []*Result, doc *contract.Document, rows *curation.File, ed *curation.Editor) (Selection, error) {
	s, model := Selection{Changes: []StateChange{}}, api.Of(doc)
	called := map[*api.Operation]bool{}
	for _, r := range results {
		for _, use := range r.Operations {
			if op := model.Find(use.Route); op != nil {
				called[op] = true
			} else if !slices.Contains(s.Unknown, use.Route) {
				s.Unknown = append(s.Unknown, use.Route)
			}
		}
	}
	if s.Used, s.Unused = len(called), len(model.Operations())-len(called); s.Used == 0 {
		return s, badinput.Errorf("the client called no operation of the project's document; run its tests against the project's server")
	}
	states := map[string]curation.State{}
	for state, keys := range rows.States(doc) {
		for _, key := range keys {
			states[key] = state
		}
	}
	for _, op := range model.Operations() {
		key := op.ID
		if states[key] == "" {
			key = op.String()
		}
		change, reason := StateChange{key, states[key], curation.Declined}, neverCalled
		switch {
		case !called[op]:
		case change.From == curation.TransportOwned || op.WebSocket:
			change.To, reason = curation.TransportOwned, calledSocket
		default:
			change.To, reason = curation.Selected, ""
		}
		if change.From == change.To {
			continue
		}
		if err := ed.SetState([]string{key}, change.To, reason, false); err != nil {
			return s, err
		}
		s.Changes = append(s.Changes, change)
	}
	return s, nil
}
