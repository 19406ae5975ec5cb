// Package snapshot governs a project's accepted snapshot.
//
// The accepted snapshot is the project's spec folder: a recipe, the document
// that it produced, and the receipt that ties them together. A candidate is
// another snapshot, prepared under .ocsnap and not yet accepted. An item is
// something about a candidate that a reviewer must acknowledge; a refusal is
// something that no acknowledgement gets past. Applying a candidate is a
// compare-and-swap: it succeeds only if the spec folder is still what the
// candidate was prepared against.
package snapshot

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/project/dotnet"
	"github.com/ocsnap/ocsnap/internal/project/swap"
	"github.com/ocsnap/ocsnap/internal/terminal/progress"
)

const (
	specName = "spec"
	workName = ".ocsnap"
	lockPoll = 50 * time.Millisecond
)

// A Project is the absolute path of the folder that holds spec.
type Project string

func (p Project) spec() string { return filepath.Join(string(p), specName) }

func (p Project) work(names ...string) string {
	return filepath.Join(string(p), workName, filepath.Join(names...))
}

// Accepted reads the accepted snapshot as it is at one moment.
func (p Project) Accepted(ctx context.Context) (*Snapshot, error) {
	files, err := p.read(ctx)
	if err != nil {
		return nil, err
	}
	return p.accepted(files)
}

func (p Project) accepted(files files) (*Snapshot, error) {
	if _, ok := files[receiptFile]; !ok {
		return nil, badinput.Errorf("%s has no %s; run `ocsnap init --npm VERSION` to make a snapshot, "+
			"or name the project with -C", p, inSpec(receiptFile))
	}
	if dotnet.IsReceipt(files[receiptFile]) {
		return nil, badinput.Errorf("%s is in the .NET SDK's format, which only verify reads; "+
			"run `ocsnap init --adopt` to convert it", inSpec(receiptFile))
	}
	return newSnapshot(p, p.spec(), files)
}

// Edit calls change with the accepted snapshot, and keeps every other command
// out of spec until it returns.
func (p Project) Edit(ctx context.Context, change func(*Snapshot) error) error {
	// Reading first keeps the lock file out of a folder that is no project.
	if _, err := p.Accepted(ctx); err != nil {
		return err
	}
	unlock, err := p.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	files, err := readFiles(p.spec())
	if err != nil {
		return err
	}
	accepted, err := p.accepted(files)
	if err != nil {
		return err
	}
	return change(accepted)
}

// read waits for an apply that is under way. It creates nothing, so it works
// in a read-only checkout; where there is no lock file, no apply has begun.
func (p Project) read(ctx context.Context) (files, error) {
	if _, err := os.Stat(p.work("lock")); err != nil {
		return readFiles(p.spec())
	}
	lock := flock.New(p.work("lock"))
	if err := acquire(ctx, lock.TryRLock, lock.TryRLockContext); err != nil {
		return nil, err
	}
	if swap.Interrupted(p.spec()) { // the apply that this waited for was killed
		if err := errors.Join(lock.Unlock(), p.Recover(ctx)); err != nil {
			return nil, err
		}
		return p.read(ctx)
	}
	defer func() { _ = lock.Unlock() }()
	return readFiles(p.spec())
}

// Recover ends an apply that was interrupted, leaving the whole old snapshot
// or the whole new one. Every command calls it before it reads spec.
func (p Project) Recover(ctx context.Context) error {
	if !swap.Interrupted(p.spec()) {
		return nil
	}
	unlock, err := p.lock(ctx)
	if err != nil {
		return err
	}
	unlock()
	return nil
}

// lock keeps every other reader and writer of spec out, and recovers it.
func (p Project) lock(ctx context.Context) (unlock func(), err error) {
	if err := os.MkdirAll(p.work(), 0o755); err != nil {
		return nil, err
	}
	lock := flock.New(p.work("lock"))
	if err := acquire(ctx, lock.TryLock, lock.TryLockContext); err != nil {
		return nil, err
	}
	unlock = func() { _ = lock.Unlock() }
	if err := p.recoverLocked(ctx); err != nil {
		unlock()
		return nil, fmt.Errorf("recover from an interrupted apply: %w", err)
	}
	return unlock, nil
}

func (p Project) recoverLocked(ctx context.Context) error {
	if !swap.Interrupted(p.spec()) {
		return nil
	}
	finished, err := swap.Recover(p.spec())
	if err != nil {
		return err
	}
	if finished {
		progress.Printf(ctx, "finished an interrupted apply: the new snapshot is in place")
		return nil
	}
	progress.Printf(ctx, "undid an interrupted apply: the snapshot is as it was")
	return p.realignSubmodule(ctx)
}

func acquire(ctx context.Context, try func() (bool, error), wait func(context.Context, time.Duration) (bool, error)) error {
	if free, err := try(); free || err != nil {
		return err
	}
	defer progress.Step(ctx, "waiting for another ocsnap in this project")()
	_, err := wait(ctx, lockPoll)
	return err
}

func isMissing(err error) bool { return errors.Is(err, fs.ErrNotExist) }
