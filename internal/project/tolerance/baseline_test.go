package tolerance_test

import (
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/project/tolerance"
)

func row(mismatch string, servers ...string) tolerance.Tolerance {
	return tolerance.Tolerance{Case: "a", Mismatch: mismatch, Servers: servers, Reason: "known"}
}

func setOf(rows ...tolerance.Tolerance) tolerance.Set { return tolerance.Set{Tolerances: rows} }

// outline gives each tolerance as its mismatch and versions.
func outline(rows []tolerance.Tolerance) string {
	var lines []string
	for _, t := range rows {
		lines = append(lines, t.Mismatch+" "+strings.Join(t.Servers, ","))
	}
	return strings.Join(lines, "; ")
}

func TestTheBaselineIsTheNearestReleaseOfTheRuntime(t *testing.T) {
	s := setOf(row("m", "2.10.0", "1.18.29", "2.2.5", "1.19.6", "0.0.0-next-7"))
	s.Releases = []string{"2.4.0"}
	for _, test := range []struct{ version, runtime, want string }{
		{"1.18.29", "1.x", "1.18.29"},
		{"1.19.5", "1.x", "1.18.29"},
		{"1.99.0", "1.x", "1.19.6"},
		{"1.14.48", "1.x", "1.18.29"},
		{"2.0.1", "2.x", "2.2.5"},
		{"2.9.0", "2.x", "2.4.0"},
		{"2.10.0-beta.1", "2.x", "2.4.0"},
		{"3.0.0", "2.x", "2.10.0"},
		{"0.0.0-next-7", "2.x", "0.0.0-next-7"},
		{"0.0.0-next-8", "2.x", "2.2.5"},
		{"local", "1.x", "1.18.29"},
	} {
		b := s.Baseline(test.version, test.runtime)
		if b.Release != test.want || b.Carried() != (test.version != test.want) {
			t.Errorf("%s is judged against %s (carried: %t), want %s", test.version, b.Release, b.Carried(), test.want)
		}
	}
	if b := setOf(row("m", "2.1.2")).Baseline("1.19.6", "1.x"); b.Carried() || b.For("a", "m") != nil {
		t.Errorf("1.x is judged against %s", b.Release)
	}
	if s.Baseline("2.9.0", "2.x").For("a", "m") != nil {
		t.Error("a mismatch that the nearest release lacks is excused by an older one")
	}
}

func TestALineMayNameTheServersOwnVersion(t *testing.T) {
	b := setOf(row(`v2.1.2: got "2.1.2", not 12.1.2 or 2.1.25`, "2.1.2")).Baseline("2.1.4", "2.x")
	for line, want := range map[string]bool{
		`v2.1.4: got "2.1.4", not 12.1.2 or 2.1.25`: true,
		`v2.1.2: got "2.1.2", not 12.1.2 or 2.1.25`: true,
		`v2.1.4: got "2.1.4", not 12.1.4 or 2.1.45`: false,
		`v2.1.3: got "2.1.3", not 12.1.2 or 2.1.25`: false,
	} {
		if got := b.For("a", line) != nil; got != want {
			t.Errorf("%s: excused is %t", line, got)
		}
	}
}
