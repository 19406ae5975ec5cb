package project

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"strings"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/terminal/progress"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

// recover ends an update that was killed. People and git may have changed spec
// since, so it replaces a file only if that still has the hash in the journal,
// and only if all the others are as the update left them.
func (d Dir) recover(ctx context.Context) error {
	if d.has(stagedName) {
		if err := d.discard(ctx); err != nil {
			return fmt.Errorf("undo an interrupted apply or edit: %w", err)
		}
		progress.Printf(ctx, "undid an interrupted apply or edit: %s is as it was", specName)
	}
	if !d.has(committedName) {
		return nil
	}
	now, err := ReadFolder(d.spec())
	if err != nil {
		return err
	}
	waiting, err := ReadFolder(d.path(committedName, ""))
	if err != nil {
		return err
	}
	j, recorded := d.readJournal(waiting)
	left := maps.Clone(j)
	maps.DeleteFunc(left, func(name string, r replacement) bool { return now.hash(name) == r.New })
	untouched, unknown := 0, []string{}
	for _, name := range left.names() {
		if now.hash(name) == j[name].Old {
			untouched++
		}
		if now.hash(name) != j[name].Old || waiting.hash(name) != j[name].New {
			unknown = append(unknown, Shown(name))
		}
	}
	switch {
	case recorded && untouched == len(j): // no file was replaced, or someone has put them all back
		if err := os.Rename(d.path(committedName, ""), d.path(stagedName, "")); err != nil {
			return err
		}
		return d.recover(ctx)
	case len(unknown) > 0:
		return badinput.Errorf("an interrupted apply or edit is unfinished, and these may have changed since, so nothing was touched: %s\n"+
			"The files that it had yet to write are in %s. To keep %s as it is, delete that folder; to go on, first copy them into %[3]s.\n"+
			"Then run `ocsnap verify`, and restore any file that it names from version control",
			strings.Join(unknown, ", "), Shown(committedName), specName)
	}
	if err := d.install(left); err != nil {
		return err
	}
	progress.Printf(ctx, "finished an interrupted apply or edit: the new files are in place")
	return nil
}

// readJournal makes do with the waiting files where there is no journal. Since
// nothing says what they were to replace, they may only be added.
func (d Dir) readJournal(waiting Files) (j journal, recorded bool) {
	data, _ := limit.Edited.ReadFile(d.path(committedName, journalName))
	if json.Unmarshal(data, &j) != nil {
		return newJournal(nil, Edit{Write: waiting}), false
	}
	return j, true
}

// discard drops what is staged. It also takes the submodule back, if it is still where the update put it.
func (d Dir) discard(ctx context.Context) error {
	if err := d.realignSubmodule(ctx); err != nil {
		return err
	}
	return os.RemoveAll(d.path(stagedName, ""))
}

// realignSubmodule passes over a recipe that does not load: that is of an
// interrupted init or of an edit, or the command goes on to report it.
func (d Dir) realignSubmodule(ctx context.Context) error {
	dropped, _ := ReadFolder(d.path(stagedName, ""))
	next, err := d.Recipe(dropped)
	if err != nil {
		return nil
	}
	if link, _ := next.Gitlink(ctx); link == nil || link.CheckedOut != link.Want {
		return nil
	}
	kept, _ := ReadFolder(d.spec())
	accepted, err := d.Recipe(kept)
	if err != nil {
		return nil
	}
	return accepted.MoveSubmodule(ctx)
}
