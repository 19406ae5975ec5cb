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
	"io/fs"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/dotnet"
)

// A Project is the snapshots of one project, behind its door.
type Project struct {
	project.Dir
	// Concerns may be nil; prepare then asks about every watch that was edited.
	Concerns Concerns
}

// Accepted reads the accepted snapshot as it is at one moment.
func (p Project) Accepted(ctx context.Context) (*Snapshot, error) {
	files, err := p.Read(ctx)
	if err != nil {
		return nil, err
	}
	return p.Open(files)
}

// Open is Accepted for files that are already read.
func (p Project) Open(files project.Files) (*Snapshot, error) {
	if _, ok := files[project.Receipt]; !ok {
		return nil, badinput.Errorf("%s has no %s; run `ocsnap init --npm VERSION` to make a snapshot, "+
			"or name the project with -C", p.Dir, project.Shown(project.Receipt))
	}
	if dotnet.IsReceipt(files[project.Receipt]) {
		return nil, badinput.Errorf("%s is in the .NET SDK's format, which only verify reads; "+
			"run `ocsnap init --adopt` to convert it", project.Shown(project.Receipt))
	}
	return newSnapshot(p, files)
}

// edit is an update of a project that has a snapshot.
func (p Project) edit(ctx context.Context, decide func(*Snapshot) (project.Edit, error)) error {
	// Reading first keeps the lock file out of a folder that is no project.
	if _, err := p.Accepted(ctx); err != nil {
		return err
	}
	return p.Update(ctx, func(files project.Files) (project.Edit, error) {
		accepted, err := p.Open(files)
		if err != nil {
			return project.Edit{}, err
		}
		return decide(accepted)
	})
}

func isMissing(err error) bool { return errors.Is(err, fs.ErrNotExist) }
