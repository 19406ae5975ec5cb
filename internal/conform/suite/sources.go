package suite

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
	"github.com/ocsnap/ocsnap/receipt"
	"github.com/ocsnap/ocsnap/spec"
)

// The words that stand in for a file in Sources.
const (
	Served  = "served"
	Builtin = "builtin"
	None    = "none"
)

// Sources says where a run's document and tolerances come from.
type Sources struct {
	// Project is the folder that may hold spec/, and that relative paths start
	// from. If it holds no snapshot, or is "", the built-in one is the default.
	Project string
	// Spec is a file or Served; the default is the accepted snapshot.
	Spec string
	// Tolerances is a file, Builtin or None; the default is the project's file.
	Tolerances string
}

// Complete returns options with the suite's cases, the document, the tolerances,
// and unless they name a server, that of the snapshot.
func Complete(o runner.Options, from Sources) (_ runner.Options, err error) {
	if o.Cases == nil {
		o.Cases = Cases
	}
	if o.Document, err = from.document(); err != nil {
		return o, err
	}
	if o.Tolerances, err = from.tolerances(); err != nil {
		return o, err
	}
	if o.Server == "" && o.URL == "" {
		o.Server, err = from.version()
	}
	return o, err
}

func (s Sources) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(s.Project, filepath.FromSlash(name))
}

// inProject goes by any of a snapshot's files, so that a project that has lost
// one is an error and not a silent switch to the built-in snapshot.
func (s Sources) inProject() bool {
	for _, name := range []string{"spec/receipt.json", "spec/recipe.json", "spec/openapi.json"} {
		if _, err := os.Lstat(s.path(name)); err == nil && s.Project != "" {
			return true
		}
	}
	return false
}

func (s Sources) document() (*runner.Document, error) {
	if s.Spec == Served {
		return nil, nil
	}
	if s.Spec == "" && !s.inProject() {
		return embeddedDocument()
	}
	name := cmp.Or(s.Spec, "spec/openapi.json")
	doc, err := contract.Load(s.path(name))
	if err != nil {
		return nil, badinput.Mark(err)
	}
	source, err := os.ReadFile(s.path(name))
	if err != nil {
		return nil, badinput.Mark(err)
	}
	if filepath.IsAbs(name) {
		name = filepath.Base(name) // a saved run is shared, and this machine's folders are nobody's business
	}
	return runner.NewDocument(doc, name, source), nil
}

func (s Sources) tolerances() ([]tolerance.Tolerance, error) {
	const projectFile = "spec/" + tolerance.FileName
	switch s.Tolerances {
	case None:
		return nil, nil
	case Builtin:
		return Tolerances()
	case "":
		if _, err := os.Lstat(s.path(projectFile)); s.inProject() || err == nil && s.Project != "" {
			return tolerance.ReadOptional(s.path(projectFile))
		}
		return Tolerances()
	}
	return tolerance.Read(s.path(s.Tolerances))
}

func (s Sources) version() (string, error) {
	const remedy = "name a server with --server VERSION|PATH"
	name := "spec/receipt.json"
	data := spec.Receipt()
	if s.inProject() {
		var err error
		if data, err = os.ReadFile(s.path(name)); err != nil {
			return "", badinput.Errorf("%w; %s", err, remedy)
		}
	}
	r, err := receipt.Parse(name, data)
	if err != nil {
		return "", err
	}
	if r.Version == "" {
		return "", badinput.Errorf("%s: the snapshot is of no release; %s", name, remedy)
	}
	return r.Version, nil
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
