// Package explored holds the cases that exploring has found. Where a call is open,
// its mismatch has the line that explore gives it, which so knows it again.
package explored

import (
	_ "embed"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/casefile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

//go:embed explored.yaml
var file string

var written = casefile.Builtin(file)

// Cases returns the family.
func Cases() []runner.Case { return slices.Concat(written(), raceCases) }
