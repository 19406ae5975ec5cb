package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/ocsnap/ocsnap/internal/terminal/plain"
)

// MatrixHTML writes the matrix as one page.
func MatrixHTML(w io.Writer, m Matrix) error { return writePage(w, "matrix.html", m) }

// MatrixText lists what behaves differently, and counts the rest.
func MatrixText(w io.Writer, m Matrix) error {
	tw := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, run := range m.Runs {
		fmt.Fprintf(tw, "%s\t%s\t%d of %d operations succeeded\t%s\n",
			plain.Line(run.Label), run.Verdict, run.Summary.OperationsSucceeded, run.Summary.Operations, run.Cases)
	}
	for _, section := range m.Sections() {
		fmt.Fprintf(tw, "\n%s: %s\n", section.Title, section.counts())
		for _, t := range section.Tables {
			// Operations come and go with versions, and are few enough to list.
			if section.Open || section.ID == "some" && t.Subject == "operation" {
				t.writeText(tw)
			}
		}
	}
	fmt.Fprintln(tw, "\nFor every row, use --format html or json.")
	return tw.Flush()
}

func (s matrixSection) counts() string {
	if len(s.Tables) == 0 {
		return "nothing"
	}
	var parts []string
	for _, t := range s.Tables {
		parts = append(parts, counted(len(t.Rows), t.Subject))
	}
	return strings.Join(parts, ", ")
}

func (t matrixTable) writeText(w io.Writer) {
	fmt.Fprint(w, "\n  ")
	for _, column := range t.Columns {
		fmt.Fprintf(w, "%s\t", plain.Line(column))
	}
	fmt.Fprintln(w, t.Subject)
	for _, row := range t.Rows {
		fmt.Fprint(w, "  ")
		for _, cell := range row.Cells {
			fmt.Fprintf(w, "%s\t", cell.Label)
		}
		fmt.Fprintln(w, plain.Line(row.Name))
	}
}

// MatrixMarkdown writes what behaves differently, and folds the rest.
func MatrixMarkdown(w io.Writer, m Matrix) error {
	out := bufio.NewWriter(w)
	fmt.Fprint(out, "# opencode, version by version\n\n| Server | Verdict | Operations that succeeded | Cases |\n|---|---|---|---|\n")
	for _, run := range m.Runs {
		fmt.Fprintf(out, "| %s | %s | %d of %d | %s |\n",
			mdText(run.Label), run.Verdict, run.Summary.OperationsSucceeded, run.Summary.Operations, run.Cases)
	}
	for _, section := range m.Sections() {
		fmt.Fprintf(out, "\n## %s\n\nIn all: %s.\n", section.Title, section.counts())
		for _, t := range section.Tables {
			table := t.markdown(section.Open)
			if !section.Open {
				table = mdFold(counted(len(t.Rows), t.Subject), table)
			}
			fmt.Fprint(out, "\n", table)
		}
	}
	return out.Flush()
}

func (t matrixTable) markdown(notes bool) string {
	var b strings.Builder
	fmt.Fprintf(&b, "| %s |", t.Subject)
	for _, column := range t.Columns {
		fmt.Fprintf(&b, " %s |", mdText(column))
	}
	fmt.Fprintf(&b, "\n|%s\n", strings.Repeat("---|", len(t.Columns)+1))
	for _, row := range t.Rows {
		fmt.Fprintf(&b, "| %s |", mdCodeCell(row.Name))
		for _, cell := range row.Cells {
			if notes && cell.Note != "" {
				fmt.Fprintf(&b, " **%s**: %s |", cell.Label, mdText(cell.Note))
			} else {
				fmt.Fprintf(&b, " %s |", cell.Label)
			}
		}
		b.WriteString("\n")
	}
	return b.String()
}

// WriteMatrixFolder writes report.html and report.md into dir, which must exist.
func WriteMatrixFolder(dir string, m Matrix) error {
	return folder{"report.html": of(m, MatrixHTML), "report.md": of(m, MatrixMarkdown)}.write(dir)
}
