package explore

import (
	"cmp"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/reproduce"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
)

// Result is what an exploration covered and found. Its texts are redacted, but came from a server.
type Result struct {
	// Outcome is pass, fail or error.
	Outcome  runfile.Outcome  `json:"outcome"`
	Server   runfile.Server   `json:"server"`
	Document runfile.Document `json:"document"`
	Seed     uint64           `json:"seed"`
	Seconds  float64          `json:"seconds"`
	Seal     string           `json:"seal"`
	// Confined is set if the seal hid the user's files. LeftOut counts the sequences that needed that in vain.
	Confined bool `json:"confined"`
	LeftOut  int  `json:"leftOut"`

	Sequences int `json:"sequences"`
	Calls     int `json:"calls"`
	// Operations has each that may be explored, and Events each type that arrived.
	Operations []Operation      `json:"operations"`
	Events     []recorded.Event `json:"events"`

	Failures []*Failure `json:"failures"`
	Known    []Known    `json:"known"`
	// Errors say why some sequences could not be judged, and Aborted why the run ended early.
	Errors  []string `json:"errors,omitempty"`
	Aborted string   `json:"aborted,omitempty"`
}

// Operation is what was seen of one.
type Operation struct {
	ID        string `json:"id"`
	Operation string `json:"operation"`
	Succeeded bool   `json:"succeeded"`
	Statuses  []int  `json:"statuses"`
}

// A Failure is a mismatch that no tolerance names, with the case file that leads to it.
type Failure struct {
	runfile.Mismatch
	// Also has the lines of other new mismatches that the same file shows.
	Also []string `json:"also,omitempty"`
	// Lost says how the server, or its live stream, ended.
	Lost string `json:"lost,omitempty"`
	Case string `json:"case"`
	File string `json:"file"`
	// Sequence is the number of the one that the file stems from, and Sequences how many met the mismatch.
	Sequence  int `json:"sequence"`
	Sequences int `json:"sequences"`
	// Steps are those of the file. Shrunk is set if no change that the shrinker knows leaves it failing.
	StepsFound int  `json:"stepsFound"`
	Steps      int  `json:"steps"`
	Shrunk     bool `json:"shrunk"`
	// The file was played Replays times, beginning on a fresh server, and so many of them Recurred.
	Replays  int `json:"replays"`
	Recurred int `json:"recurred"`

	inquiries int
}

// Known is a tolerance whose mismatch some sequences met.
type Known struct {
	tolerance.Key
	Sequences int `json:"sequences"`
}

func (x *explorer) conclude(seen *runfile.Run) *Result {
	r := &x.result
	r.Server, r.Document, r.Seed, r.Seconds, r.Seal = seen.Server, seen.Document, x.Seed, seen.Seconds, seen.Seal
	r.Failures, r.Known = append([]*Failure{}, r.Failures...), append([]Known{}, r.Known...)
	for _, op := range seen.Operations {
		t := x.catalog.find(op.Method + " " + op.Path)
		if t == nil || t.clearance != plain && !r.Confined {
			continue
		}
		r.Operations = append(r.Operations, Operation{op.ID, t.String(), op.Succeeded, op.Statuses})
		if t.String() == scene.CreateSession && !op.Succeeded && r.Aborted == "" {
			r.Errors = append(r.Errors, "no session could be created, so next to nothing was explored")
		}
	}
	r.Events = slices.DeleteFunc(seen.Events, func(e recorded.Event) bool { return e.Seen == 0 })
	for i := range r.Events {
		r.Events[i].Sample = ""
	}
	for _, f := range r.Failures {
		f.Reproduce = reproduce.Conform(seen, "--cases", f.File)
	}
	slices.SortFunc(r.Known, func(a, b Known) int { return cmp.Compare(a.Mismatch, b.Mismatch) })
	switch {
	case len(r.Failures) > 0:
		r.Outcome = runfile.Fail
	case r.Aborted != "" || len(r.Errors) > 0:
		r.Outcome = runfile.Error
	default:
		r.Outcome = runfile.Pass
	}
	return r
}
