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
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/project/watchlist"
	"github.com/ocsnap/ocsnap/receipt"
	"github.com/ocsnap/ocsnap/sourcewatch"
)

// A Snapshot is the accepted snapshot or a candidate, held in memory.
type Snapshot struct {
	Receipt *receipt.Receipt
	// Document and Recipe parse their files once.
	Document func() (*contract.Document, error)
	Recipe   func() (*recipe.Recipe, error)

	dir   string
	files files
	// candidate is set for one that is not accepted, whose gitlink cannot have moved.
	candidate bool
}

func newSnapshot(p Project, dir string, files files) (*Snapshot, error) {
	r, err := receipt.Parse(inSpec(receiptFile), files[receiptFile])
	if err != nil {
		return nil, err
	}
	return &Snapshot{
		Receipt:  r,
		Document: sync.OnceValues(files.document),
		Recipe:   sync.OnceValues(func() (*recipe.Recipe, error) { return recipe.Load(files.fs(), string(p)) }),
		dir:      dir,
		files:    files,
	}, nil
}

// Path returns the absolute path of one of the snapshot's files.
func (s *Snapshot) Path(name string) string { return filepath.Join(s.dir, filepath.FromSlash(name)) }

// DocumentBytes returns the content of openapi.json.
func (s *Snapshot) DocumentBytes() []byte { return s.files[documentFile] }

// Label names the snapshot for a person.
func (s *Snapshot) Label() string { return Label(s.Receipt) }

// Label names a receipt's snapshot for a person, as in "v2.1.2 from npm".
func Label(r *receipt.Receipt) string {
	return fmt.Sprintf("%s from %s", revisionName(r.ReleaseTag, r.UpstreamCommit), r.Source)
}

func revisionName(tag, commit string) string {
	return cmp.Or(tag, fmt.Sprintf("%.12s", commit), "an unnamed build")
}

func (f files) document() (*contract.Document, error) {
	data, ok := f[documentFile]
	if !ok {
		return nil, badinput.Errorf("%s is missing", inSpec(documentFile))
	}
	document, err := contract.Parse(inSpec(documentFile), data)
	return document, badinput.Mark(err)
}

// watchedSources takes a missing watch list for an empty one.
func (f files) watchedSources() ([]sourcewatch.Source, error) {
	data, ok := f[watchFile]
	if !ok {
		return nil, nil
	}
	list, err := watchlist.Parse(inSpec(watchFile), data)
	if err != nil {
		return nil, err
	}
	return list.Sources, nil
}

func findingsOf(refusals []recipe.Refusal) (findings []checks.Finding) {
	for _, refusal := range refusals {
		message := strings.TrimPrefix(refusal.Message, refusal.Subject+": ")
		findings = append(findings, checks.Finding{Subject: refusal.Subject, Message: message})
	}
	return findings
}
