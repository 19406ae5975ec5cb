package regression

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

// A Fault is what was wrong with the answer of a read. The zero Fault is none.
type Fault struct{ Operation, What string }

func statusFault(operation string, res *runner.Response) Fault {
	return Fault{operation, fmt.Sprintf("status %d", res.Status)}
}

// blame tries all the names at once, which is all that a sound server costs. If that fails it tries
// each alone, and then the innocent together, so that a known fault hides no new one.
// The occasion has a %s for the names.
func blame(t *runner.T, occasion string, names []string, try func(names []string) Fault) {
	if try(names) == (Fault{}) {
		return
	}
	guilty := func(some ...string) bool {
		fault := try(some)
		if fault != (Fault{}) {
			t.About(fault.Operation).Errorf("%s: %s "+occasion, fault.Operation, fault.What, strings.Join(some, ", "))
		}
		return fault != Fault{}
	}
	innocent := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return guilty(name) })
	if !guilty(innocent...) && len(innocent) == len(names) {
		t.Errorf("a read failed once, and not again, "+occasion, strings.Join(names, ", "))
	}
}
