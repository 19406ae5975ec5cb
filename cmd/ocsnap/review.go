package main

import (
	"cmp"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/ocsnap/ocsnap/internal/gate"
	"github.com/ocsnap/ocsnap/internal/report"
	"github.com/ocsnap/ocsnap/internal/terminal/plain"
)

func (a *app) reviewCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "review [CANDIDATE]",
		Short: "Show what accepting a candidate would change",
		Long: `Show what accepting a candidate would change, what must be acknowledged, and the apply line that does it.

CANDIDATE is an id, the start of one, or a release; the default is the one prepared last.

Markdown fits the body of a pull request, and says what it had to leave out. HTML is one file with
everything. Text has colour on a terminal, unless NO_COLOR is set.`,
		Example: `  ocsnap review
  ocsnap review --format html > review.html
  ocsnap review 2.1.4 --format markdown`,
		Annotations: formats("markdown", "html"),
		Args:        cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			candidate, err := a.intactCandidate(args)
			if err != nil {
				return err
			}
			review, err := gate.ReviewOf(cmd.Context(), a.project(), candidate)
			if err != nil {
				return err
			}
			switch a.format {
			case "markdown":
				return report.ReviewMarkdown(a.stdout, review)
			case "html":
				return report.ReviewHTML(a.stdout, review)
			}
			return show(a, review, func(_ io.Writer, review gate.Review) error {
				var text strings.Builder
				err := report.TextOptions{All: all, Colour: a.colour()}.Review(&text, review)
				if !a.colour() {
					return cmp.Or(err, a.stdout.Verbatim(plain.Output(text.String())))
				}
				return cmp.Or(err, a.stdout.Verbatim(text.String()))
			})
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "in text, also show harmless changes and whole lists")
	return cmd
}

func (a *app) colour() bool {
	return term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}
