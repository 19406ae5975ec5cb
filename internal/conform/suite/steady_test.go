//go:build unix

package suite_test

import (
	"context"
	"os/exec"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/suite"
	"github.com/ocsnap/ocsnap/internal/conform/suitetest"
	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
)

// The targets, on two quiet cores.
const (
	targetSeconds = 90
	targetShare   = 0.2 // ocsnap's CPU over the server's
)

// BenchmarkSteadyAndQuick runs the default suite round after round, every
// fourth round beside one busy loop for each core, and requires the same outcomes:
//
//	go test ./internal/conform/suite -run '^$' -bench SteadyAndQuick -benchtime 20x -timeout 1h -v
func BenchmarkSteadyAndQuick(b *testing.B) {
	testenv.Live(b)
	var first map[string]runfile.Outcome
	var slowest, own, server float64
	for round := 1; b.Loop(); round++ {
		loaded := round%4 == 0
		result, cpu := timedRound(b, loaded)
		b.Logf("round %d (load: %t): %.1f s, CPU of ocsnap %.1f s, of the server %.1f s", round, loaded, result.Seconds, cpu, result.Server.CPUSeconds)
		outcomes := map[string]runfile.Outcome{}
		for _, c := range result.Cases {
			outcomes[c.ID] = c.Outcome
		}
		if first == nil {
			first = outcomes
		}
		if diff := cmp.Diff(first, outcomes); diff != "" || result.Verdict() != runfile.Pass {
			b.Errorf("round %d (-first +this):\n%s\n%s", round, diff, suitetest.Text(result))
		}
		if !loaded {
			slowest, own, server = max(slowest, result.Seconds), own+cpu, server+result.Server.CPUSeconds
		}
	}
	b.ReportMetric(slowest, "slowest-quiet-s")
	b.ReportMetric(own/server, "cpu-share")
	if slowest > targetSeconds || own/server > targetShare {
		b.Errorf("the slowest quiet round took %.1f s (target %d), and ocsnap used %.2f of the server's CPU (target %.2f)",
			slowest, targetSeconds, own/server, targetShare)
	}
}

func timedRound(b *testing.B, loaded bool) (result *runfile.Run, cpuSeconds float64) {
	if loaded {
		defer keepBusy(b)()
	}
	before := ownCPU(b)
	// Loading the document and compiling its schemas is part of every real run.
	o, err := suite.Complete(runner.Options{Seed: suite.DefaultSeed}, suite.Sources{})
	if err == nil {
		result, err = runner.Run(b.Context(), o)
	}
	if err != nil {
		b.Fatal(err)
	}
	return result, (ownCPU(b) - before).Seconds()
}

// keepBusy uses other processes, whose time is not counted as ocsnap's.
func keepBusy(b *testing.B) (stop func()) {
	ctx, cancel := context.WithCancel(b.Context())
	var loops []*exec.Cmd
	for range runtime.NumCPU() {
		loop := exec.CommandContext(ctx, "sh", "-c", "while kill -0 $PPID; do :; done")
		if err := loop.Start(); err != nil {
			b.Error(err)
		}
		loops = append(loops, loop)
	}
	return func() {
		cancel()
		for _, loop := range loops {
			_ = loop.Wait()
		}
	}
}

func ownCPU(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
