// Package session holds the cases about a session as a record: its life, its
// metadata, its agent and model, its forks, and the operations that act on it
// between turns.
package session

import (
	_ "embed"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/casefile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

//go:embed session.yaml
var file string

var written = casefile.Builtin(file)

// Cases returns the family.
func Cases() []runner.Case {
	return slices.Concat(written(), attachmentCases(), lifeCases, restartCases, metadataCases, forkCases, agentCases, modelCases, inputCases, revertCases, transferCases)
}
