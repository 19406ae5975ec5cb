package snapshot

import (
	"maps"

	"github.com/ocsnap/ocsnap/internal/project"
)

// CaseFiles returns the project's own case files. A candidate has none: the accepted ones judge it.
func (s *Snapshot) CaseFiles() project.Files {
	files := maps.Clone(s.files)
	maps.DeleteFunc(files, func(name string, _ []byte) bool { return !project.IsCaseFile(name) })
	return files
}
