package report

import (
	"cmp"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
)

// leftOut says what a project's scope spared the run.
func leftOut(s *runfile.Scope) string {
	if s == nil {
		return ""
	}
	return "Left out " + counted(s.LeftOut, "case") + ", since the project declines " + counted(len(s.Declined), "operation") + "; 'ocsnap conform' runs all."
}

func setAside(s *runfile.Scope) parts {
	asides := cmp.Or(s, new(runfile.Scope)).SetAside
	return when(len(asides) > 0, fold{Title: "Mismatches of declined operations, which fail nothing", Body: parts{
		lines(each(asides, func(a runfile.Aside) string { return a.Case + ": " + a.Mismatch })...),
	}})
}
