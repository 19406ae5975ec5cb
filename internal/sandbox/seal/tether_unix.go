//go:build unix

package seal

import "syscall"

// Signal sends a signal to the group that a running process leads, as a terminal does.
func (*Tether) Signal(p *Process, signal syscall.Signal) {
	if !p.ended() {
		_ = syscall.Kill(-p.PID, signal) // fails only if the group has just ended
	}
}
