package suite

// DefaultServer returns the version of the project's accepted snapshot, or
// outside a project that of the built-in one.
func DefaultServer(project string) (string, error) {
	return Sources{Project: project}.version()
}
