package seal

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	rootPrefix = "ocsnap-seal-"
	lockName   = ".lock"
	// A root is locked a moment after it is made; until then it looks abandoned.
	lockGrace = time.Minute
)

// makeRoot returns a new root and the lock that marks it as in use.
func makeRoot(temp string) (string, *flock.Flock, error) {
	root, err := os.MkdirTemp(temp, rootPrefix)
	if err != nil {
		return "", nil, err
	}
	lock := flock.New(filepath.Join(root, lockName))
	if err := lock.Lock(); err != nil {
		return "", nil, errors.Join(err, removeRoot(root))
	}
	return root, lock, nil
}

// removeAbandoned removes the roots of seals that lost both their program and
// their supervisor at once, as in a power cut.
func removeAbandoned(temp string) {
	entries, _ := os.ReadDir(temp)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), rootPrefix) {
			continue
		}
		root := filepath.Join(temp, entry.Name())
		if abandoned(root) {
			_ = removeRoot(root) // the next run tries again
		}
	}
}

func abandoned(root string) bool {
	path := filepath.Join(root, lockName)
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || !ours(info) || time.Since(info.ModTime()) < lockGrace {
		return false
	}
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	free, _ := lock.TryLock()
	_ = lock.Close()
	return free
}

// removeRoot also removes folders that a program made read-only.
func removeRoot(root string) error {
	if os.RemoveAll(root) == nil {
		return nil
	}
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	if err := os.RemoveAll(root); err != nil {
		return fmt.Errorf("remove the seal's root: %w", err)
	}
	return nil
}
