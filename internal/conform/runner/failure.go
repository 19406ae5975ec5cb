package runner

// Failure returns the first mismatch that fails the case so far. It is "" if there is none, or the case is an error.
func (t *T) Failure() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, m := range t.mismatches {
		if t.errored == "" && t.run.toleranceFor(t.c.ID, m.message) == nil {
			return m.message
		}
	}
	return ""
}
