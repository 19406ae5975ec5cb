//go:build !unix

package upstream

import "os/exec"

// Without process groups, only the command itself ends with its context.
func runTethered(cmd *exec.Cmd) error { return cmd.Run() }

func hasTerminal() bool { return true }
