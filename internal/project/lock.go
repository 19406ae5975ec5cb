package project

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/gofrs/flock"

	"github.com/ocsnap/ocsnap/internal/terminal/progress"
)

const (
	lockName = "lock"
	lockMode = 0o644 // to lock the file, another user must be able to open it
	lockPoll = 50 * time.Millisecond
)

// lock keeps every other reader and writer out, and recovers spec.
func (d Dir) lock(ctx context.Context) (unlock func(), err error) {
	lock := flock.New(d.Work(lockName))
	if err = os.MkdirAll(d.Work(), 0o755); err == nil {
		err = acquire(ctx, lock.TryLock, lock.TryLockContext)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot lock %s to change it or to recover an interrupted change: %w", specName, err)
	}
	_ = os.Chmod(lock.Path(), lockMode) // only its owner can
	unlock = func() { _ = lock.Unlock() }
	if err := d.recover(ctx); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// lockForReading takes no lock where there is no lock file, or none that this
// user may open.
func (d Dir) lockForReading(ctx context.Context) (unlock func(), locked bool, err error) {
	lock := flock.New(d.Work(lockName), flock.SetFlag(os.O_RDONLY))
	err = acquire(ctx, lock.TryRLock, lock.TryRLockContext)
	if isMissing(err) || isUnwritable(err) {
		return func() {}, false, nil
	}
	return func() { _ = lock.Unlock() }, true, err
}

func acquire(ctx context.Context, try func() (bool, error), wait func(context.Context, time.Duration) (bool, error)) error {
	if free, err := try(); free || err != nil {
		return err
	}
	defer progress.Step(ctx, "waiting for another ocsnap in this project")()
	_, err := wait(ctx, lockPoll)
	return err
}
