package main

import (
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/upstream/upstreamtest"
)

func TestCrosscheckTiesAnNPMReleaseToItsTag(t *testing.T) {
	upstream, project := upstreamtest.Releases(t, "2.1.2"), t.TempDir()
	ocsnap := func(want int, says string, args ...string) {
		t.Helper()
		var out strings.Builder
		if got := run(t.Context(), append(args, "-C", project), &out, &out); got != want || !strings.Contains(out.String(), says) {
			t.Fatalf("%v: exit %d, want %d and %q:\n%s", args, got, want, says, out.String())
		}
	}
	ocsnap(exitHolds, "Accepted", "init", "--npm", "2.1.2", "--no-patches")
	ocsnap(exitHolds, "v2.1.2 from git has the accepted baseline", "crosscheck", "--git", upstream.Dir)

	upstream.Replace("packages/protocol/dist/groups/event.js", "slow consumer", "slow reader")
	upstream.Release("v2.1.2")
	ocsnap(exitFindings, "but v2.1.2 from git gives", "crosscheck", "--git", upstream.Dir)
}
