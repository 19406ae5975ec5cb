package suitetest

import (
	"fmt"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/inputs"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

// inputProblems names each input that a whole run left untested with no reason, and each
// reason that is not needed. Only the newest release must have every input that has one.
func inputProblems(all []runfile.Input, reasons []runner.Untested, newest bool) (problems []string) {
	for _, in := range all {
		if in.State != runfile.Shown && in.Why == "" {
			problems = append(problems, fmt.Sprintf("no case shows %s of %s; write one, or say in suite/untested.json why none can", in.Name, in.Operation))
		}
	}
	for _, reason := range reasons {
		for _, name := range reason.Inputs {
			named := slices.DeleteFunc(slices.Clone(all), func(in runfile.Input) bool {
				return in.Operation != reason.Operation || !(inputs.Input{Name: in.Name}).Within(name)
			})
			if newest && len(named) == 0 || slices.ContainsFunc(named, func(in runfile.Input) bool { return in.State == runfile.Shown }) {
				problems = append(problems, fmt.Sprintf("suite/untested.json no longer needs %s of %s", name, reason.Operation))
			}
		}
	}
	return problems
}
