package suite

import (
	"context"
	_ "embed"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/project/correction"
	"github.com/ocsnap/ocsnap/internal/project/curation"
	"github.com/ocsnap/ocsnap/internal/project/export"
	"github.com/ocsnap/ocsnap/internal/project/snapshot"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
	"github.com/ocsnap/ocsnap/internal/sandbox/launcher"
	"github.com/ocsnap/ocsnap/internal/sandbox/seal"
	"github.com/ocsnap/ocsnap/internal/terminal/progress"
	"github.com/ocsnap/ocsnap/internal/upstream"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
	"github.com/ocsnap/ocsnap/spec"
)

//go:embed corrections.json
var correctionsFile []byte

var builtinCorrections = sync.OnceValues(func() ([]correction.Correction, error) { return correction.Builtin(correctionsFile) })

// Export exports the document for a server, which is a version, a path, or ""
// for the snapshot's. It launches one only to take the document that it serves.
func (s Sources) Export(ctx context.Context, server string, selected bool) (*export.Export, error) {
	in, err := s.exportInput(ctx, server)
	if err == nil && selected {
		in.Selected, err = s.selected(in.Model)
	}
	if err != nil {
		return nil, err
	}
	made, err := export.Make(in)
	// A project's corrections answer only for its own document, server and tolerances.
	if err == nil && (!in.Behaviour.Gated || s.Spec != "" || s.Tolerances != "") {
		made.Findings = []checks.Finding{}
	}
	return made, err
}

// WithCorrections adds to a verdict the stage that checks a project's corrections, if it has any.
// The stage goes before the last few.
func (s Sources) WithCorrections(ctx context.Context, v checks.Verdict, last int) checks.Verdict {
	if !s.files.Has(project.Corrections) {
		return v
	}
	var findings []checks.Finding
	in, err := s.exportInput(ctx, "")
	if err == nil {
		_, findings, err = export.Corrected(in)
	}
	stage := checks.NewStage("corrections", "each has its evidence and its target", findings, err)
	with := checks.NewVerdict(v.Snapshot, slices.Insert(v.Stages, len(v.Stages)-last, stage)...)
	with.Unchecked = v.Unchecked
	return with
}

func (s Sources) exportInput(ctx context.Context, server string) (in export.Input, err error) {
	gated, err := s.version()
	version := gated
	if server != "" {
		version, err = versionOf(ctx, server)
	}
	if err != nil {
		return in, err
	}
	// The built-in snapshot describes only its own server.
	if s.Spec == "" && !s.inProject() && version != gated {
		s.Spec = Served
	}
	if in.Name, in.Source, err = s.source(ctx, server); err != nil {
		return in, err
	}
	doc, err := contract.Parse(in.Name, in.Source)
	if err != nil {
		return in, badinput.Mark(err)
	}
	in.Model = api.Of(doc)
	known, err := s.tolerances()
	if err != nil {
		return in, err
	}
	own, err := ownIn(s.dir, s.files)
	if err != nil {
		return in, err
	}
	if in.Behaviour, err = behaviourOf(version, in.Model, known, own); err != nil {
		return in, err
	}
	in.Behaviour.Gated = version == gated
	in.Corrections, err = s.corrections()
	return in, err
}

// version is Server as a version, which takes no program to find out.
func (s Sources) version() (string, error) {
	server, err := s.Server()
	if err != nil || upstream.IsVersion(server) {
		return server, err
	}
	accepted, err := snapshot.Project{Dir: s.dir}.Open(s.files)
	if err != nil {
		return "", err
	}
	return accepted.Receipt.Version, nil
}

func versionOf(ctx context.Context, server string) (string, error) {
	if upstream.IsVersion(server) {
		return server, nil
	}
	program, err := launcher.Resolve(ctx, server)
	return program.Version, err
}

