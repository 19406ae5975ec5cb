// Package location holds the cases about addressing. A Location is an absolute directory; it resolves to a
// Project, the root of its repository; and the server keeps one Instance, a working context, for each.
package location

import (
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

// Cases returns the family's cases.
func Cases() []runner.Case {
	return slices.Concat(targetingCases, projectCases, instanceCases, nullCases)
}

type resolved struct {
	Directory string
	Project   struct{ ID, Directory, Canonical string }
}

func resolve(t *runner.T, opts ...runner.Option) resolved {
	return runner.Body[resolved](t, "GET /api/location", opts...)
}

type place struct {
	Directory string `json:"directory"`
}
