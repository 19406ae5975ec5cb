package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/terminal/plain"
)

// VerdictText writes the stages of a gate or a verify, one line for each that
// passed.
func VerdictText(w io.Writer, v checks.Verdict) error {
	var b strings.Builder
	for _, stage := range v.Stages {
		label := string(stage.Outcome)
		if stage.Outcome != checks.Pass {
			label = strings.ToUpper(label)
		}
		fmt.Fprintf(&b, "%-5s  %-12s  %s\n", label, stage.Name, plain.Line(stage.Summary))
		writeSnapshotFindings(&b, "       ", stage.Findings)
		writeSnapshotFindings(&b, "       warning: ", stage.Warnings)
		for line := range strings.Lines(stage.Error) {
			fmt.Fprintf(&b, "       %s\n", plain.Line(strings.TrimSuffix(line, "\n")))
		}
	}
	if len(v.Unchecked) > 0 {
		b.WriteString("\nNot checked:\n")
		writeSnapshotFindings(&b, "  ", v.Unchecked)
	}
	conclusion := map[checks.Outcome]string{
		checks.Pass: "holds", checks.Fail: "does not hold", checks.Error: "could not be decided",
	}
	fmt.Fprintf(&b, "\n%s: %s\n", plain.Line(v.Snapshot), conclusion[v.Outcome])
	_, err := io.WriteString(w, b.String())
	return err
}

func writeSnapshotFindings(b *strings.Builder, prefix string, findings []checks.Finding) {
	continued := "\n" + strings.Repeat(" ", len(prefix)+2)
	const most = 50
	for i, f := range findings {
		if i == most {
			fmt.Fprintf(b, "%sand %d more; --format json has them all\n", prefix, len(findings)-most)
			return
		}
		fmt.Fprintf(b, "%s%s: %s\n", prefix, plain.Line(f.Subject), strings.ReplaceAll(plain.Text(f.Message), "\n", continued))
	}
}
