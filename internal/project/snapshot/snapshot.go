package snapshot

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/generate/recipe"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/receipt"
)

// A Snapshot is the accepted snapshot or a candidate, held in memory.
type Snapshot struct {
	Receipt *receipt.Receipt
	// DocumentPath is where openapi.json is stored.
	DocumentPath string
	// Document and Recipe parse their files once.
	Document func() (*contract.Document, error)
	Recipe   func() (*recipe.Recipe, error)

	files project.Files
	// candidate is set for one that is not accepted, whose gitlink cannot have moved.
	candidate bool
}

func newSnapshot(p Project, files project.Files) (*Snapshot, error) {
	r, err := receipt.Parse(project.Shown(project.Receipt), files[project.Receipt])
	if err != nil {
		return nil, err
	}
	return &Snapshot{
		Receipt:      r,
		DocumentPath: filepath.Join(string(p.Dir), project.Shown(project.Document)),
		Document:     sync.OnceValues(func() (*contract.Document, error) { return DocumentOf(files) }),
		Recipe:       sync.OnceValues(func() (*recipe.Recipe, error) { return p.Recipe(files) }),
		files:        files,
	}, nil
}

// DocumentBytes returns the content of openapi.json.
func (s *Snapshot) DocumentBytes() []byte { return s.files[project.Document] }

// Label names the snapshot for a person.
func (s *Snapshot) Label() string { return Label(s.Receipt) }

// Label names a receipt's snapshot for a person, as in "v2.1.2 from npm".
func Label(r *receipt.Receipt) string {
	return fmt.Sprintf("%s from %s", revisionName(r.ReleaseTag, r.UpstreamCommit), r.Source)
}

func revisionName(tag, commit string) string {
	return cmp.Or(tag, fmt.Sprintf("%.12s", commit), "an unnamed build")
}

// DocumentOf parses the document among files that may not make a whole snapshot.
func DocumentOf(f project.Files) (*contract.Document, error) {
	data, ok := f[project.Document]
	if !ok {
		return nil, badinput.Errorf("%s is missing", project.Shown(project.Document))
	}
	document, err := contract.Parse(project.Shown(project.Document), data)
	return document, badinput.Mark(err)
}

// Server returns the version or path of the opencode that the snapshot runs.
func (s *Snapshot) Server() (string, error) {
	if s.Receipt.Source == recipe.Server { // a program of the user's may share its version with a release
		r, err := s.Recipe()
		if err != nil {
			return "", err
		}
		return r.Server(), nil
	}
	if s.Receipt.Version == "" {
		return "", badinput.Errorf("%s is of no release, so it has no server; name one with --server VERSION|PATH", s.Label())
	}
	return s.Receipt.Version, nil
}

// FindingsOf returns a recipe's refusals as findings.
func FindingsOf(refusals []recipe.Refusal) (findings []checks.Finding) {
	for _, refusal := range refusals {
		f := findingf(refusal.Kind, refusal.Subject, "%s", refusal.Cause).Advise(refusal.Advice)
		if !strings.HasPrefix(f.File, project.Shown("")) {
			f.File = "" // a tag, a commit or a file of upstream's
		}
		findings = append(findings, f)
	}
	return findings
}
