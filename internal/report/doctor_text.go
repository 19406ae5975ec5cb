package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/ocsnap/ocsnap/internal/sandbox/doctor"
	"github.com/ocsnap/ocsnap/internal/terminal/plain"
)

// DoctorText writes a line for each thing that was examined.
func DoctorText(w io.Writer, r doctor.Report) error {
	var b strings.Builder
	row := func(name, format string, args ...any) {
		text := strings.ReplaceAll(plain.Text(fmt.Sprintf(format, args...)), "\n", "\n          ")
		fmt.Fprintf(&b, "%-9s %s\n", name, text)
	}
	for _, tool := range r.Tools {
		switch {
		case tool.Available:
			row(tool.Name, "%s (%s)", tool.Version, tool.Path)
		case tool.Required:
			row(tool.Name, "MISSING: %s; install it for %s", tool.Problem, tool.Use)
		default:
			row(tool.Name, "missing: %s; it is only for %s", tool.Problem, tool.Use)
		}
	}
	row("seal", "%s", sealSummary(r.Seal))
	row("cache", "%s", r.Cache)
	if len(r.Programs) == 0 {
		row("opencode", "none installed; ocsnap downloads the servers that it needs")
	}
	for _, p := range r.Programs {
		if p.Problem != "" {
			row("opencode", "%s does not run: %s", p.Path, p.Problem)
		} else {
			row("opencode", "%s, runtime %s (%s)", p.Version, p.Runtime, p.Path)
		}
	}
	row("default", "%s", cmp.Or(r.Default.Server, "none: "+r.Default.Problem))
	if s := r.Server; s != nil && s.Problem != "" {
		row("url", "%s is UNKNOWN: %s", s.URL, s.Problem)
	} else if s != nil {
		row("url", "%s is opencode %s, runtime %s", s.URL, s.Version, s.Runtime)
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func sealSummary(s doctor.Seal) string {
	if s.Problem != "" {
		return "UNAVAILABLE: " + s.Problem
	}
	summary := string(s.Kind)
	if s.Processes {
		summary += ", with mount and PID namespaces"
	} else if s.Mounts {
		summary += ", with a mount namespace"
	}
	return strings.Join(append([]string{summary}, s.Limits...), "\n")
}
