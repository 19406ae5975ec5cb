package runner

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
	"github.com/ocsnap/ocsnap/internal/sandbox/launcher"
	"github.com/ocsnap/ocsnap/internal/sandbox/seal"
	"github.com/ocsnap/ocsnap/internal/terminal/progress"
	"github.com/ocsnap/ocsnap/internal/traffic"
	"github.com/ocsnap/ocsnap/internal/traffic/invariant"
)

// defaultPatience exists to end hangs. The slowest real answer seen, a Location
// reload on a loaded machine, took 10 s.
const defaultPatience = 30 * time.Second

// Options says what to run against what.
type Options struct {
	// Server is the version or path of the opencode to launch.
	Server string
	// URL attaches to a running server instead. Only read-only cases run against
	// it, unless Writes is set.
	URL, Password string
	Writes        bool
	// Source is the Go source of the cases. Of what a run says about an attached
	// server, only its literals and the document's names are kept.
	Source fs.FS
	// Disposable is for tests that attach to a server of their own: its values are
	// kept, and nothing is done to leave it as it was.
	Disposable bool

	// Document is what the server is checked against. Nil is the one it serves.
	Document *Document

	// Cases returns the cases for a document.
	Cases func(spec *api.Model, seed uint64) []Case
	// Vet may refuse the cases once the document is known.
	Vet func(spec *api.Model) error
	// Correct, if set, gives borrowed schemas the corrections of an export that is run against.
	Correct    func(doc *contract.Document, version string) (*contract.Document, error)
	Tolerances tolerance.Set
	Untested   []Untested
	// Run and Skip are patterns; see Select.
	Run, Skip []string
	Slow      bool
	Seed      uint64
	// Declined names the operations that are out of the project's scope.
	Declined []string

	// Parallel is how many cases run at once on shared servers. Zero goes by the
	// number of processors.
	Parallel int
	// Patience bounds each request and wait. Zero is 30 s.
	Patience time.Duration
	// Transcripts keeps the transcript of every case, not only of failures.
	Transcripts bool

	// Front, if set, returns the URL at which cases reach a launched server.
	// Tests put a faulty proxy there.
	Front func(*launcher.Server) (string, error)
}

// Document is a document with what a saved run says of it.
type Document struct {
	*contract.Document
	Identity runfile.Document
	// Path is absolute, and empty for a document that is in no file.
	Path string
}

// At says which file holds the document.
func (d *Document) At(path string) *Document {
	d.Path, _ = filepath.Abs(path) // without one there is no command to print
	return d
}

// NewDocument names a document, and hashes the bytes that it was read from.
func NewDocument(doc *contract.Document, name string, source []byte) *Document {
	sum := sha256.Sum256(source)
	return &Document{Document: doc, Identity: runfile.Document{Name: name, SHA256: hex.EncodeToString(sum[:])}}
}

// run is the state of one call of Run.
type run struct {
	ctx      context.Context
	options  Options
	patience time.Duration
	redactor *traffic.Redactor

	firstProfile *Profile // nil but for a Series

	program launcher.Program
	version string
	runtime Runtime

	baseline         tolerance.Baseline
	fixed, unreached []tolerance.Tolerance // set once the cases have ended

	document  runfile.Document
	spec      *api.Model
	served    *api.Model // nil if servedErr is set
	servedErr error
	// shortDocument is set if what the server itself serves leaves out routes.
	shortDocument bool
	checker       *traffic.Checker

	all, selected []Case
	declined      map[string]bool
	scope         *runfile.Scope // nil if nothing is declined

	mu         sync.Mutex
	sealKind   seal.Kind
	refused    []string
	cpu        time.Duration
	aborted    string
	ownTexts   []string
	leftBehind []runfile.Leftover
	// liveProblems is what went wrong with the live streams of shared servers.
	liveProblems []mismatch
	breaches     []invariant.Breach
}

// Run runs the cases. Findings are in the result; an error means that there is
// none, because of bad input, a server that did not start, or the context.
func Run(ctx context.Context, o Options) (*runfile.Run, error) {
	r := newRun(ctx, o)
	started := time.Now()
	first, err := r.start()
	if err != nil {
		return nil, r.redactError(err)
	}
	attempts := r.schedule(first)
	if ctx.Err() != nil {
		for _, left := range r.leftBehind {
			progress.Printf(ctx, "left behind: %s", left)
		}
		return nil, context.Cause(ctx)
	}
	if invariants := r.judgeInvariants(); invariants != nil {
		attempts = append(attempts, invariants)
	}
	return r.result(started, attempts), nil
}

// List returns the selected cases, sorted. It needs the server only if there is no document.
func List(ctx context.Context, o Options) ([]Case, error) {
	r := newRun(ctx, o)
	if o.Document != nil {
		err := r.plan(o.Document)
		return sortedByID(r.selected), err
	}
	first, err := r.start()
	if err != nil {
		return nil, r.redactError(err)
	}
	first.close()
	return sortedByID(r.selected), nil
}

func sortedByID(cases []Case) []Case {
	return slices.SortedFunc(slices.Values(cases), func(a, b Case) int { return cmp.Compare(a.ID, b.ID) })
}

func newRun(ctx context.Context, o Options) *run {
	if o.Parallel == 0 {
		o.Parallel = min(max(2*runtime.GOMAXPROCS(0), 4), 12)
	}
	return &run{ctx: ctx, options: o, patience: cmp.Or(o.Patience, defaultPatience), redactor: &traffic.Redactor{}}
}

// plan settles the document, and with it the cases.
func (r *run) plan(doc *Document) (err error) {
	r.document, r.spec = doc.Identity, api.Of(doc.Document)
	r.checker = traffic.NewChecker(r.spec, r.redactor)
	r.all = append(r.options.Cases(r.spec, r.options.Seed), framesCase, invariantsCase)
	confine(r.all)
	if vet := r.options.Vet; vet != nil {
		if err := vet(r.spec); err != nil {
			return err
		}
	}
	if err := checkCases(r.all); err != nil {
		return badinput.Mark(err)
	}
	if r.selected, err = Select(r.all, r.options.Run, r.options.Skip); err != nil {
		return err
	}
	return r.narrow()
}

// redactError keeps a password out of an error that quotes a server's log.
func (r *run) redactError(err error) error {
	clean := r.redactor.Text(err.Error())
	switch {
	case clean == err.Error():
		return err
	case badinput.Is(err):
		return badinput.Errorf("%s", clean)
	}
	return fmt.Errorf("%s", clean)
}

func (r *run) attached() bool { return r.options.URL != "" }
func (r *run) readOnly() bool { return r.attached() && !r.options.Writes }

func (r *run) liveOperation() string {
	if r.runtime == V1 {
		return "GET /global/event"
	}
	return "GET /api/event"
}

// lacks says who does not have an operation, or returns "".
func (r *run) lacks(operation string) string {
	switch {
	case r.spec.Find(operation) == nil:
		return "the document has no " + operation
	case r.served != nil && r.served.Find(operation) == nil:
		return fmt.Sprintf("opencode %s has no %s", r.version, operation)
	}
	return ""
}

func (r *run) sealClosed(s *seal.Seal, err error) {
	if err != nil {
		r.abort(fmt.Errorf("a seal did not close: %w", err))
	}
	if r.attached() {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sealKind, r.cpu, r.refused = s.Kind(), r.cpu+s.CPU(), append(r.refused, s.Refused()...)
}

func (r *run) abort(why error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.aborted = cmp.Or(r.aborted, why.Error())
}
