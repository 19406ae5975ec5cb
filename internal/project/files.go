package project

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

// The files and folders of spec.
const (
	Document   = "openapi.json"
	Receipt    = "receipt.json"
	Summary    = "SNAPSHOT.md"
	Recipe     = "recipe.json"
	Watches    = "source-watch.json"
	Curation   = "curation.json"
	Tolerances = "tolerances.json"
	StandIn    = "stand-in.json"
	// ClientTolerances excuses the requests that a client's tests get wrong on purpose.
	ClientTolerances = "client-tolerances.json"
	// Corrections holds a project's own edits for export.
	Corrections = "corrections.json"
	// Verdict is there only on the branch of a proposal, until apply removes it.
	Verdict = "verdict.json"

	RecipeFolder  = "recipe"
	PatchesFolder = "patches"
	AdoptedFolder = "adopted"
	CasesFolder   = "cases"
)

// Files holds contents by slash path within spec.
type Files map[string][]byte

// Names returns the paths, sorted.
func (f Files) Names() []string { return slices.Sorted(maps.Keys(f)) }

// Has reports whether a file exists, even if it is empty.
func (f Files) Has(name string) bool {
	_, ok := f[name]
	return ok
}

// IsCaseFile reports whether a path within spec is that of a case file.
func IsCaseFile(name string) bool {
	ext := strings.ToLower(filepath.Ext(name))
	return strings.HasPrefix(name, CasesFolder+"/") && (ext == ".yaml" || ext == ".yml")
}

// Sum returns the SHA-256 of data in hex.
func Sum(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// ReadFolder reads what ocsnap knows in a folder that is laid out like spec,
// such as a candidate's, and ignores the rest.
func ReadFolder(dir string) (Files, error) {
	names := []string{Document, Receipt, Summary, Recipe, Watches, Curation, Tolerances, ClientTolerances, Corrections, StandIn, Verdict}
	for _, folder := range []string{RecipeFolder, PatchesFolder, AdoptedFolder} {
		within, err := listFolder(dir, folder)
		if err != nil {
			return nil, badinput.Errorf("%s: %w", dir, err)
		}
		names = append(names, within...)
	}
	cases, err := listFolder(dir, CasesFolder)
	if err != nil {
		return nil, badinput.Errorf("%s: %w", dir, err)
	}
	names = append(names, slices.DeleteFunc(cases, func(name string) bool { return !IsCaseFile(name) })...)
	found, room := Files{}, limit.Project
	for _, name := range names {
		data, err := room.ReadFile(filepath.Join(dir, filepath.FromSlash(name)))
		switch {
		case err == nil:
			found[name], room = data, room.After(len(data), 0)
		case !isMissing(err):
			return nil, badinput.Mark(err)
		}
	}
	return found, nil
}

// listFolder leaves out what editors and npm install drop in a folder.
func listFolder(dir, folder string) (names []string, err error) {
	err = fs.WalkDir(os.DirFS(dir), folder, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		litter := strings.HasPrefix(entry.Name(), ".") || strings.HasSuffix(entry.Name(), "~") || entry.Name() == "node_modules"
		switch {
		case litter && entry.IsDir():
			return fs.SkipDir
		case !litter && !entry.IsDir():
			names = append(names, name)
		}
		return nil
	})
	if isMissing(err) && len(names) == 0 {
		return nil, nil
	}
	return names, err
}

// WriteFolder writes files into a folder of the work folder, and flushes them.
func WriteFolder(dir string, files Files) error {
	for _, name := range files.Names() {
		local, err := filepath.Localize(name)
		if err != nil {
			return fmt.Errorf("%q lies outside the folder", name)
		}
		beforeStep()
		if err := writeDurably(filepath.Join(dir, local), files[name]); err != nil {
			return err
		}
	}
	syncDir(dir)
	return nil
}

func writeDurably(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o644)
	if err != nil {
		return err
	}
	defer syncDir(filepath.Dir(path))
	_, err = file.Write(data)
	return errors.Join(err, file.Sync(), file.Close())
}

// syncDir orders renames across a power cut. Not every system can do it.
func syncDir(dir string) {
	if file, err := os.Open(dir); err == nil {
		_ = file.Sync()
		_ = file.Close()
	}
}

func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func isUnwritable(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
}
