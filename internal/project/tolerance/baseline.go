package tolerance

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/upstream"
)

// Baseline is the known behaviour that one server is judged against.
type Baseline struct {
	// Release is the server's own version if that is recorded, else the nearest
	// recorded release of its runtime, or "" if there is none.
	Release string
	// Tolerances are those of Release.
	Tolerances []Tolerance

	version  string
	supplied []Tolerance
}

// Baseline returns what a server is judged against. The runtime is "1.x" or
// "2.x"; the version of a development build does not tell.
func (s Set) Baseline(version, runtime string) Baseline {
	b := Baseline{Release: nearest(s.Recorded(), version, runtime), version: version, supplied: s.Supplied}
	for _, t := range s.Tolerances {
		if t.On(b.Release) {
			b.Tolerances = append(b.Tolerances, t)
		}
	}
	return b
}

// nearest takes the closest release below, else the closest above. They are sorted.
func nearest(releases []string, version, runtime string) (found string) {
	if slices.Contains(releases, version) {
		return version
	}
	for _, release := range releases {
		if runtimeOf(release) == runtime && (found == "" || upstream.CompareVersions(release, version) <= 0) {
			found = release
		}
	}
	return found
}

// runtimeOf is "" for a development build, which may be of either.
func runtimeOf(version string) string {
	switch {
	case strings.HasPrefix(version, "0.0.0"):
		return ""
	case upstream.IsV1(version):
		return "1.x"
	}
	return "2.x"
}

// Carried reports whether the tolerances are another release's.
func (b Baseline) Carried() bool { return b.Release != "" && b.Release != b.version }

// Binds reports whether the project itself recorded a tolerance for this very
// server. Only such a one is stale when its mismatch is gone; any other is fixed.
func (b Baseline) Binds(t Tolerance) bool {
	return !b.Carried() && !has(b.supplied, t.Key(), b.Release)
}

// Excuses reports whether a line is a tolerance's mismatch. Where that names
// the baseline's release, the line may name the server's version instead.
func (b Baseline) Excuses(t Tolerance, line string) bool {
	return line == t.Mismatch || line == b.reworded(t.Mismatch)
}

var anyVersion = regexp.MustCompile(`\d+(\.\d+)+([-+][\w.+-]*\w)?`)

func (b Baseline) reworded(line string) string {
	if !b.Carried() || !strings.Contains(line, b.Release) {
		return line
	}
	return anyVersion.ReplaceAllStringFunc(line, func(found string) string {
		if found == b.Release {
			return b.version
		}
		return found
	})
}

// For returns the tolerance for a mismatch of a case, or nil.
func (b Baseline) For(id, line string) *Tolerance {
	for i, t := range b.Tolerances {
		if b.Excuses(t, line) && t.Names(id) {
			return &b.Tolerances[i]
		}
	}
	return nil
}
