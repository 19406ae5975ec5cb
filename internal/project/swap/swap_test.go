package swap

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var (
	before = map[string][]byte{"a": []byte("old a"), "sub/b": []byte("old b"), "mine": []byte("kept")}
	change = map[string][]byte{"a": []byte("new a"), "sub/b": []byte("new b"), "new/c": []byte("new c")}
	after  = map[string][]byte{"a": change["a"], "sub/b": change["sub/b"], "new/c": change["new/c"], "mine": before["mine"]}
)

// TestMain doubles as a process that is killed before its Nth step.
func TestMain(m *testing.M) {
	steps, err := strconv.Atoi(os.Getenv("SWAP_DIE_AT"))
	if err != nil {
		os.Exit(m.Run())
	}
	beforeStep = func() {
		if steps--; steps < 0 {
			self, _ := os.FindProcess(os.Getpid())
			_ = self.Kill()
			select {}
		}
	}
	if err := Replace(os.Getenv("SWAP_DIR"), change, nil); err != nil {
		panic(err)
	}
}

func oldFolder(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	if err := Replace(dir, before, nil); err != nil {
		t.Fatal(err)
	}
	return dir
}

func requireFiles(t *testing.T, dir string, want map[string][]byte) {
	t.Helper()
	got := map[string][]byte{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			got[name], err = os.ReadFile(filepath.Join(dir, name))
		}
		return err
	})
	if diff := cmp.Diff(want, got); diff != "" || err != nil || Interrupted(dir) {
		t.Fatalf("error %v, interrupted %t, files (-want +got):\n%s", err, Interrupted(dir), diff)
	}
}

func TestKilledAtEveryStep(t *testing.T) {
	outcomes := map[bool]int{}
	for step := 0; step < 20; step++ {
		dir := oldFolder(t)
		child := exec.Command(os.Args[0])
		child.Env = append(os.Environ(), "SWAP_DIR="+dir, "SWAP_DIE_AT="+strconv.Itoa(step))
		if child.Run() == nil {
			requireFiles(t, dir, after)
			break
		}
		finished, err := Recover(dir)
		if err != nil {
			t.Fatal(err)
		}
		outcomes[finished]++
		requireFiles(t, dir, map[bool]map[string][]byte{false: before, true: after}[finished])
	}
	if diff := cmp.Diff(map[bool]int{false: 4, true: 4}, outcomes); diff != "" {
		t.Errorf("kills that ended with the new files: %s", diff)
	}
}

func TestFailureBeforeTheCommitChangesNothing(t *testing.T) {
	refused := errors.New("refused")
	for name, replace := range map[string]func(dir string) error{
		"not ready":           func(dir string) error { return Replace(dir, change, func() error { return refused }) },
		"a folder in the way": func(dir string) error { return Replace(dir, map[string][]byte{"a": nil, "sub": nil}, nil) },
		"a path outside":      func(dir string) error { return Replace(dir, map[string][]byte{"a": nil, "z/../../x": nil}, nil) },
	} {
		t.Run(name, func(t *testing.T) {
			dir := oldFolder(t)
			if replace(dir) == nil {
				t.Error("no error")
			}
			requireFiles(t, dir, before)
		})
	}
}
