// Package export makes the document that clients are generated from: a snapshot
// with its corrections and respellings, as a document or as an Overlay.
package export

import (
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/document/openapi"
	"github.com/ocsnap/ocsnap/internal/document/overlay"
	"github.com/ocsnap/ocsnap/internal/generate/normalise"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/project/correction"
)

//go:embed NOTICE
var notice string

// markKey is the member of info that tells an export from a snapshot.
const markKey = "x-ocsnap-export"

// Is reports whether a document is an export.
func Is(doc *contract.Document) bool { return doc.At("/info/"+markKey) != nil }

// Input is all that an export depends on.
type Input struct {
	// Name is for people, and Source the bytes that Model was read from.
	Name        string
	Source      []byte
	Model       *api.Model
	Corrections []correction.Correction
	Behaviour   correction.Behaviour
	// Selected holds the operations to keep; nil keeps all.
	Selected []*api.Operation
}

// An Export is a document with the account of how it was made. Its JSON is that account.
type Export struct {
	Source string `json:"source"`
	Server string `json:"server"`
	// Baseline is the recorded release whose behaviour was carried to a server that has none of its own.
	Baseline string `json:"baseline,omitempty"`
	// Warning says why the corrections may not be the server's.
	Warning    string             `json:"warning,omitempty"`
	Edits      []Edit             `json:"edits"`
	NotApplied []correction.Lapse `json:"notApplied"`
	Findings   []checks.Finding   `json:"findings"`

	root  *jsontree.Value
	steps []overlay.Step
}

// Kind sorts edits.
type Kind string

// The kinds, in the order in which they are made.
const (
	Selection  Kind = "selection"
	Correction Kind = "correction"
	Advice     Kind = "advice"
	Respelling Kind = "respelling"
	Notice     Kind = "notice"
)

// An Edit is one reason for which the export differs from its source.
type Edit struct {
	Kind Kind `json:"kind"`
	// Rule is a correction's id, or the name of a respelling.
	Rule     string                `json:"rule"`
	Reason   string                `json:"reason"`
	Evidence []correction.Evidence `json:"evidence,omitempty"`
	// Operations are those that changed, by id.
	Operations []string `json:"operations,omitempty"`
	// Pointers are the places, in the document as the earlier edits left it.
	Pointers []string `json:"pointers"`
	// Place is that of a project's own correction.
	checks.Place
}

// Make exports a document.
func Make(in Input) (*Export, error) {
	source, err := in.tree()
	if err != nil {
		return nil, err
	}
	whole, result, err := in.correct(source)
	if err != nil {
		return nil, err
	}
	e := &Export{
		Source: in.Name, Server: in.Behaviour.Version, root: whole,
		NotApplied: append([]correction.Lapse{}, result.Lapses...), Findings: append([]checks.Finding{}, result.Findings...),
	}
	switch known := in.Behaviour.Known; {
	case known.Tolerances == nil:
		e.Warning = fmt.Sprintf("no tolerance is known for opencode %s, so nearly nothing is corrected; `--tolerances builtin` takes ocsnap's own", e.Server)
	case known.Carried():
		e.Baseline = known.Release
		e.Warning = fmt.Sprintf("opencode %s is not recorded, so its corrections are carried from %s; `ocsnap conform` shows whether they hold", e.Server, e.Baseline)
	}
	// A selection is corrected apart, so that its account has nothing of other operations.
	if in.Selected != nil {
		e.root = source.Clone()
		keepOperations(e.root, in.Selected)
		e.add(Edit{Kind: Selection, Rule: "operations", Reason: "The project has not selected these operations."}, overlay.Between(source, e.root))
		if result, err = correction.Apply(e.root, in.Model, in.Corrections, in.Behaviour); err != nil {
			return nil, err
		}
	}
	for _, c := range result.Edits {
		e.addCorrection(c)
	}
	e.respell(whole, in.Selected)
	e.sign()
	return e, nil
}

// Corrected returns the document with its corrections alone, and the findings of those that are a project's own.
func Corrected(in Input) (document []byte, findings []checks.Finding, err error) {
	source, err := in.tree()
	if err != nil {
		return nil, nil, err
	}
	root, result, err := in.correct(source)
	if err != nil {
		return nil, nil, err
	}
	return root.Append(nil), result.Findings, nil
}

