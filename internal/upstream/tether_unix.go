//go:build unix

package upstream

import (
	"os"
	"os/exec"
	"syscall"
)

// runTethered runs a command so that it and its descendants end when its
// context does, and when this process is killed. They share a process group with
// a shell, which ends the group if its stdin closes before it is told that all is well.
func runTethered(cmd *exec.Cmd) error {
	guard := exec.Command("/bin/sh", "-c", "read -r _ || kill -s KILL 0")
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	tether, err := guard.StdinPipe()
	if err != nil {
		return err
	}
	if err := guard.Start(); err != nil {
		return err
	}
	group := guard.Process.Pid
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group}
	cmd.Cancel = func() error { return syscall.Kill(-group, syscall.SIGKILL) }
	err = cmd.Run()
	// What a finished command leaves is meant to stay, such as git's credential cache.
	_, _ = tether.Write([]byte("\n"))
	_ = guard.Wait()
	return err
}

// hasTerminal reports whether a program could ask the user something.
func hasTerminal() bool {
	terminal, err := os.Open("/dev/tty")
	return err == nil && terminal.Close() == nil
}
