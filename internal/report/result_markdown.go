package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/ocsnap/ocsnap/internal/project/checks"
)

// ResultMarkdown writes report.md, which fits a GitHub step summary.
func ResultMarkdown(w io.Writer, r Result) error {
	var sections []mdSection
	if r.Gate != nil {
		sections = gateSections(r)
	}
	if r.Run != nil {
		sections = append(sections, runSections(newRunView(r.Run), r.verdict().Label)...)
	}
	return writeFitted(w, stepSummaryLimit, sections)
}

func gateSections(r Result) []mdSection {
	table := mdSection{
		head:      fmt.Sprintf("# Gate over %s: %s\n\n", mdText(r.Gate.Snapshot), r.Gate.Outcome),
		tableHead: "| Stage | Outcome | |\n|---|---|---|\n",
	}
	for _, stage := range r.Gate.Stages {
		table.items = append(table.items, fmt.Sprintf("| %s | %s | %s |\n", stage.Name, stage.Outcome, mdText(stage.Summary)))
	}
	for _, f := range r.Gate.Unchecked {
		table.items = append(table.items, fmt.Sprintf("| %s | unchecked | %s |\n", mdText(f.Subject), mdText(f.Message)))
	}
	sections := []mdSection{table}
	for _, stage := range r.stages() {
		items := findingItems(stage.Findings)
		if stage.Error != "" {
			items = append(items, "\n"+mdBlock("text", stage.Error))
		}
		if len(items) > 0 {
			sections = append(sections, mdSection{head: "## " + stage.Name + "\n\n", items: items})
		}
	}
	return sections
}

func findingItems(findings []checks.Finding) []string {
	var items []string
	for _, f := range findings {
		items = append(items, fmt.Sprintf("- %s: %s\n", mdCode(f.Subject), mdText(f.Message)))
	}
	return items
}

func runSections(v *runView, verdict string) []mdSection {
	head := fmt.Sprintf("# What opencode %s really does\n\n**%s**\n\n", mdText(v.Server.Version), mdText(clip(verdict, 2000)))
	if scope := v.Scope(); scope != "" {
		head += fmt.Sprintf("A partial run: %s.\n\n", mdText(scope))
	}
	head += fmt.Sprintf("| | |\n|---|---|\n| Document | %s, %s |\n| Seal | %s |\n| Cases | %s |\n| Operations | %s |\n| Statuses | %s |\n| Event types | %s |\n",
		mdCodeCell(v.Document.Name), mdCodeCell(shortHash(v.Document.SHA256)), mdText(v.Seal),
		v.CaseCounts(), v.OperationTally, v.StatusTally, v.EventTally)

	first := mdSection{head: "## Where the server differs from its document\n\n"}
	var rest, unset, lacking mdSection
	for _, d := range v.Differences {
		if d.Kind == known {
			rest.items = append(rest.items, d.markdown())
		} else {
			first.items = append(first.items, d.markdown())
		}
	}
	if len(v.Differences) == 0 {
		first.head += "Nowhere that this run looked.\n"
	}
	rest.fold = counted(len(rest.items), "known difference")
	unset.head = "## Cases that could not be set up\n\n"
	for _, c := range v.Errors {
		unset.items = append(unset.items, fmt.Sprintf("- %s: %s\n", mdCode(c.ID), mdText(clip(c.Reason, 500))))
	}
	for _, op := range v.OperationRows {
		if op.state != succeeded {
			lacking.items = append(lacking.items, fmt.Sprintf("| %s | %s | %s |\n", mdCodeCell(route(op.Operation)), op.Label, mdText(op.Why)))
		}
	}
	lacking.fold = counted(len(lacking.items), "operation") + " that did not succeed"
	lacking.tableHead = "| Operation | State | Why |\n|---|---|---|\n"
	return append([]mdSection{{head: head}, first}, withItems(rest, unset, lacking)...)
}

func withItems(sections ...mdSection) []mdSection {
	var kept []mdSection
	for _, s := range sections {
		if len(s.items) > 0 {
			kept = append(kept, s)
		}
	}
	return kept
}

func (d *difference) markdown() string {
	var b strings.Builder
	fmt.Fprintf(&b, "**%s:** %s\n\n", mdText(d.Label()), mdText(d.Title))
	if d.Basis != "" {
		fmt.Fprintf(&b, "- %s\n", mdText(d.Basis))
	}
	if d.Advice != "" {
		fmt.Fprintf(&b, "- What to do: %s\n", mdText(d.Advice))
	}
	if d.Kind >= prominent {
		fmt.Fprintf(&b, "- Seen: %s\n", firstFew(d.Mismatches, 2, mdText))
	}
	fmt.Fprintf(&b, "- In %s\n\n", firstFew(d.Cases, 3, mdCode))
	if d.Exchange != nil && d.Exchange.Curl != "" {
		b.WriteString(mdBlock("sh", clip(d.Exchange.Curl, 2000)) + "\n")
	}
	return b.String()
}