func (in Input) tree() (*jsontree.Value, error) {
	tree, err := openapi.Parse(in.Name, in.Source, openapi.Options{})
	switch {
	case err != nil:
		return nil, err
	case Is(in.Model.Document):
		return nil, badinput.Errorf("%s is an export already; export the snapshot that it was made from", in.Name)
	case strings.HasPrefix(tree.Root.Get("openapi").Text+".", "3.0."):
		return nil, badinput.Errorf("%s is OpenAPI 3.0; export takes 3.1 or later, as all of opencode's documents are", in.Name)
	}
	return tree.Root, nil
}

// correct names the project's correction, if any, after which the document no longer loads.
func (in Input) correct(source *jsontree.Value) (*jsontree.Value, correction.Result, error) {
	var root *jsontree.Value
	var result correction.Result
	try := func(n int) (err error) {
		root = source.Clone()
		if result, err = correction.Apply(root, in.Model, in.Corrections[:n], in.Behaviour); err == nil {
			_, err = openapi.Parse("the corrected document", root.Append(nil), openapi.Options{})
		}
		return err
	}
	err := try(len(in.Corrections))
	if _, invalid := errors.AsType[*jsontree.Error](err); !invalid {
		return root, result, err
	}
	n := sort.Search(len(in.Corrections), func(n int) bool { return try(n) != nil })
	fault, invalid := errors.AsType[*jsontree.Error](try(n))
	if !invalid || n == 0 || in.Corrections[n-1].Place.File == "" {
		return nil, result, err
	}
	c := in.Corrections[n-1]
	return nil, result, badinput.Errorf("%s:%d: the correction %q makes the document invalid: %s", c.Place.File, c.Place.Line, c.ID, fault.Message)
}

func (e *Export) addCorrection(c correction.Edit) {
	edit := Edit{Kind: Correction, Rule: c.Rule, Reason: c.Reason, Evidence: c.Evidence, Place: c.Place}
	if c.Advice {
		edit.Kind = Advice
	}
	for _, op := range c.Operations {
		edit.Operations = append(edit.Operations, op.Name())
	}
	e.add(edit, c.Changes)
}

// add lists an edit that has changes, and makes them the Overlay's next step.
func (e *Export) add(edit Edit, changes []overlay.Change) {
	if changes == nil {
		return
	}
	for _, c := range changes {
		edit.Pointers = append(edit.Pointers, c.Pointer())
	}
	edit.Pointers = slices.Compact(edit.Pointers)
	e.Edits = append(e.Edits, edit)
	e.steps = append(e.steps, edit.step(changes))
}

func (edit Edit) step(changes []overlay.Change) overlay.Step {
	return overlay.Step{Description: fmt.Sprintf("%s (%s %s)", edit.Reason, edit.Kind, edit.Rule), Changes: changes}
}

// sign gives the document upstream's licence, and says which server it describes.
func (e *Export) sign() {
	before := jsontree.NewObject()
	if info := e.root.Get("info"); info != nil {
		before.Set("info", info.Clone())
	}
	info := e.root.Object("info")
	if info.Get("license") == nil {
		info.Set("license", jsontree.NewObject().With("name", jsontree.NewString("MIT")).With("identifier", jsontree.NewString("MIT")))
	}
	info.Set("x-notice", jsontree.NewString(strings.ReplaceAll(notice, "\r\n", "\n")))
	info.Set(markKey, jsontree.NewObject().With("server", jsontree.NewString(e.Server)))
	e.add(Edit{Kind: Notice, Rule: "licence", Reason: "The document is derived from opencode, whose licence asks that its notice go with it."},
		overlay.Between(before, jsontree.NewObject().With("info", info)))
}

// Document returns the exported document.
func (e *Export) Document() ([]byte, error) { return formatted(e.root) }

// Overlay returns what turns the source into the exported document.
func (e *Export) Overlay() ([]byte, error) {
	return formatted(overlay.New("Corrections and respellings of opencode's API document", e.Server, e.steps))
}

func formatted(root *jsontree.Value) ([]byte, error) {
	return normalise.Run(root, []string{normalise.Format})
}