func (s Sources) source(ctx context.Context, server string) (name string, source []byte, err error) {
	switch {
	case s.Spec == Served:
		if server == "" {
			server, err = s.Server()
		}
		if err == nil {
			source, err = servedBy(ctx, server)
		}
		return "the served document", source, err
	case s.Spec == Builtin, s.Spec == "" && !s.inProject():
		return "the built-in snapshot", spec.Document(), nil
	case s.Spec != "":
		source, err = limit.Document.ReadFile(s.path(s.Spec))
		return s.Spec, source, badinput.Mark(err)
	case !s.files.Has(project.Document):
		err = badinput.Errorf("%s is missing", project.Shown(project.Document))
	}
	return project.Shown(project.Document), s.files[project.Document], err
}

func servedBy(ctx context.Context, server string) (document []byte, err error) {
	program, err := launcher.Resolve(ctx, server)
	if err != nil {
		return nil, err
	}
	defer progress.Step(ctx, "taking the document that opencode %s serves", program.Version)()
	sealed, err := seal.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, sealed.Close()) }()
	running, err := launcher.Start(ctx, sealed, launcher.Options{Program: program})
	if err != nil {
		return nil, err
	}
	document, err = running.Document(ctx)
	_, stopErr := running.Stop()
	return document, errors.Join(err, stopErr)
}

func behaviourOf(version string, model *api.Model, known tolerance.Set, own Own) (correction.Behaviour, error) {
	runtime := runner.V2
	// The number of a development build does not tell, and its document does.
	if upstream.IsV1(version) && (!strings.HasPrefix(version, "0.") || model.Find("GET /global/health") != nil) {
		runtime = runner.V1
	}
	ours, err := builtin()
	b := correction.Behaviour{
		Version: version, Known: known.Baseline(version, runtime.String()), Builtin: ours.Baseline(version, runtime.String()),
		Cases: map[string][]string{},
	}
	for _, c := range own.Beside(Cases)(model, DefaultSeed) {
		b.Cases[c.ID] = c.Concern.In(model)
	}
	return b, err
}

func (s Sources) corrections() ([]correction.Correction, error) {
	ours, err := builtinCorrections()
	if err != nil || !s.files.Has(project.Corrections) {
		return ours, err
	}
	own, err := correction.Parse(project.Shown(project.Corrections), s.files[project.Corrections])
	return correction.Over(ours, own), err
}

func (s Sources) selected(model *api.Model) (operations []*api.Operation, _ error) {
	if !s.files.Has(project.Curation) {
		return nil, badinput.Errorf("--selected needs a project, and %s has no %s; run `ocsnap init`, or name the project with -C", s.dir, project.Shown(project.Curation))
	}
	rows, err := curation.Parse(project.Shown(project.Curation), s.files[project.Curation])
	if err != nil {
		return nil, err
	}
	keys := rows.States(model.Document)[curation.Selected]
	for _, op := range model.Operations() {
		if slices.Contains(keys, op.ID) || slices.Contains(keys, op.String()) {
			operations = append(operations, op)
		}
	}
	if operations == nil {
		return nil, badinput.Errorf("--selected: %s selects no operation; choose some with `ocsnap inventory select`", project.Shown(project.Curation))
	}
	return operations, nil
}

// corrected gives the built-in corrections to a document that a run uses beside an export: the served one, or borrowed schemas.
func corrected(served *contract.Document, version string) (*contract.Document, error) {
	in := export.Input{Name: served.Name(), Model: api.Of(served)}
	known, err := builtin()
	if err == nil {
		in.Behaviour, err = behaviourOf(version, in.Model, known, nil)
	}
	if err == nil {
		in.Corrections, err = builtinCorrections()
	}
	if err == nil {
		in.Source, err = served.Root().MarshalJSON()
	}
	if err == nil {
		in.Source, _, err = export.Corrected(in)
	}
	if err != nil {
		return nil, err
	}
	return contract.Parse(in.Name, in.Source)
}
