// Package runtimes holds the cases about how 1.x and 2.x are deployed: behind a proxy that adds a base path,
// and side by side on one data folder.
package runtimes

import (
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

// Cases returns the family's cases.
func Cases() []runner.Case {
	return slices.Concat(basePathCases, sharedDataCases)
}

type identified struct{ ID string }
