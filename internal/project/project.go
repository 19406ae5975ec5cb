// Package project is the one door to a project's spec folder. No other package
// knows the folder's name: they get its files as bytes, and names to show.
//
// A read sees the folder as it was at one moment. An update is a
// compare-and-swap of any number of files, made under a lock, and happens whole
// or not at all; both first recover from an update that was killed.
package project

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/generate/recipe"
)

const (
	specName = "spec"
	// WorkName is the folder beside spec for what is not committed.
	WorkName = ".ocsnap"
)

// A Dir is the absolute path of the folder that holds spec.
type Dir string

// At returns the project in a folder.
func At(dir string) (Dir, error) {
	dir, err := filepath.Abs(dir)
	return Dir(dir), err
}

func (d Dir) spec() string { return filepath.Join(string(d), specName) }

// Work returns a path in the work folder, which needs no lock.
func (d Dir) Work(names ...string) string {
	return filepath.Join(string(d), WorkName, filepath.Join(names...))
}

// Shown names a file of spec, or with no name the folder, as the user sees it.
func Shown(name string) string { return path.Join(specName, name) }

// Is reports whether an absolute path leads to the file of spec with that name.
func (d Dir) Is(path, name string) bool {
	own := filepath.Join(d.spec(), name)
	a, _ := os.Stat(path)
	b, _ := os.Stat(own)
	return filepath.Clean(path) == own || os.SameFile(a, b)
}

// Home is that of the project's recipes.
func (d Dir) Home() recipe.Home { return recipe.Home{Dir: string(d), Folder: specName} }

// Recipe parses the recipe among files.
func (d Dir) Recipe(files Files) (*recipe.Recipe, error) { return recipe.Load(files, d.Home()) }

// Read returns the files of spec, and none outside a project. It waits for an
// update that is under way. Unless it must recover, it writes nothing, so it
// works in a read-only checkout and for another user.
func (d Dir) Read(ctx context.Context) (Files, error) {
	for ctx.Err() == nil {
		files, steady, err := d.tryRead(ctx)
		if steady || err != nil {
			return files, err
		}
	}
	return nil, ctx.Err()
}

func (d Dir) tryRead(ctx context.Context) (_ Files, steady bool, _ error) {
	if d.has(stagedName) || d.has(committedName) {
		unlock, err := d.lock(ctx)
		switch {
		case err == nil:
			unlock()
		case d.has(committedName) || !isUnwritable(err): // what is only staged has touched nothing
			return nil, false, err
		}
	}
	unlock, locked, err := d.lockForReading(ctx)
	if err != nil {
		return nil, false, err
	}
	defer unlock()
	files, err := ReadFolder(d.spec())
	if err != nil || d.has(committedName) {
		return nil, false, err
	}
	if locked {
		return files, true, nil
	}
	// With no update under way between them, two reads that agree are of one moment.
	again, err := ReadFolder(d.spec())
	return files, maps.EqualFunc(files, again, bytes.Equal), err
}

// An Edit is what an update does to spec.
type Edit struct {
	Write  Files
	Remove []string
	// Ready, if set, is the last step before the edit counts. If it fails,
	// nothing in spec is changed.
	Ready func() error
}

// Update calls decide with the files of spec and makes the edit that it
// returns, keeping every other ocsnap out until then. It fails if something
// else, such as an editor, has meanwhile changed a file that the edit replaces.
func (d Dir) Update(ctx context.Context, decide func(Files) (Edit, error)) error {
	unlock, err := d.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	old, err := ReadFolder(d.spec())
	if err != nil {
		return err
	}
	edit, err := decide(maps.Clone(old))
	if err != nil {
		return err
	}
	j := newJournal(old, edit)
	if len(j) == 0 && edit.Ready == nil {
		return nil
	}
	if err := d.commit(j, edit); err != nil {
		return fmt.Errorf("%w; nothing in %s was changed", errors.Join(err, d.discard(ctx)), specName)
	}
	return d.install(j)
}

func (d Dir) has(name string) bool {
	_, err := os.Lstat(filepath.Join(d.spec(), name))
	return err == nil
}

func changedMeanwhile(name string) error {
	return badinput.Errorf("%s changed while ocsnap worked on it, so run the command again", Shown(name))
}
