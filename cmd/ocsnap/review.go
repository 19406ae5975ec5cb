package main

import (
	"github.com/spf13/cobra"

	"github.com/ocsnap/ocsnap/internal/gate"
)

func (a *app) reviewCommand() *cobra.Command {
	var result string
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
			if result != "" {
				seen, err := a.wholeResult(result)
				if err == nil {
					err = review.AddClient(cmd.Context(), a.project(), candidate, seen)
				}
				if err != nil {
					return err
				}
			}
			return show(a, review)
		},
	}
	cmd.Flags().BoolVar(&a.verbose, "all", false, "in text, also show harmless changes and whole lists")
	cmd.Flags().StringVar(&result, "client", "", "say which changes hit the requests in this `RESULT` of \"ocsnap client --out\"")
	return cmd
}
