package watchlist

import (
	"slices"

	"github.com/ocsnap/ocsnap/sourcewatch"
)

// A Report is what `ocsnap watch` shows.
type Report struct {
	Sources  []sourcewatch.Observation `json:"sources"`
	Warnings []string                  `json:"warnings"`
}

// NewReport gathers observations and their warnings.
func NewReport(observations ...sourcewatch.Observation) Report {
	r := Report{Sources: append([]sourcewatch.Observation{}, observations...), Warnings: []string{}}
	for _, o := range observations {
		r.Warnings = append(r.Warnings, o.Warnings()...)
	}
	return r
}

// Holds reports whether every source is as it was pinned.
func (r Report) Holds() bool {
	return !slices.ContainsFunc(r.Sources, func(o sourcewatch.Observation) bool { return o.Status != sourcewatch.Unchanged })
}
