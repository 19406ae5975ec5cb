package runner

// Cite makes this stream the exchange that mismatches point at, until the
// case's next request. By default they point at the latest request.
func (s *Stream) Cite() {
	s.t.mu.Lock()
	defer s.t.mu.Unlock()
	s.t.last = s.source.Record()
}
