package cache

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func fill(content string) func(string) error {
	return func(dir string) error { return os.WriteFile(filepath.Join(dir, "file"), []byte(content), 0o644) }
}

func mustGet(t *testing.T, name, content string) string {
	t.Helper()
	dir, err := Get(t.Context(), "kind", name, fill(content))
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func names(entries []Entry) (all []string) {
	for _, e := range entries {
		all = append(all, e.Name)
	}
	return all
}

func TestConcurrentRunsBuildOnce(t *testing.T) {
	t.Setenv("OCSNAP_CACHE", t.TempDir())
	var builds atomic.Int32
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			dir, err := Get(t.Context(), "kind", "@scope/name@1.0.0", func(dir string) error {
				builds.Add(1)
				return fill("whole")(dir)
			})
			if got, _ := os.ReadFile(filepath.Join(dir, "file")); err != nil || string(got) != "whole" {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
	wg.Wait()
	if builds.Load() != 1 {
		t.Errorf("built %d times", builds.Load())
	}
}

func TestFailedAndInterruptedBuildsLeaveNoEntry(t *testing.T) {
	t.Setenv("OCSNAP_CACHE", t.TempDir())
	broken := errors.New("connection lost")
	_, err := Get(t.Context(), "kind", "a", func(dir string) error { return errors.Join(fill("half")(dir), broken) })
	if entries, _ := List(); !errors.Is(err, broken) || len(entries) != 0 {
		t.Fatalf("error %v, entries %v", err, entries)
	}

	dir, _ := place("kind", "a")
	if err := os.MkdirAll(filepath.Join(dir+partialSuffix, "left-by-a-killed-run"), 0o755); err != nil {
		t.Fatal(err)
	}
	if files, _ := os.ReadDir(mustGet(t, "a", "whole")); len(files) != 1 || files[0].Name() != "file" {
		t.Errorf("entry holds %v", files)
	}
}

func TestWaitingForALockEndsWithTheContext(t *testing.T) {
	t.Setenv("OCSNAP_CACHE", t.TempDir())
	_, unlock, err := Lock(t.Context(), "kind", "a")
	if err != nil {
		t.Fatal(err)
	}
	defer unlock()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := Lock(ctx, "kind", "a"); !errors.Is(err, context.Canceled) {
		t.Errorf("second lock: %v", err)
	}
}

func TestPrune(t *testing.T) {
	root := t.TempDir()
	t.Setenv("OCSNAP_CACHE", root)
	foreign := filepath.Join(root, "photos", "2020")
	interrupted, _ := place("kind", "interrupted")
	locked, unlock, err := Lock(t.Context(), "kind", "locked")
	if err := errors.Join(err, os.MkdirAll(foreign, 0o755), os.MkdirAll(interrupted+partialSuffix, 0o755)); err != nil {
		t.Fatal(err)
	}
	defer unlock()
	lastYear := time.Now().AddDate(-1, 0, 0)
	for _, dir := range []string{locked, mustGet(t, "old", "x"), mustGet(t, "used/again", "12345")} {
		if err := os.Chtimes(dir+lockSuffix, lastYear, lastYear); err != nil {
			t.Fatal(err)
		}
	}
	mustGet(t, "used/again", "")

	pruned, err := Prune(time.Now().Add(-time.Hour))
	if diff := cmp.Diff([]string{"interrupted", "old"}, names(pruned)); diff != "" || err != nil {
		t.Errorf("pruned: %v %s", err, diff)
	}
	kept, _ := List()
	if diff := cmp.Diff([]string{"locked", "used/again"}, names(kept)); diff != "" {
		t.Fatalf("kept: %s", diff)
	}
	if kept[1].Bytes != 5 || !exists(foreign) {
		t.Errorf("size %d, foreign folder kept: %t", kept[1].Bytes, exists(foreign))
	}
}

func TestEveryNameIsOneFileName(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.StringOf(rapid.RuneFrom([]rune(`a/\~%40,+ @:é`))).Draw(t, "name")
		if file := escape(name); unescape(file) != name || filepath.Dir(file) != "." {
			t.Fatalf("%q became %q", name, file)
		}
	})
}
