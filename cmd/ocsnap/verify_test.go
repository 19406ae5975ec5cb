package main

import (
	"os/exec"
	"testing"
	"time"

	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
)

// Both run as whole processes, and are measured in CPU time.
func BenchmarkVerifyBesideOasdiff(b *testing.B) {
	const document = "../../spec/openapi.json"
	oasdiff := testenv.Program(b, "oasdiff")
	cost := func(program string, args ...string) time.Duration {
		cmd := exec.Command(program, args...)
		if out, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%s: %v\n%s", program, err, out)
		}
		return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	var ours, theirs time.Duration
	for b.Loop() {
		ours += cost("ocsnap", "-C", "../..", "verify")
		theirs += cost(oasdiff, "breaking", document, document)
	}
	b.ReportMetric(float64(ours.Milliseconds())/float64(b.N), "verify-cpu-ms")
	b.ReportMetric(float64(theirs.Milliseconds())/float64(b.N), "oasdiff-cpu-ms")
	b.ReportMetric(ours.Seconds()/theirs.Seconds(), "ratio")
	if 3*ours >= theirs {
		b.Errorf("verify took %s, which is not under a third of oasdiff's %s", ours, theirs)
	}
}
