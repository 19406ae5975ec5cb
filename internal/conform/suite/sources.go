package suite

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/conform"
	"github.com/ocsnap/ocsnap/internal/conform/reproduce"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/export"
	"github.com/ocsnap/ocsnap/internal/project/snapshot"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
	"github.com/ocsnap/ocsnap/spec"
)

// The words that stand in for a file in Sources.
const (
	Served  = reproduce.Served
	Builtin = reproduce.Builtin
	None    = "none"
)

// Sources says where a run's document and tolerances come from. The zero value
// stands outside any project, where the built-in snapshot is the default.
type Sources struct {
	// Spec is a file, Served or Builtin; the default is the accepted snapshot.
	Spec string
	// Tolerances is a file, Builtin or None; the default is the project's file.
	Tolerances string
	// Cases holds case files and folders of them, to run beside or in place of the project's.
	Cases []string

	dir   project.Dir // where relative paths start
	files project.Files
}

// In returns the sources of the project in a folder, which need not hold a
// snapshot, and may be "" for none.
func In(ctx context.Context, folder string) (s Sources, err error) {
	if folder == "" {
		return s, nil
	}
	if s.dir, err = project.At(folder); err == nil {
		s.files, err = s.dir.Read(ctx)
	}
	return s, err
}

// Complete returns options with the suite's cases and the user's, the document, the tolerances,
// and unless they name a server, that of the snapshot.
func Complete(o runner.Options, from Sources) (_ runner.Options, err error) {
	if o.Cases == nil {
		o.Cases = Cases
	}
	o.Source, o.Untested = conform.Source, untested()
	if o.Document, err = from.document(); err != nil {
		return o, err
	}
	if o.Document != nil && export.Is(o.Document.Document) {
		o.Correct = corrected
	}
	if o.Tolerances, err = from.tolerances(); err != nil {
		return o, err
	}
	if err := from.addOwn(&o); err != nil {
		return o, err
	}
	if o.Server == "" && o.URL == "" {
		o.Server, err = from.Server()
	}
	return o, err
}

func (s Sources) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(string(s.dir), filepath.FromSlash(name))
}

// inProject goes by any of a snapshot's files, so that a project that has lost
// one is an error and not a silent switch to the built-in snapshot.
func (s Sources) inProject() bool {
	return slices.ContainsFunc([]string{project.Receipt, project.Recipe, project.Document}, s.files.Has)
}

func (s Sources) document() (*runner.Document, error) {
	switch {
	case s.Spec == Served:
		return nil, nil
	case s.Spec == Builtin:
		return embeddedDocument()
	case s.Spec != "":
		return s.namedDocument()
	case !s.inProject():
		return embeddedDocument()
	}
	doc, err := snapshot.DocumentOf(s.files)
	if err != nil {
		return nil, err
	}
	return runner.NewDocument(doc, project.Shown(project.Document), s.files[project.Document]).At(s.path(project.Shown(project.Document))), nil
}

func (s Sources) namedDocument() (*runner.Document, error) {
	name := s.Spec
	doc, err := contract.Load(s.path(name))
	if err != nil {
		return nil, badinput.Mark(err)
	}
	source, err := limit.Document.ReadFile(s.path(name))
	if err != nil {
		return nil, badinput.Mark(err)
	}
	if filepath.IsAbs(name) {
		name = filepath.Base(name) // titles and annotations want a short name
	}
	return runner.NewDocument(doc, name, source).At(s.path(s.Spec)), nil
}

func (s Sources) tolerances() (tolerance.Set, error) {
	switch s.Tolerances {
	case None:
		return tolerance.Set{}, nil
	case Builtin:
		return builtin()
	case "":
		if s.inProject() || s.files.Has(project.Tolerances) {
			return Updated(snapshot.TolerancesOf(s.files))
		}
		return builtin()
	}
	set, err := Updated(tolerance.Read(s.path(s.Tolerances)))
	if set.Origin.Name = s.Tolerances; filepath.IsAbs(s.Tolerances) {
		set.Origin.Name = filepath.Base(s.Tolerances) // as for the document
	}
	return set, err
}

// Server returns the version or path of the server of the project's accepted
// snapshot or its stand-in, or outside a project of the built-in one.
func (s Sources) Server() (string, error) {
	files := s.files
	if !s.inProject() {
		files = project.Files{project.Receipt: spec.Receipt()}
	}
	accepted, err := snapshot.Project{Dir: s.dir}.Open(files)
	if err != nil {
		return "", fmt.Errorf("%w; or name a server with --server VERSION|PATH", err)
	}
	if stored, err := accepted.StandIn(); err != nil || stored.For == accepted.Revision() {
		return stored.Server, err
	}
	return accepted.Server()
}

func embeddedDocument() (*runner.Document, error) {
	const name = "the embedded snapshot"
	source := spec.Document()
	doc, err := contract.Parse(name, source)
	if err != nil {
		return nil, err
	}
	return runner.NewDocument(doc, "embedded", source), nil
}
