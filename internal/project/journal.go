package project

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/ocsnap/ocsnap/internal/userfile"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

// An update first stages its new files and its journal in a folder, and flushes
// them. Renaming that folder commits it; then each file is renamed into place,
// which needs no room. Both folders lie in spec, and so on its file system.
const (
	stagedName    = ".ocsnap-staged"
	committedName = ".ocsnap-committed"
	journalName   = ".journal.json"
)

// beforeStep lets a test stop the process between any two effects.
var beforeStep = func() {}

// A journal says, by path, what an update replaces with what.
type journal map[string]replacement

// A replacement holds two hashes. That of no file is empty.
type replacement struct {
	Old string `json:"old"`
	New string `json:"new"`
}

func newJournal(old Files, edit Edit) journal {
	j := journal{}
	for _, name := range slices.Concat(edit.Write.Names(), edit.Remove) {
		if r := (replacement{Old: old.hash(name), New: edit.Write.hash(name)}); r.Old != r.New {
			j[name] = r
		}
	}
	return j
}

func (j journal) names() []string { return slices.Sorted(maps.Keys(j)) }

func (f Files) hash(name string) string {
	if !f.Has(name) {
		return ""
	}
	return Sum(f[name])
}

// path returns that of a file of spec, or of one in its staged or committed folder.
func (d Dir) path(folder, name string) string {
	return filepath.Join(d.spec(), folder, filepath.FromSlash(name))
}

func (d Dir) commit(j journal, edit Edit) (err error) {
	staged := Files{}
	for name, r := range j {
		if r.New != "" {
			staged[name] = edit.Write[name]
		}
	}
	if staged[journalName], err = json.Marshal(j); err != nil {
		return err
	}
	if err := WriteFolder(d.path(stagedName, ""), staged); err != nil {
		return err
	}
	for _, name := range j.names() {
		if err := d.makeRoom(name, staged.Has(name)); err != nil {
			return err
		}
	}
	if edit.Ready != nil {
		if err := edit.Ready(); err != nil {
			return err
		}
	}
	now, err := ReadFolder(d.spec())
	if err != nil {
		return err
	}
	for _, name := range j.names() {
		if now.hash(name) != j[name].Old {
			return changedMeanwhile(name)
		}
	}
	beforeStep()
	defer syncDir(d.spec())
	return os.Rename(d.path(stagedName, ""), d.path(committedName, ""))
}

// makeRoom finds out before the commit what would stop a rename after it, and
// gives a staged file the mode of the one that it replaces.
func (d Dir) makeRoom(name string, staged bool) error {
	target := d.path("", name)
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	switch info, err := os.Stat(target); {
	case isMissing(err) || !staged:
		return nil
	case err != nil:
		return err
	case info.IsDir():
		return fmt.Errorf("%s is a folder, where a file belongs", Shown(name))
	default:
		return os.Chmod(d.path(stagedName, name), info.Mode().Perm())
	}
}

func (d Dir) install(j journal) error {
	for _, name := range j.names() {
		beforeStep()
		if err := d.installFile(name, j[name]); err != nil {
			return fmt.Errorf("%w; the new files wait in %s, and the next command puts them in place", err, Shown(committedName))
		}
	}
	beforeStep()
	return os.RemoveAll(d.path(committedName, ""))
}

func (d Dir) installFile(name string, r replacement) error {
	source, target := d.path(committedName, name), d.path("", name)
	defer syncDir(filepath.Dir(target))
	if r.New == "" {
		return os.Remove(target)
	}
	if _, err := os.Readlink(target); err == nil { // it may lead to another file system
		data, err := limit.Project.ReadFile(source)
		if err != nil {
			return err
		}
		return userfile.Write(target, data)
	}
	// A copy of the folder, such as a git checkout, may lack empty subfolders.
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	return os.Rename(source, target)
}
