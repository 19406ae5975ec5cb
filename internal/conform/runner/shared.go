package runner

import (
	"slices"
	"sync"

	"github.com/ocsnap/ocsnap/internal/conform/scenario"
)

// Shared returns what build makes, once for all the cases on a server that ask
// for that name in the same Location. They must leave it as it is.
//
// build runs as the set-up of a case of its own, so that no outcome depends on
// who asks first: if it ends early, each case that asks is skipped or an error.
// Its other mismatches are dropped, and left to the cases about those operations.
func Shared[V any](t *T, name string, build func(*T) V) V {
	if t.run.readOnly() {
		t.Skipf("%s", needsWrites)
	}
	if t.c.Location != nil {
		name += " in " + t.c.Location.Name
	}
	first, _ := t.site.shared.LoadOrStore(name, sync.OnceValues(func() (value V, maker *attempt) {
		maker = t.aside(func(t *T) { value = build(t) })
		return value, maker
	}))
	value, maker := first.(func() (V, *attempt))()
	t.adopt(maker)
	return value
}

// aside runs steps as the set-up of another case, on the same server and in the same Location.
func (t *T) aside(steps func(*T)) *attempt {
	a := &attempt{run: t.run, c: &Case{ID: t.c.ID, Location: t.c.Location}, pool: t.pool}
	a.dirs, a.events = map[*grounds]string{}, map[*site]*Stream{}
	other := &T{attempt: a, site: t.site, client: t.client, patience: t.patience}
	other.within(max(caseTimeout, 2*t.patience), func() { other.Setup(func() { steps(other) }) })
	other.cleanUp()
	return a
}

// adopt takes over how a set-up ended, and its steps, which a script has to repeat.
func (t *T) adopt(maker *attempt) {
	maker.mu.Lock()
	steps, skipped, errored, unanswered := maker.journal.steps, maker.skipped, maker.errored, maker.unanswered
	if maker.cutShort != "" && errored == "" {
		errored = "set-up: " + maker.cutShort
	}
	maker.mu.Unlock()

	t.mu.Lock()
	t.unanswered = t.unanswered || unanswered
	known := slices.Clone(t.journal.steps)
	for _, step := range steps {
		repeats := func(old scenario.Step) bool { return old.Kind == scenario.Folder && old.Path == step.Path }
		if !slices.ContainsFunc(known, repeats) {
			t.journal.steps = append(t.journal.steps, step)
		}
	}
	t.mu.Unlock()
	switch {
	case errored != "":
		t.giveUp(errored)
	case skipped != "":
		t.Skipf("%s", skipped)
	}
}
