// Package testenv decides which tests may run on this machine.
package testenv

import (
	"os"
	"os/exec"
	"testing"
)

// Live skips a test that downloads or launches something, under -short only.
func Live(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("downloads or launches; left out by -short")
	}
}

// Missing skips a test because the machine lacks something that ocsnap itself
// does not need. Where OCSNAP_TEST_ALL is set, as in CI, it fails instead.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("OCSNAP_TEST_ALL") != "" {
		t.Fatalf("OCSNAP_TEST_ALL is set, but this machine lacks %s", what)
	}
	t.Skipf("this machine lacks %s", what)
}

// Program returns the path of the first of the named programs that is
// installed, or calls Missing.
func Program(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Missing(t, names[0])
	return ""
}
