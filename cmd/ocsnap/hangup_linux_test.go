package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"syscall"
	"testing"
)

func TestAHangupEndsACommandUnlessUnderNohup(t *testing.T) {
	// The test itself may run under nohup. A handler is not inherited.
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	defer signal.Stop(hangups)
	// SIGHUP is the mask's lowest bit.
	ignoresHangup := regexp.MustCompile(`(?m)^SigIgn:\s*\w*[13579bdf]$`)

	for starter, ending := range map[string]syscall.Signal{"env": syscall.SIGHUP, "nohup": syscall.SIGTERM} {
		cmd := exec.CommandContext(t.Context(), starter, "ocsnap", "mock-model")
		stdout, _ := cmd.StdoutPipe()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		if _, err := bufio.NewReader(stdout).ReadString('\n'); err != nil {
			t.Fatal(err)
		}
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
		if ignores := ignoresHangup.Match(status); err != nil || ignores != (starter == "nohup") {
			t.Fatalf("under %s it ignores a hangup: %v, %v", starter, ignores, err)
		}
		_ = cmd.Process.Signal(ending)
		if err := cmd.Wait(); err != nil {
			t.Errorf("under %s, after %v: %v", starter, ending, err)
		}
	}
}
