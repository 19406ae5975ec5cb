package gate

import (
	"context"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/standin"
	"github.com/ocsnap/ocsnap/internal/conform/suite"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/project/snapshot"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
	"github.com/ocsnap/ocsnap/internal/terminal/progress"
)

// compare runs the accepted snapshot beside a candidate's run: on the cases that
// were asked for, or else on those that ended otherwise than the tolerances
// record. It returns nil if there are none.
func compare(ctx context.Context, accepted *snapshot.Snapshot, run *runfile.Run, o Options) (*runfile.Run, error) {
	if run == nil {
		return nil, nil
	}
	if len(o.Run) == 0 {
		document, err := accepted.Document()
		if err != nil {
			return nil, err
		}
		for _, c := range o.own.Beside(suite.Cases)(api.Of(document), suite.DefaultSeed) {
			if shifted(run, c.ID) {
				o.Run = append(o.Run, c.ID)
			}
		}
	}
	if len(o.Run) == 0 {
		return nil, nil
	}
	server, err := standin.Stored(ctx, accepted)
	if err != nil {
		return nil, err
	}
	progress.Printf(ctx, "running cases on the accepted snapshot, %s, to compare with", accepted.Label())
	return conform(ctx, accepted, accepted, server, o)
}

func shifted(run *runfile.Run, id string) bool {
	return slices.ContainsFunc(run.Cases, func(c runfile.Case) bool { return c.Outcome == runfile.Fail && c.ID == id }) ||
		slices.ContainsFunc(run.Fixed, func(t tolerance.Tolerance) bool { return t.Names(id) })
}
