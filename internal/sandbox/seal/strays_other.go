//go:build unix && !linux && !darwin

package seal

// strays finds nothing on systems that opencode has no release for.
type strays struct{}

func watchStrays() *strays { return &strays{} }

func (*strays) list() []int { return nil }
