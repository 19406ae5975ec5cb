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
		finding = findingf("gitlink", link.Path, "the submodule is checked out at %s, but the snapshot and its gitlink belong at %s", link.CheckedOut, link.Want).
			Advise("run `git -C " + link.Path + " checkout " + link.Want + "`, and commit if that moves the gitlink")
	case link.Committed == "":
		finding = findingf("gitlink", link.Path, "no gitlink is committed for the submodule").Advise("commit it at " + link.Want + ", together with spec")
	case link.Committed != link.Want:
		finding = findingf("gitlink", link.Path, "the committed gitlink is %s, but the snapshot is of %s", link.Committed, link.Want).
			Advise("commit the submodule at the latter, together with spec")
	default:
		return nil
	}
	return []checks.Finding{finding}
}
