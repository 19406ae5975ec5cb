package snapshot

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/userfile"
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

// writeGitEntries appends the lines that the project's git files lack.
func (p Project) writeGitEntries() error {
	for _, entry := range gitEntries {
		path := filepath.Join(string(p), entry.file)
		old, err := os.ReadFile(path)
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
