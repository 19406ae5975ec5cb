package runner

import "fmt"

// A report shows how to reproduce a mismatch by the case's last exchange. These
// are for a mismatch that is not about that one.

// Errorf records a mismatch that this socket's frames show, and goes on.
func (s *Socket) Errorf(format string, args ...any) {
	s.t.mismatch(mismatch{message: fmt.Sprintf(format, args...), record: s.record})
}

// TrueOfProcess is True for what a process did, which no exchange shows.
func (t *T) TrueOfProcess(ok bool, format string, args ...any) bool {
	if !ok {
		t.mu.Lock()
		t.last = nil
		t.mu.Unlock()
	}
	return t.True(ok, format, args...)
}
