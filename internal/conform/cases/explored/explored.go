// Package explored holds the cases that exploring has found. Where a call is open,
// its mismatch has the line that explore gives it, which so knows it again.
package explored

import (
	_ "embed"

	"github.com/ocsnap/ocsnap/internal/conform/casefile"
)

//go:embed explored.yaml
var file string

// Cases returns the family.
var Cases = casefile.Builtin(file)
