package seal

import "syscall"

// Signal ends a process, since Windows has no signals to pass on.
func (*Tether) Signal(p *Process, signal syscall.Signal) { _ = p.Signal(signal) }
