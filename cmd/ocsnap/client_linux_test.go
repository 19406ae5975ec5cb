package main

import (
	"strings"
	"syscall"
	"testing"

	"github.com/ocsnap/ocsnap/internal/sandbox/seal/sealtest"
	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
)

func TestSignalsReachAClientAndNothingOutlivesOcsnap(t *testing.T) {
	realServer(t)
	testenv.Program(t, "curl")
	// The trap runs only once the foreground sleep has had the signal too, and it needs the server.
	const script = `trap 'curl -su opencode:$OPENCODE_PASSWORD $OPENCODE_URL/api/info; exit 0' INT
		setsid sleep $((700+77)) &
		sleep $((700+78))`
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			j := startJob(t, "auto", "client", "--", "sh", "-c", script)
			midway := sealtest.Eventually(func() bool { return j.temp.Running("sleep 777") && j.temp.Running("sleep 778") })
			_ = j.Process.Signal(signal)
			_ = j.Wait()
			if !midway {
				t.Fatalf("the command did not start:\n%s", j.output)
			}
			if signal == syscall.SIGKILL {
				sealtest.Eventually(func() bool { return len(j.temp.Leftovers()) == 0 })
			} else if said := j.output.String(); j.ProcessState.ExitCode() != exitUndecided ||
				!strings.Contains(said, `"version":"2.1.2"`) || !strings.Contains(said, "1 request, to 1 of") {
				t.Errorf("%s\n%s", j.ProcessState, said)
			}
			if left := j.temp.Leftovers(); len(left) > 0 {
				t.Errorf("left: %q", left)
			}
		})
	}
}
