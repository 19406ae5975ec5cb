// Package session holds the cases about a session as a record: its life, its
// metadata, its agent and model, its forks, and the operations that act on it
// between turns.
package session

import (
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

// Cases returns the family.
func Cases() []runner.Case {
	return slices.Concat(lifeCases, restartCases, updateCases, metadataCases, forkCases, agentCases, modelCases, inputCases, revertCases, transferCases)
}
