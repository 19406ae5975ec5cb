package runner_test

import (
	"testing"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

func TestCaseOfAGoProgramHasNoCommand(t *testing.T) {
	fails := func(t *runner.T) { t.Errorf("differs") }
	run := mustRun(t, fake(t,
		runner.Case{ID: "built-in", Claim: "c", ReadOnly: true, Run: fails},
		runner.Case{ID: "compiled", Claim: "c", ReadOnly: true, Run: fails, Compiled: true}))
	if builtIn, compiled := run.Cases[0].Mismatches[0], run.Cases[1].Mismatches[0]; builtIn.Reproduce == "" || compiled.Reproduce != "" {
		t.Errorf("%+v\n%+v", builtIn, compiled)
	}
}
