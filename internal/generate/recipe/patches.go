package recipe

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/generate/restore"
	"github.com/ocsnap/ocsnap/receipt"
)

// A Patch describes a Restore patch.
type Patch struct {
	// Name is the manifest's file name without its number and extension.
	Name  string `json:"name"`
	Order int    `json:"order"`
	// Manifest and File are names in the patches folder.
	Manifest string `json:"manifest"`
	File     string `json:"file"`
	// ManifestSHA256 covers the manifest's RFC 8785 form, so not its comments.
	ManifestSHA256 string `json:"manifestSha256"`
	// SHA256 is that of the file as it is, whatever the manifest claims.
	SHA256         string   `json:"sha256"`
	UpstreamReport string   `json:"upstreamReport"`
	Retirement     string   `json:"retirement"`
	Touches        []string `json:"touches"`
	// Preimages are those that the patch was written against, if it says.
	Preimages []receipt.File `json:"preimages,omitempty"`
}

type patch struct {
	Patch
	home     Home
	manifest restore.Manifest
	text     []byte
}

// Patches returns the Restore patches in the order in which they apply.
func (r *Recipe) Patches() []Patch {
	patches := make([]Patch, len(r.patches))
	for i, p := range r.patches {
		patches[i] = p.Patch
		patches[i].Touches, patches[i].Preimages = slices.Clone(p.Touches), slices.Clone(p.Preimages)
	}
	return patches
}

// parsePatches takes each JSON file in the patches folder for a manifest.
func parsePatches(files map[string][]byte, home Home) ([]patch, error) {
	var patches []patch
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if path.Dir(name) != patchesDir || path.Ext(name) != ".json" {
			continue
		}
		p, err := parsePatch(files, home, name)
		if err != nil {
			return nil, err
		}
		for _, other := range patches {
			if clash := p.clashWith(other); clash != "" {
				return nil, badinput.Errorf("%s and %s have the same %s; give each its own", other.shownManifest(), home.shown(name), clash)
			}
		}
		patches = append(patches, p)
	}
	slices.SortFunc(patches, func(a, b patch) int { return cmp.Compare(a.Order, b.Order) })
	return patches, nil
}

func parsePatch(files map[string][]byte, home Home, name string) (patch, error) {
	m, hash, err := restore.ParseManifest(home.shown(name), files[name])
	if err != nil {
		return patch{}, err
	}
	p := patch{home: home, manifest: m, Patch: Patch{
		Name: restore.NameOf(path.Base(name)), Order: m.Order, Manifest: path.Base(name), File: m.Patch, ManifestSHA256: hash,
		UpstreamReport: m.UpstreamReport, Retirement: m.Retirement, Touches: slices.Compact(slices.Sorted(slices.Values(m.Touches))),
		Preimages: m.Preimages,
	}}
	if text, found := files[path.Join(patchesDir, m.Patch)]; found {
		p.text, p.SHA256 = text, restore.Hash(text)
	}
	return p, nil
}

func (p patch) clashWith(other patch) string {
	switch {
	case p.Order == other.Order:
		return "order"
	case p.File == other.File:
		return "patch"
	case p.Name == other.Name:
		return "name"
	}
	return ""
}

func (p patch) shownFile() string     { return p.home.shown(path.Join(patchesDir, p.File)) }
func (p patch) shownManifest() string { return p.home.shown(path.Join(patchesDir, p.Manifest)) }

// Check finds what is wrong with the recipe without running it or using the
// network. Given the recipe's document, it also requires every repair in it.
func (r *Recipe) Check(document []byte) []Refusal {
	var refusals []Refusal
	if r.config.Source == NPM {
		refusals = r.checkNPMFiles()
	}
	refusals = append(refusals, r.checkOrphans()...)
	for _, p := range r.patches {
		if r.config.Source == Server {
			refusals = append(refusals, refuse("patch-unsupported", p.shownManifest(), fmt.Sprintf("run `ocsnap patch retire %s`", p.Name),
				"the server source takes no patches"))
		} else if _, refusal := p.diff(); refusal != nil {
			refusals = append(refusals, *refusal)
		}
	}
	if document == nil || len(r.patches) == 0 {
		return refusals
	}
	root, err := jsontree.Parse(document)
	if err != nil {
		return append(refusals, refuse("repair-missing", r.home.shown("openapi.json"), "", "no repair can be checked, as it is not JSON: %v", err))
	}
	for _, p := range r.patches {
		if lacking := p.judge(root).Unrepaired(); len(lacking) > 0 {
			refusals = append(refusals, refuse("repair-missing", p.shownManifest(), "run `ocsnap prepare` and `ocsnap apply`",
				"the document lacks its repair of %s", list(lacking)))
		}
	}
	return refusals
}

func (r *Recipe) checkOrphans() (refusals []Refusal) {
	for _, name := range slices.Sorted(maps.Keys(r.files)) {
		file, inPatches := strings.CutPrefix(name, patchesDir+"/")
		isDiff := slices.Contains([]string{".patch", ".diff"}, strings.ToLower(path.Ext(name)))
		if inPatches && isDiff && !slices.ContainsFunc(r.patches, func(p patch) bool { return p.File == file }) {
			refusals = append(refusals, refuse("patch-orphan", r.home.shown(name), "delete it or write one",
				"no manifest in %s names it, so it would never apply", r.home.shown(patchesDir)))
		}
	}
	return refusals
}

// diff returns the patch's edits if they are what its manifest describes.
func (p patch) diff() (restore.Diff, *Refusal) {
	no := func(kind, advice, format string, args ...any) (restore.Diff, *Refusal) {
		return restore.Diff{}, new(refuse(kind, p.shownFile(), advice, format, args...))
	}
	switch {
	case p.SHA256 == "":
		return no("patch-missing", fmt.Sprintf("restore it or run `ocsnap patch retire %s`", p.Name),
			"the file is missing, but %s names it", p.Manifest)
	case p.SHA256 == p.manifest.SHA256:
	case restore.Hash([]byte(strings.ReplaceAll(string(p.text), "\r\n", "\n"))) == p.manifest.SHA256:
		return no("patch-hash", fmt.Sprintf("add `%s/** -text` to .gitattributes and check it out again", p.home.Folder),
			"its line endings were changed to CRLF")
	default:
		return no("patch-hash", "restore the file, or review the edit and update the manifest",
			"its SHA-256 is %s, but %s pins %s", p.SHA256, p.Manifest, p.manifest.SHA256)
	}
	diff, err := restore.ParseDiff(p.text)
	if err != nil {
		return no("patch-malformed", "`ocsnap patch new` writes a patch that applies", "%v", err)
	}
	if touched := diff.Touches(); !slices.Equal(touched, p.Touches) {
		return no("patch-touches", "make them agree",
			"it touches %s, but %s lists %s", strings.Join(touched, ", "), p.Manifest, strings.Join(p.Touches, ", "))
	}
	pinned := make([]string, len(p.Preimages))
	for i, preimage := range p.Preimages {
		pinned[i] = preimage.Path
	}
	if slices.Sort(pinned); len(pinned) > 0 && !slices.Equal(pinned, p.Touches) {
		return no("patch-touches", "make them agree",
			"it touches %s, but %s has preimages of %s", list(p.Touches), p.Manifest, list(pinned))
	}
	return diff, nil
}

func (p patch) judge(root *jsontree.Value) restore.Verdict {
	return p.manifest.RepairPredicate.Judge(root)
}
