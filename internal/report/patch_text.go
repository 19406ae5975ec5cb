package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/ocsnap/ocsnap/internal/generate/recipe"
	"github.com/ocsnap/ocsnap/internal/terminal/plain"
)

// A PatchList is a project's Restore patches, and the built-in ones it could take.
type PatchList struct {
	Patches  []recipe.Patch   `json:"patches"`
	Builtins []recipe.Patch   `json:"builtins"`
	Refusals []recipe.Refusal `json:"refusals"`
}

// The actions of a PatchChange.
const (
	PatchAdded      = "added"
	PatchRetired    = "retired"
	PatchCheckedOut = "checked-out"
	PatchRefused    = "refused"
)

// A PatchChange is what a patch command did.
type PatchChange struct {
	Action string        `json:"action"`
	Patch  *recipe.Patch `json:"patch,omitempty"`
	// Folder is the work tree, or where a retired patch went.
	Folder   string           `json:"folder,omitempty"`
	Refusals []recipe.Refusal `json:"refusals,omitempty"`
}

// PatchListText writes a PatchList for a terminal.
func PatchListText(w io.Writer, list PatchList) error {
	var b strings.Builder
	if len(list.Patches) == 0 {
		b.WriteString("No Restore patches.\n")
	}
	for _, p := range list.Patches {
		fmt.Fprintf(&b, "%d  %s\n", p.Order, plain.Line(p.Name))
		fmt.Fprintf(&b, "   patch       spec/patches/%s\n", plain.Line(p.File))
		fmt.Fprintf(&b, "   touches     %s\n", plain.Line(strings.Join(p.Touches, ", ")))
		fmt.Fprintf(&b, "   report      %s\n", plain.Line(p.UpstreamReport))
		fmt.Fprintf(&b, "   retirement  %s\n", plain.Line(p.Retirement))
	}
	if len(list.Builtins) > 0 {
		b.WriteString("\nBuilt in, for `ocsnap patch add NAME`:\n")
	}
	for _, p := range list.Builtins {
		fmt.Fprintf(&b, "   %s  %s\n", p.Name, p.UpstreamReport)
	}
	writePatchRefusals(&b, list.Refusals)
	_, err := io.WriteString(w, b.String())
	return err
}

// PatchChangeText writes a PatchChange for a terminal.
func PatchChangeText(w io.Writer, c PatchChange) error {
	const next = "Next: `ocsnap prepare [REF]`, then `ocsnap apply`.\n"
	var b strings.Builder
	switch c.Action {
	case PatchAdded:
		fmt.Fprintf(&b, "Wrote spec/patches/%s and %s.\nIt touches %s.\n%s",
			c.Patch.File, c.Patch.Manifest, firstFew(c.Patch.Touches, 8, plain.Line), next)
	case PatchRetired:
		fmt.Fprintf(&b, "Retired %s; its files are in %s.\n%s", plain.Line(c.Patch.Name), c.Folder, next)
	case PatchCheckedOut:
		fmt.Fprintf(&b, "The work tree is in %s.\nEdit it, then run `ocsnap patch new NAME --tree %[1]s --report URL`.\n", c.Folder)
	}
	writePatchRefusals(&b, c.Refusals)
	_, err := io.WriteString(w, b.String())
	return err
}

func writePatchRefusals(b *strings.Builder, refusals []recipe.Refusal) {
	for _, refusal := range refusals {
		fmt.Fprintf(b, "refused: %s\n", plain.Text(refusal.Message))
	}
}
