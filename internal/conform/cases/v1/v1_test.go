package v1_test

import (
	"slices"
	"testing"

	"github.com/ocsnap/ocsnap/internal/conform/suitetest"
	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
)

func TestWholeSuiteOnTheFirstRuntime(t *testing.T) {
	testenv.Live(t)
	// These kinds are slow on 1.x, and run on 2.x. Those about things that exist keep the stable routes.
	result := suitetest.RunDefault(t, "1.18.29", true, "derived/json-not-html", "derived/wrong-credential", "derived/wrong-type",
		"derived/unknown-location", "derived/unauthorized/v2.*", "derived/unauthorized/experimental.*", "derived/damaged-id/v2.*")
	if s := result.Summary; s.Operations != 188 || s.OperationsSucceeded < 150 {
		t.Errorf("%d of %d operations succeeded, want at least 150 of 188", s.OperationsSucceeded, s.Operations)
	}
	for _, op := range result.Operations {
		if !slices.Contains(op.Statuses, 401) {
			t.Errorf("%s %s was not seen to want a credential", op.Method, op.Path)
		}
	}
}
