package main

import (
	"context"
	"errors"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/conform/standin"
	"github.com/ocsnap/ocsnap/internal/conform/suite"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/project/snapshot"
	"github.com/ocsnap/ocsnap/internal/terminal/progress"
	"github.com/ocsnap/ocsnap/internal/upstream"
)

func (a *app) project() snapshot.Project {
	return snapshot.Project{Dir: project.Dir(a.dir), Concerns: suite.Concerns}
}

// defaultServer is the version or path of the server that runs unless --server names another.
func (a *app) defaultServer(ctx context.Context) (string, error) {
	from, err := suite.In(ctx, a.dir)
	if err != nil {
		return "", err
	}
	return from.Server()
}

// serverToServe is defaultServer, having asked whether a stand-in is still needed.
func (a *app) serverToServe(ctx context.Context) (string, error) {
	accepted, err := a.project().Accepted(ctx)
	if err != nil {
		return a.defaultServer(ctx)
	}
	server, err := standin.Stored(ctx, accepted)
	if err == nil && server.Lacking {
		progress.Printf(ctx, "opencode %s is a stand-in for %s, which has no server", server.Server, accepted.Revision())
	}
	return server.Server, err
}

// candidate finds the candidate that a command's optional argument names.
func (a *app) candidate(args []string) (*snapshot.Candidate, error) {
	if len(args) == 0 {
		return a.project().Candidate("")
	}
	return a.project().Candidate(args[0])
}

// intactCandidate is candidate for commands that go on to read it. It reports
// an unusable one as a finding.
func (a *app) intactCandidate(args []string) (*snapshot.Candidate, error) {
	c, err := a.candidate(args)
	if err != nil || len(c.Unusable) == 0 {
		return c, err
	}
	return nil, a.showChange(snapshot.Change{Status: snapshot.Refused, Candidate: c.ID, Refusals: c.Unusable})
}

// showChange fails if no snapshot was produced or accepted.
func (a *app) showChange(change snapshot.Change) error {
	if err := show(a, change); err != nil {
		return err
	}
	return verdict(change.Receipt != nil)
}

// conclude is what a command returns after it has shown its stages. A release
// that the registry lacks is not the user's mistake here, since a receipt names it.
func conclude(v checks.Verdict) error {
	if v.Outcome != checks.Error {
		return verdict(v.Outcome == checks.Pass)
	}
	err := v.Err()
	if badinput.Is(err) && !errors.Is(err, upstream.ErrNotPublished) {
		return err
	}
	return errors.New(err.Error())
}
