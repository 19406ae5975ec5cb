package runner_test

import (
	"slices"
	"sync/atomic"
	"testing"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

func TestASharedValueIsMadeOnceAndEndsEveryCaseAlike(t *testing.T) {
	for name, test := range map[string]struct {
		build  func(*runner.T)
		writes bool
		want   runfile.Outcome
		builds int32
	}{
		"made":            {func(*runner.T) {}, true, runfile.Pass, 1},
		"with a mismatch": {func(t *runner.T) { t.Errorf("another case's business") }, true, runfile.Pass, 1},
		"not made":        {func(t *runner.T) { t.Fatalf("refused") }, true, runfile.Error, 1},
		"skipped":         {func(t *runner.T) { t.Skipf("not here") }, true, runfile.Skipped, 1},
		"read-only":       {func(*runner.T) {}, false, runfile.Skipped, 0},
	} {
		t.Run(name, func(t *testing.T) {
			var builds atomic.Int32
			use := func(t *runner.T) {
				t.Equal("value", runner.Shared(t, "thing", func(t *runner.T) int32 { n := builds.Add(1); test.build(t); return n }), int32(1))
			}
			o := fake(t, reading("a", use), reading("b", use))
			o.Writes = test.writes
			cases := mustRun(t, o).Cases
			if got := []runfile.Outcome{cases[0].Outcome, cases[1].Outcome}; !slices.Equal(got, []runfile.Outcome{test.want, test.want}) || builds.Load() != test.builds {
				t.Errorf("got %v after %d builds, want %s after %d", got, builds.Load(), test.want, test.builds)
			}
		})
	}
}
