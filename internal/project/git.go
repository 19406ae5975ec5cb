package project

import (
	"context"
	"iter"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/userfile"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

var gitEntries = []struct {
	file, comment string
	lines         []string
}{
	{".gitattributes", "# ocsnap hashes these files, so git must keep their line endings.", []string{
		"/spec/openapi.json -text",
		"/spec/receipt.json -text",
		"/spec/SNAPSHOT.md -text",
		"/spec/recipe/** -text",
		"/spec/patches/** -text",
		"/spec/adopted/** -text",
	}},
	{".gitignore", "# ocsnap's candidates, and what an interrupted apply leaves.", []string{
		"/.ocsnap/",
		"/spec/.ocsnap-*/",
	}},
}

// WriteGitEntries appends the lines that the project's git files lack.
func (d Dir) WriteGitEntries() error {
	for _, entry := range gitEntries {
		path := filepath.Join(string(d), entry.file)
		old, err := limit.Edited.ReadFile(path)
		if err != nil && !isMissing(err) {
			return err
		}
		if text := appendLines(string(old), entry.comment, entry.lines); text != string(old) {
			if err := userfile.Write(path, []byte(text)); err != nil {
				return err
			}
		}
	}
	return nil
}

func appendLines(text, comment string, lines []string) string {
	eol := "\n"
	if strings.Contains(text, "\r\n") {
		eol = "\r\n"
	}
	present := strings.Split(text, eol)
	missing := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(present, line) })
	if len(missing) == 0 {
		return text
	}
	if text != "" {
		text = strings.TrimSuffix(text, eol) + eol + eol
	}
	return text + comment + eol + strings.Join(missing, eol) + eol
}

// historyDepth bounds how many commits History looks at.
const historyDepth = "20"

// History yields the committed versions of a file of spec, newest first. They
// only serve to explain a finding, so without git, or outside a repository,
// there are simply none.
func (d Dir) History(ctx context.Context, name string) iter.Seq[[]byte] {
	git := func(args ...string) ([]byte, error) {
		cmd := exec.CommandContext(ctx, "git", args...)
		cmd.Dir = d.spec()
		return cmd.Output()
	}
	return func(yield func([]byte) bool) {
		commits, _ := git("rev-list", "--max-count", historyDepth, "HEAD", "--", "./"+name)
		for commit := range strings.FieldsSeq(string(commits)) {
			if data, err := git("cat-file", "blob", commit+":./"+name); err == nil && !yield(data) {
				return
			}
		}
	}
}
