package traffic

// ForgetFrameFindings empties FrameFindings, so that it has a defect again when that comes again.
func (c *Checker) ForgetFrameFindings() {
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.frames)
}
