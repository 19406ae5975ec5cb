package snapshot

import (
	"context"

	"github.com/ocsnap/ocsnap/internal/generate/recipe"
	"github.com/ocsnap/ocsnap/internal/project/checks"
)

// checkGitlink trusts only the project's last commit, since that is what
// everyone else checks out.
func checkGitlink(ctx context.Context, r *recipe.Recipe) ([]checks.Finding, error) {
	link, err := r.Gitlink(ctx)
	if link == nil || err != nil {
		return nil, err
	}
	return gitlinkFindings(*link), nil
}

func gitlinkFindings(link recipe.Gitlink) []checks.Finding {
	var finding checks.Finding
	switch {
	case link.CheckedOut != "" && link.CheckedOut != link.Want:
		finding = findingf(link.Path, "the submodule is checked out at %s, but the snapshot and its gitlink belong at %s; "+
			"run `git -C %s checkout %[2]s`, and commit if that moves the gitlink", link.CheckedOut, link.Want, link.Path)
	case link.Committed == "":
		finding = findingf(link.Path, "no gitlink is committed for the submodule; commit it at %s, together with spec", link.Want)
	case link.Committed != link.Want:
		finding = findingf(link.Path, "the committed gitlink is %s, but the snapshot is of %s; "+
			"commit the submodule at the latter, together with spec", link.Committed, link.Want)
	default:
		return nil
	}
	return []checks.Finding{finding}
}
