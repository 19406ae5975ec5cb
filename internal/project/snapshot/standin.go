package snapshot

import (
	"context"

	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/userfile"
)

var standInKind = userfile.Kind{Name: "stand-in", Version: 1}

// A StandIn is the server that a project runs for a revision that has none.
// The zero StandIn is no choice.
type StandIn struct {
	// For is the revision that it was chosen for; see Snapshot.Revision.
	For    string `json:"for"`
	Server string `json:"server"`
}

// Revision is the snapshot's release tag, or else the start of its commit.
func (s *Snapshot) Revision() string {
	return revisionName(s.Receipt.ReleaseTag, s.Receipt.UpstreamCommit)
}

// StandIn returns the stored choice, which may be for an earlier revision.
func (s *Snapshot) StandIn() (choice StandIn, err error) {
	if s.files.Has(project.StandIn) {
		_, err = standInKind.Parse(project.Shown(project.StandIn), s.files[project.StandIn], &choice)
	}
	return choice, err
}

// SetStandIn stores a choice.
func (p Project) SetStandIn(ctx context.Context, choice StandIn) error {
	return p.edit(ctx, func(accepted *Snapshot) (project.Edit, error) {
		edit := project.Edit{Write: project.Files{}}
		return edit, accepted.writeStandIn(&edit, choice)
	})
}

// writeStandIn leaves a file that already says so, with its comments.
func (s *Snapshot) writeStandIn(edit *project.Edit, choice StandIn) (err error) {
	if stored, _ := s.StandIn(); stored != choice {
		edit.Write[project.StandIn], err = standInKind.Marshal(choice)
	}
	return err
}
