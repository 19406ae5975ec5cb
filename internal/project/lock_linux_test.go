package project

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// readAsAStranger reads a project in which it may write nothing.
func readAsAStranger(t *testing.T, d Dir) (Files, error) {
	t.Helper()
	chmod := func(mode os.FileMode) {
		for _, dir := range []string{filepath.Dir(string(d)), string(d), d.spec(), d.Work(), d.path(stagedName, ""), d.path(committedName, "")} {
			_ = os.Chmod(dir, mode)
		}
	}
	chmod(0o555)
	defer chmod(0o755)
	if os.Geteuid() == 0 { // no mode stops root
		check(t, syscall.Seteuid(65534))
		defer func() { check(t, syscall.Seteuid(0)) }()
	}
	return d.Read(t.Context())
}

func TestAnotherUserReadsAReadOnlyProject(t *testing.T) {
	for name, prepare := range map[string]func(Dir) error{
		"no lock file": func(Dir) error { return nil },
		"a lock file":  func(d Dir) error { return update(d, Edit{}) },
		"a private lock file": func(d Dir) error {
			return errors.Join(update(d, Edit{}), os.Chmod(d.Work(lockName), 0))
		},
		"an update that never counted": func(d Dir) error { return WriteFolder(d.path(stagedName, ""), change.Write) },
	} {
		d := oldProject(t)
		check(t, prepare(d))
		if got, err := readAsAStranger(t, d); err != nil || !cmp.Equal(before, got) {
			t.Errorf("%s: %s, %v", name, got, err)
		}
	}

	d := oldProject(t)
	check(t, WriteFolder(d.path(committedName, ""), change.Write))
	if got, err := readAsAStranger(t, d); err == nil {
		t.Errorf("read %s past an update that it cannot recover", got)
	}
}

func TestAnUpdateKeepsModesAndLinks(t *testing.T) {
	d := oldProject(t)
	shared := filepath.Join(t.TempDir(), "shared")
	check(t, errors.Join(os.Rename(d.path("", Receipt), shared), os.Symlink(shared, d.path("", Receipt)), os.Chmod(d.path("", Document), 0o664)))
	check(t, update(d, change))
	if data, _ := os.ReadFile(shared); string(data) != "new" {
		t.Errorf("the link's target holds %q", data)
	}
	for path, want := range map[string]os.FileMode{d.path("", Document): 0o664, d.Work(lockName): 0o644} {
		if info, err := os.Stat(path); err != nil || info.Mode() != want {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
}
