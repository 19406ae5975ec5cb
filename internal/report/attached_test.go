package report_test

import (
	"io"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/report"
)

func TestARunSaysWhatItWithheldAndLeft(t *testing.T) {
	for _, attached := range []bool{true, false} {
		run := &runfile.Run{ValuesWithheld: attached}
		if attached {
			run.LeftBehind = []runfile.Leftover{{Kind: "project", Name: "/folder"}}
		}
		r := report.Of(run)
		for name, write := range map[string]func(io.Writer) error{"text": r.Text, "markdown": r.Markdown, "html": r.HTML} {
			var out strings.Builder
			if err := write(&out); err != nil {
				t.Fatal(err)
			}
			for _, phrase := range []string{"only shapes are shown", "project /folder, which the API cannot remove"} {
				if strings.Contains(out.String(), phrase) != attached {
					t.Errorf("%s says %q: %t", name, phrase, !attached)
				}
			}
		}
	}
}
