package report

import (
	"fmt"
	"io"

	"github.com/ocsnap/ocsnap/internal/gate"
)

// GateText writes a gate's stages, and where to look next.
func GateText(w io.Writer, result gate.Result) error {
	if err := VerdictText(w, result.Verdict); err != nil {
		return err
	}
	var err error
	switch {
	case result.Candidate != "":
		_, err = fmt.Fprintf(w, "Next: ocsnap review %s\n", result.Candidate)
	case result.Conformance != nil && result.Conformance.Fail > 0:
		_, err = fmt.Fprintln(w, "`ocsnap conform --run CASE` shows a case's requests and answers.")
	}
	return err
}
