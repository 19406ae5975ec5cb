// Package standin runs the cases for a snapshot whose release has no server.
//
// Upstream publishes a release's protocol more often than its server. A stand-in
// is another release's server, run against the snapshot's document. The gap is
// the mismatches that come only of pairing the two: they are facts about neither
// release, so they fail nothing and are never recorded.
package standin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/project/snapshot"
	"github.com/ocsnap/ocsnap/internal/upstream"
)

// A Wish is what is known about the server to run, most binding first.
type Wish struct {
	// Server is a version or path that the user named.
	Server string
	// Stored is an earlier choice. It passes to another revision while it is the nearest.
	Stored snapshot.StandIn
	// Nearest takes the nearest server, where Choose would only offer it.
	Nearest bool
	// Offer is the command that takes a stand-in, less the version.
	Offer string
}

// A Choice is the server to run for a snapshot.
type Choice struct {
	// Server is a version or a path.
	Server string
	// Lacking is set if the snapshot has no server of its own, and Foreign if it
	// has, and this is another.
	Lacking, Foreign bool

	snapshot *snapshot.Snapshot
}

// Choose prefers a snapshot's own server to any stored choice, so that none outlives its reason.
func Choose(ctx context.Context, s *snapshot.Snapshot, w Wish) (Choice, error) {
	own, err := s.Server()
	if err == nil && upstream.IsVersion(own) {
		_, err = upstream.FetchServer(ctx, own)
	}
	chosen := w.Stored.For == s.Revision()
	unpublished := errors.Is(err, upstream.ErrNotPublished)
	// With the registry out of reach, a stored choice is all that is known.
	c := Choice{Server: w.Server, Lacking: unpublished || err != nil && (chosen || s.Receipt.Version == ""), snapshot: s}
	switch {
	case w.Server != "":
		c.Foreign = !c.Lacking && w.Server != own
	case c.Lacking && chosen:
		c.Server = w.Stored.Server
	case unpublished:
		c.Server, err = w.nearest(ctx, own)
		return c, err
	default:
		c.Server = own
		return c, err
	}
	return c, nil
}

// Stored is Choose for an accepted snapshot, with no wish but what its project stores.
func Stored(ctx context.Context, accepted *snapshot.Snapshot) (Choice, error) {
	stored, err := accepted.StandIn()
	if err != nil {
		return Choice{}, err
	}
	return Choose(ctx, accepted, Wish{Stored: stored})
}

// Named checks a stand-in that the user asks for.
func Named(ctx context.Context, s *snapshot.Snapshot, version string) (snapshot.StandIn, error) {
	named := snapshot.StandIn{For: s.Revision(), Server: strings.TrimPrefix(version, "v")}
	release := s.Receipt.Version
	switch {
	case !upstream.IsVersion(named.Server):
		return named, badinput.Errorf("--stand-in %s: not an exact version such as 2.1.2; --server runs a program", version)
	case release != "" && upstream.IsV1(release) != upstream.IsV1(named.Server):
		return named, badinput.Errorf("--stand-in %s: it is of another runtime than %s", version, release)
	}
	c, err := Choose(ctx, s, Wish{Stored: named})
	switch {
	case err != nil:
		return named, err
	case !c.Lacking:
		return named, badinput.Errorf("--stand-in %s: %s has a server of its own; --server runs another for once", version, named.For)
	}
	_, err = upstream.FetchServer(ctx, named.Server)
	return named, err
}

func (w Wish) nearest(ctx context.Context, release string) (string, error) {
	name, err := upstream.ServerPackage(release)
	if err != nil {
		return "", err
	}
	missing := fmt.Sprintf("opencode %s has no server: upstream has published no %s@%s", release, name, release)
	published, err := upstream.ServerVersions(ctx, release)
	if err != nil && !errors.Is(err, upstream.ErrNotPublished) {
		return "", fmt.Errorf("%s; %w", missing, err)
	}
	switch found := nearest(published, release); {
	case found == "":
		return "", badinput.Errorf("%s, nor any other release of it; name a program with --server PATH", missing)
	case w.Nearest || found == w.Stored.Server:
		return found, nil
	default:
		return "", badinput.Errorf("%s. The nearest is %s; to let it stand in, run `%s %s`", missing, found, cmp.Or(w.Offer, "ocsnap gate --stand-in"), found)
	}
}

// nearest takes the closest other release below, else the closest above. They are sorted.
func nearest(published []string, release string) (found string) {
	for _, version := range published {
		if version != release && (found == "" || upstream.CompareVersions(version, release) < 0) {
			found = version
		}
	}
	return found
}
