package recipe

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/generate/restore"
	"github.com/ocsnap/ocsnap/receipt"
)

// A Draft is what a person says about a new Restore patch.
type Draft struct {
	// Name is lower-case words joined by hyphens.
	Name           string
	UpstreamReport string
	Retirement     string
	// Predicate is the JSON of a manifest's repairPredicate. Without it, the
	// predicate points at what the patch changes in the document.
	Predicate []byte
}

var patchName = regexp.MustCompile(`^[a-z][a-z0-9]*(-[a-z0-9]+)*$`)

// WithEdits returns the recipe with one more patch, made of the edits in a work
// tree: one from Checkout or, for Git, a clone of upstream with uncommitted
// changes. The result is that of running it at the work tree's revision; if it
// has refusals, there is no recipe.
func (r *Recipe) WithEdits(ctx context.Context, dir string, d Draft) (*Recipe, *Result, error) {
	next, result, err := r.withEdits(ctx, dir, d)
	if refusals, _ := refusalsOf(err); len(refusals) > 0 {
		return nil, &Result{Refusals: refusals}, nil
	}
	return next, result, err
}

func (r *Recipe) withEdits(ctx context.Context, dir string, d Draft) (*Recipe, *Result, error) {
	manifest, err := r.startManifest(d)
	if err != nil {
		return nil, nil, err
	}
	tree, err := r.readWorkTree(ctx, dir)
	if err != nil {
		return nil, nil, err
	}
	aimed := r
	if tree.revision != r.config.exactRef() {
		if aimed, err = r.Retarget(ctx, tree.revision, ""); err != nil {
			return nil, nil, err
		}
	}
	text, err := aimed.describeEdits(ctx, tree, &manifest)
	if err != nil {
		return nil, nil, err
	}
	trial, err := aimed.withPatch(manifest, text)
	if err != nil {
		return nil, nil, err
	}
	result, err := trial.Run(ctx)
	if err != nil || len(result.Refusals) > 0 {
		return nil, result, err
	}
	next, err := r.withPatch(manifest, text)
	return next, result, err
}

// startManifest fills in what does not depend on the edits.
func (r *Recipe) startManifest(d Draft) (m restore.Manifest, err error) {
	switch {
	case !patchName.MatchString(d.Name) || len(d.Name) > 60:
		return m, badinput.Errorf("%q cannot name a patch; use a few lower-case words joined by hyphens, such as event-payloads", d.Name)
	case r.hasPatch(d.Name):
		return m, badinput.Errorf("a patch is named %s already; choose another name, or run `ocsnap patch retire %[1]s` first", d.Name)
	case strings.TrimSpace(d.UpstreamReport) == "":
		return m, badinput.Errorf("a patch needs an upstream report: say where the defect was reported")
	case strings.TrimSpace(d.Retirement) == "":
		return m, badinput.Errorf("a patch needs a retirement: say what upstream must do for it to go")
	}
	m = restore.Manifest{UpstreamReport: d.UpstreamReport, Retirement: d.Retirement}
	m.Order, m.Patch = r.nextPlace(d.Name)
	if len(d.Predicate) > 0 {
		m.RepairPredicate, err = restore.ParsePredicate("the predicate", d.Predicate)
	}
	return m, err
}

func (r *Recipe) hasPatch(name string) bool {
	return slices.ContainsFunc(r.patches, func(p patch) bool { return p.Name == name })
}

// nextPlace returns the order and file name of a patch that comes last.
func (r *Recipe) nextPlace(name string) (order int, file string) {
	for _, p := range r.patches {
		order = max(order, p.Order)
	}
	return order + 1, fmt.Sprintf("%03d-%s.patch", order+1, name)
}

// describeEdits returns the diff, and completes the manifest.
func (r *Recipe) describeEdits(ctx context.Context, tree workTree, m *restore.Manifest) ([]byte, error) {
	w, err := r.openForEditing(ctx, tree.paths)
	if err != nil {
		return nil, err
	}
	defer w.close()
	pristine, err := w.hashes(r.touched())
	if err != nil {
		return nil, err
	}
	if err := w.applyAll(r.patches); err != nil {
		return nil, err
	}
	before, after, err := tree.changes(w)
	if err != nil {
		return nil, err
	}
	if len(before)+len(after) == 0 {
		return nil, badinput.Errorf("%s has no edits to make a patch of; change upstream's files there, and in a clone leave them uncommitted", tree.dir)
	}
	text, err := diffOf(ctx, w, before, after)
	if err != nil {
		return nil, err
	}
	diff, err := restore.ParseDiff(text)
	if err != nil {
		return nil, badinput.Errorf("a patch cannot hold the edits in %s: %w", tree.dir, err)
	}
	m.SHA256, m.Touches = restore.Hash(text), diff.Touches()
	current, err := w.hashes(m.Touches)
	if err != nil {
		return nil, err
	}
	for _, file := range current {
		if i := slices.IndexFunc(pristine, func(f receipt.File) bool { return f.Path == file.Path }); i >= 0 {
			file = pristine[i]
		}
		m.Preimages = append(m.Preimages, file)
	}
	if m.RepairPredicate.Type == "" {
		m.RepairPredicate, err = w.derivePredicate(ctx, diff, tree.dir)
	}
	return text, err
}

func (w *workspace) derivePredicate(ctx context.Context, diff restore.Diff, dir string) (none restore.Predicate, err error) {
	before, err := w.generate(ctx, "the document without the edits")
	if err != nil {
		return none, err
	}
	if err := diff.Apply(w.tree); err != nil {
		return none, err
	}
	after, err := w.generate(ctx, "the document with the edits")
	if broken, ok := errors.AsType[generatorError](err); ok {
		return none, refusef("patch-breaks-generator", dir, "correct them", "with the edits, %v", broken)
	}
	if err != nil {
		return none, err
	}
	predicate, err := restore.Derive(before.normalised, after.normalised)
	if err == nil && len(predicate.Targets) == 0 {
		return none, refusef("patch-ineffective", dir, "", "the edits to %s change nothing in the document", list(diff.Touches()))
	}
	return predicate, err
}

func (r *Recipe) withPatch(m restore.Manifest, text []byte) (*Recipe, error) {
	manifest, err := restore.Format.Marshal(m)
	if err != nil {
		return nil, err
	}
	return r.withFiles(map[string][]byte{m.Patch: text, strings.TrimSuffix(m.Patch, ".patch") + ".json": manifest})
}

// withFiles adds files to the patches folder.
func (r *Recipe) withFiles(added map[string][]byte) (*Recipe, error) {
	files := maps.Clone(r.files)
	for _, name := range slices.Sorted(maps.Keys(added)) {
		file := path.Join(patchesDir, name)
		if _, exists := files[file]; exists {
			return nil, badinput.Errorf("%s exists already", r.home.shown(file))
		}
		files[file] = added[name]
	}
	return parse(files, r.home)
}
