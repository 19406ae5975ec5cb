package curation

import (
	"context"
	"iter"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
)

// historyDepth bounds how many commits History looks at.
const historyDepth = "20"

// History yields the committed versions of the document at path, newest first.
// They only serve to explain a finding, so without git, or outside a
// repository, there are simply none.
func History(ctx context.Context, path string) iter.Seq[*contract.Document] {
	git := func(args ...string) ([]byte, error) {
		cmd := exec.CommandContext(ctx, "git", args...)
		cmd.Dir = filepath.Dir(path)
		return cmd.Output()
	}
	file := "./" + filepath.Base(path)
	return func(yield func(*contract.Document) bool) {
		commits, _ := git("rev-list", "--max-count", historyDepth, "HEAD", "--", file)
		for commit := range strings.FieldsSeq(string(commits)) {
			data, err := git("cat-file", "blob", commit+":"+file)
			if err != nil {
				continue
			}
			if doc, err := contract.Parse(commit+":"+file, data); err == nil && !yield(doc) {
				return
			}
		}
	}
}
