package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
	"github.com/ocsnap/ocsnap/internal/terminal/progress"
	"github.com/ocsnap/ocsnap/internal/upstream"
)

// A Bisection says between which releases some cases changed.
type Bisection struct {
	// Before is the last release found to behave like From, and After the next
	// that could be judged. Both are empty if the ends agree.
	Before string `json:"before"`
	After  string `json:"after"`
	// From and To are the outermost releases that could be judged.
	From string `json:"from"`
	To   string `json:"to"`
	// Cases holds those that changed, or if none did, all that were compared.
	Cases []Shift `json:"cases"`
	// Between holds the releases between Before and After, all stepped over.
	Between     []string   `json:"between"`
	SteppedOver []Unjudged `json:"steppedOver"`
	// Tried holds the releases that were asked for, in that order.
	Tried []string `json:"tried"`
}

// A Shift is one case in two releases.
type Shift struct {
	ID     string          `json:"id"`
	Before runfile.Outcome `json:"before"`
	After  runfile.Outcome `json:"after"`
	// New and Fixed are the mismatches that only the later and only the earlier has.
	New   []string `json:"new,omitempty"`
	Fixed []string `json:"fixed,omitempty"`
}

// Unjudged is a release that a bisection stepped over.
type Unjudged struct {
	Version string `json:"version"`
	Reason  string `json:"reason"`
}

func (u Unjudged) String() string { return u.Version + ": " + u.Reason }

// Bisect searches the published releases from one version to another for where
// the cases that o selects change. It uses no tolerances, which would make a
// release that has a difference look like one that has not.
func Bisect(ctx context.Context, from, to string, o runner.Options) (Bisection, error) {
	from, to, err := ends(from, to)
	if err != nil {
		return Bisection{}, err
	}
	published, err := upstream.ServerVersions(ctx, from)
	if err != nil {
		return Bisection{}, err
	}
	o.Tolerances = tolerance.Set{}
	return bisect(ctx, published, from, to, func(version string) (*runfile.Run, error) {
		o.Server = version
		return runner.Run(ctx, o)
	})
}

func ends(from, to string) (older, newer string, err error) {
	both := []string{strings.TrimPrefix(from, "v"), strings.TrimPrefix(to, "v")}
	for _, version := range both {
		if !upstream.IsVersion(version) {
			return "", "", badinput.Errorf("%q is not an exact version of opencode, such as 1.18.29", version)
		}
	}
	if upstream.IsV1(both[0]) != upstream.IsV1(both[1]) {
		return "", "", badinput.Errorf("%s and %s are of different runtimes, which have different cases; give two of 1.x or two of 2.x", from, to)
	}
	slices.SortFunc(both, upstream.CompareVersions)
	return both[0], both[1], nil
}

type search struct {
	ctx context.Context
	run func(version string) (*runfile.Run, error)
	// left holds the releases in question, oldest first.
	left []string
	Bisection
}

func bisect(ctx context.Context, published []string, from, to string, run func(string) (*runfile.Run, error)) (Bisection, error) {
	s := &search{ctx: ctx, run: run, Bisection: Bisection{Cases: []Shift{}, Between: []string{}, SteppedOver: []Unjudged{}}}
	s.left = between(published, from, to)
	for _, end := range []string{from, to} {
		if slices.Contains(published, end) {
			s.left = append(s.left, end)
		} else {
			s.stepOver(end, errors.New("no such release has a server for this machine"))
		}
	}
	slices.SortFunc(s.left, upstream.CompareVersions)
	if s.left = slices.Compact(s.left); len(s.left) < 2 {
		return Bisection{}, badinput.Errorf("fewer than two releases from %s to %s have a server for this machine", from, to)
	}
	before, after, err := s.tryEnds()
	if err != nil {
		return Bisection{}, err
	}
	s.From, s.To = before.version, after.version
	if s.Cases = shifts(before, after); len(s.Cases) == 0 {
		return Bisection{}, fmt.Errorf("no case passed or failed on both %s and %s, so there is nothing to compare", s.From, s.To)
	}
	traits := traitsOf(s.Cases)
	if len(traits) == 0 {
		return s.Bisection, nil
	}
	if before, after, err = s.narrow(before, after, traits); err != nil {
		return Bisection{}, err
	}
	s.Before, s.After = before.version, after.version
	s.Between = between(published, s.Before, s.After)
	s.Cases = slices.DeleteFunc(shifts(before, after), func(c Shift) bool { return len(c.New)+len(c.Fixed) == 0 })
	return s.Bisection, nil
}

// between leaves out both ends.
func between(releases []string, from, to string) []string {
	return slices.DeleteFunc(append([]string{}, releases...), func(v string) bool {
		return upstream.CompareVersions(v, from) <= 0 || upstream.CompareVersions(v, to) >= 0
	})
}

// tryEnds moves each end inwards until it can be judged.
func (s *search) tryEnds() (first, last *trial, err error) {
	var inapplicable []error
	for first == nil || last == nil {
		for i, end := range []**trial{&first, &last} {
			if *end != nil {
				continue
			}
			if len(s.left) == 0 {
				return nil, nil, fmt.Errorf("fewer than two of the releases could be judged; the last was %s", s.SteppedOver[len(s.SteppedOver)-1])
			}
			if *end, err = s.try(i * (len(s.left) - 1)); s.ctx.Err() != nil {
				return nil, nil, context.Cause(s.ctx)
			}
			if badinput.Is(err) && !errors.Is(err, upstream.ErrNotPublished) {
				inapplicable = append(inapplicable, err)
			}
		}
		// A mistyped pattern must not download every release.
		if first == nil && last == nil && len(inapplicable) >= 2 {
			return nil, nil, inapplicable[len(inapplicable)-1]
		}
	}
	return first, last, nil
}

func (s *search) narrow(before, after *trial, traits []trait) (*trial, *trial, error) {
	for len(s.left) > 0 {
		middle := len(s.left) / 2
		t, err := s.try(middle)
		if s.ctx.Err() != nil {
			return nil, nil, context.Cause(s.ctx)
		}
		if err != nil {
			continue
		}
		switch changed, err := t.differs(before, traits); {
		case err != nil:
			s.stepOver(t.version, err)
		case changed:
			after, s.left = t, s.left[:middle]
			progress.Printf(s.ctx, "%s differs from %s", t.version, s.From)
		default:
			before, s.left = t, s.left[middle:]
			progress.Printf(s.ctx, "%s is like %s", t.version, s.From)
		}
	}
	return before, after, nil
}

// try takes a release out of those left, and runs the cases on it. An error
// says why it was stepped over, and is bad input if no case applies to it.
func (s *search) try(i int) (_ *trial, err error) {
	version := s.left[i]
	s.left = slices.Delete(s.left, i, i+1)
	progress.Printf(s.ctx, "trying %s (%d more in question)", version, len(s.left))
	s.Tried = append(s.Tried, version)
	defer func() {
		if err != nil && s.ctx.Err() == nil {
			s.stepOver(version, err)
		}
	}()
	run, err := s.run(version)
	if err != nil {
		return nil, err
	}
	return trialOf(version, run)
}

func (s *search) stepOver(version string, why error) {
	s.SteppedOver = append(s.SteppedOver, Unjudged{version, why.Error()})
	brief, _, _ := strings.Cut(why.Error(), "\n")
	progress.Printf(s.ctx, "stepping over %s: %s", version, brief)
}
