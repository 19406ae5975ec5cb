package explore

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/terminal/progress"
	"github.com/ocsnap/ocsnap/internal/traffic"
	"github.com/ocsnap/ocsnap/internal/userfile"
)

const (
	// confirmations is how many plays a failure has to come again in, and replays how often its file is played.
	confirmations, replays = 5, 3
	// maxInquiries is how many sequences are tried for a failure that did not come again.
	maxInquiries = 3
)

// A sighting is a new mismatch, with the sequence that met it.
type sighting struct {
	runfile.Mismatch
	steps sequence
	n     int
	lost  string
}

// wantsSighting reports whether the nth sequence is worth looking into, for a failure that may be nil.
func (f *Failure) wantsSighting(n int) bool {
	return f == nil || f.Recurred == 0 && f.Sequence != n && f.inquiries < maxInquiries
}

// investigate writes a failure down before anything else, so that an interrupt loses nothing.
func (x *explorer) investigate(seen sighting) error {
	f := x.byLine[seen.Message]
	switch {
	case !f.wantsSighting(seen.n):
		return nil
	case f == nil && len(x.result.Failures) == maxFailures:
		return fmt.Errorf("more than %d failures", maxFailures)
	case f == nil:
		f = &Failure{Case: "explore/" + x.nameFor(seen.Mismatch), Sequences: 1}
		f.File = filepath.Join(x.Out, filepath.Base(f.Case)+".yaml")
		x.byLine[seen.Message], x.result.Failures = f, append(x.result.Failures, f)
	}
	f.Mismatch, f.Lost, f.Sequence, f.StepsFound, f.inquiries = seen.Mismatch, seen.lost, seen.n, len(seen.steps.written()), f.inquiries+1
	f.Replays, f.Recurred = 0, 0
	if err := x.write(f, seen.steps); err != nil || x.past(x.Shrink) {
		return err
	}
	defer progress.Step(x.ctx, "sequence %d: %s", seen.n, seen.Message)()
	q := inquiry{explorer: x, Failure: f, found: seen.steps}
	small, err := q.pursue()
	return errors.Join(err, x.write(f, small))
}

// An inquiry confirms and shrinks one failure. After an error it plays nothing more.
type inquiry struct {
	*explorer
	*Failure
	found sequence
	err   error
	last  outcome // of the latest play that failed so
}

// pursue returns the smallest sequence that it knows to fail on a fresh server, or else the one that was found.
func (q *inquiry) pursue() (sequence, error) {
	q.stage.renew()
	for q.Recurred == 0 && q.Replays < confirmations && q.err == nil && (q.Replays == 0 || !q.past(q.Shrink)) {
		q.playAgain(q.found)
	}
	if q.Recurred == 0 {
		return q.found, q.err
	}
	confirmed, deadline := *q.Failure, time.Now().Add(q.Shrink)
	k := shrinker{catalog: q.catalog, spent: func() bool { return q.err != nil || time.Now().After(deadline) || q.past(q.Shrink) }}
	tries := 3
	if q.Replays == 1 {
		tries = 1
	}
	quick := func(s sequence) bool {
		for range tries {
			if q.fails(s) {
				return true
			}
		}
		return false
	}
	// What earlier plays have left on a server can make too small a sequence fail there.
	careful := func(s sequence) bool { q.stage.renew(); return quick(s) }
	for _, k.fails = range []func(sequence) bool{quick, careful} {
		small, finished := k.shrink(q.found)
		if q.err != nil || slices.Equal(small, q.found) {
			break
		}
		if q.replay(small) {
			q.Shrunk = finished
			q.adopt()
			return small, q.err
		}
	}
	*q.Failure = confirmed
	return q.found, q.err
}

func (q *inquiry) fails(s sequence) bool {
	if q.err != nil {
		return false
	}
	met, err := q.play(s, q.Sequence)
	if !errors.Is(err, errUnconfined) {
		q.err = err
	}
	if !slices.ContainsFunc(met.news, func(m runfile.Mismatch) bool { return m.Message == q.Message }) {
		return false
	}
	q.last = met
	return true
}

// playAgain counts one replay, unless it is cut off.
func (q *inquiry) playAgain(s sequence) {
	if q.fails(s) {
		q.Recurred++
	}
	if q.err == nil {
		q.Replays++
	}
}

// replay counts how often a sequence fails, beginning on a fresh server.
func (q *inquiry) replay(s sequence) (recurred bool) {
	q.stage.renew()
	for q.Replays, q.Recurred = 0, 0; q.err == nil && (q.Replays < replays || q.Recurred == 0 && q.Replays < 2*replays); {
		started := time.Now()
		q.playAgain(s)
		if q.Recurred > 0 && q.Patience > 0 && time.Since(started) > q.Patience {
			break // a hang is not waited out again
		}
	}
	return q.Recurred > 0
}

// adopt takes the mismatch as the file shows it, and any other that the same file shows.
func (q *inquiry) adopt() {
	q.Lost = q.last.Lost
	for _, m := range q.last.news {
		if m.Message == q.Message {
			q.Mismatch = m
		} else if q.byLine[m.Message] == nil {
			q.byLine[m.Message], q.Also = q.Failure, append(q.Also, m.Message)
		}
	}
}

var notInName = regexp.MustCompile(`[^\w.-]+`)

// nameFor gives a failure the same name in every run.
func (x *explorer) nameFor(m runfile.Mismatch) string {
	about := ""
	if op := x.catalog.spec.Find(m.Operation); m.In == traffic.InEvent && m.Name != "" {
		about = m.Name
	} else if op != nil {
		about = op.Name()
	}
	about = strings.Trim(notInName.ReplaceAllString(about, "-"), "-.")
	return fmt.Sprintf("%.60s-%.4x", cmp.Or(about, "server"), sha256.Sum256([]byte(m.Message)))
}

func head(id, claim string) *jsontree.Value {
	keys := object()
	keys.Set("id", jsontree.NewString(id))
	keys.Set("claim", jsontree.NewString(claim))
	return keys
}

func (x *explorer) write(f *Failure, q sequence) error {
	keys := head(f.Case, "These steps do not lead to the mismatch: "+f.Message)
	// On a shared server a loss is an error of the run, and no failure of the case.
	if f.Lost != "" {
		keys.Set("ownServer", literal("true"))
	}
	f.Steps = len(q.written())
	origin := fmt.Sprintf("# From sequence %d of ocsnap explore --seed %d.\n", f.Sequence, x.Seed)
	return userfile.Write(f.File, append([]byte(origin), q.file(keys)...))
}
