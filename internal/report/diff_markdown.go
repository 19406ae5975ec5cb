package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/ocsnap/ocsnap/internal/changes"
)

// maxMarkdownNames bounds one list of places, operations or components.
const maxMarkdownNames = 20

// DiffMarkdown writes findings for a pull request. All but the breaking ones
// are folded.
func DiffMarkdown(w io.Writer, r changes.Report) error {
	var b strings.Builder
	fmt.Fprintf(&b, "## API changes\n\n%s\n", diffSummary(r))
	for _, section := range diffSections {
		findings := r.At(section.level)
		var items strings.Builder
		for _, f := range findings {
			items.WriteString(findingMarkdown(f))
		}
		switch title := fmt.Sprintf("%s (%d)", section.title, len(findings)); {
		case len(findings) == 0:
		case section.level == changes.LevelBreaking:
			fmt.Fprintf(&b, "\n### %s\n\n%s", title, items.String())
		default:
			b.WriteString("\n" + mdFold(title, items.String()))
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func findingMarkdown(f changes.Finding) string {
	var b strings.Builder
	fmt.Fprintf(&b, "- **%s**\n  - %s%s at %s\n", mdText(f.Message), mdCode(f.ID), diffRemarks(f), mdCode(f.Pointer))
	field := func(label, value string) {
		if value != "" {
			fmt.Fprintf(&b, "  - %s: %s\n", label, value)
		}
	}
	if f.AllowedBy != "" {
		field("Only "+f.AllowedBy+" allows", mdCode(string(f.Witness)))
	}
	if f.NoWitness != "" {
		field("No witness", mdText(f.NoWitness))
	}
	if f.Hint != "" {
		field("Hint", mdText(f.Hint))
	}
	var places []string
	for _, p := range f.Places {
		places = append(places, placeWithin(f, p))
	}
	field("Places", firstFew(places, maxMarkdownNames, mdCode))
	field("Components", firstFew(f.Components, maxMarkdownNames, mdCode))
	field("Operations", firstFew(f.Operations, maxMarkdownNames, mdCode))
	return b.String()
}

// DiffRulesMarkdown writes the catalogue of rules as a table.
func DiffRulesMarkdown(w io.Writer, list RuleList) error {
	var b strings.Builder
	b.WriteString("| Rule | Wire at worst | Source at worst | Meaning |\n|---|---|---|---|\n")
	for _, r := range list.Rules {
		fmt.Fprintf(&b, "| `%s` | %s | %s | %s |\n", r.ID, r.Wire, r.Source, r.Summary)
	}
	_, err := io.WriteString(w, b.String())
	return err
}
