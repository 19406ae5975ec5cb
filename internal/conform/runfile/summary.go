package runfile

import "strings"

// Summary counts a run.
type Summary struct {
	Pass      int `json:"pass"`
	Fail      int `json:"fail"`
	Tolerated int `json:"tolerated"`
	Skipped   int `json:"skipped"`
	Error     int `json:"error"`
	// LeftOut counts the cases that the project's scope spared.
	LeftOut int `json:"leftOut,omitempty"`

	Operations          int `json:"operations"`
	OperationsSucceeded int `json:"operationsSucceeded"`

	Inputs      int `json:"inputs,omitempty"`
	InputsShown int `json:"inputsShown,omitempty"`

	EventTypes          int `json:"eventTypes"` // declared by the document
	EventTypesSeen      int `json:"eventTypesSeen"`
	EventTypesValidated int `json:"eventTypesValidated"`
	EventTypesBorrowed  int `json:"eventTypesBorrowed,omitempty"`
	EventTypesUnchecked int `json:"eventTypesUnchecked"`
}

// Count computes the summary from the cases, operations and events.
func (r *Run) Count() Summary {
	s := Summary{Operations: len(r.Operations)}
	if r.Scope != nil {
		s.LeftOut = r.Scope.LeftOut
	}
	outcomes := map[Outcome]*int{Pass: &s.Pass, Fail: &s.Fail, Tolerated: &s.Tolerated, Skipped: &s.Skipped, Error: &s.Error}
	for _, c := range r.Cases {
		if n, ok := outcomes[c.Outcome]; ok {
			*n++
		}
	}
	for _, op := range r.Operations {
		s.OperationsSucceeded += one(op.Succeeded)
	}
	for _, in := range r.Inputs {
		s.Inputs++
		s.InputsShown += one(in.State == Shown)
	}
	for _, e := range r.Events {
		s.EventTypes += one(e.Declared)
		s.EventTypesSeen += one(e.Seen > 0)
		s.EventTypesValidated += one(e.Validated > 0)
		s.EventTypesBorrowed += one(e.Borrowed > 0)
		s.EventTypesUnchecked += one(e.Unchecked > 0 && e.Validated == 0)
	}
	return s
}

func one(counts bool) int {
	if counts {
		return 1
	}
	return 0
}

// Verdict is the outcome of the run as a whole: Pass, Fail or Error. A failure
// stands even if other cases could not be set up, unless the run was aborted.
// A run in which every case was skipped checked nothing, and so is an error.
func (r *Run) Verdict() Outcome {
	s := r.Count()
	switch {
	case r.Aborted != "":
		return Error
	case s.Fail > 0:
		return Fail
	case s.Error > 0, s.Pass+s.Tolerated == 0:
		return Error
	}
	return Pass
}

// GateUnrecorded reports whether the run was a gate's, saved by a release that
// left out the other stages. Only a gate names its document in this way.
func (r *Run) GateUnrecorded() bool {
	return r.Gate == nil && strings.HasPrefix(r.Document.Name, "openapi.json of ")
}
