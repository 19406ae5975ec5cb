package repotest

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
)

var licenceFile = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)(\.(md|txt))?$`)

// The licences of what is linked into a release ask that their text goes with it.
func TestThirdPartyNotices(t *testing.T) {
	testenv.Live(t) // listing another platform's packages may download them
	dirs := map[string]string{}
	for _, goos := range []string{"linux", "darwin", "windows"} {
		list := succeed(t, root, []string{"GOOS=" + goos, "CGO_ENABLED=0"},
			"go", "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}}={{.Dir}}{{end}}{{end}}", "./cmd/ocsnap")
		for line := range strings.Lines(list) {
			if module, dir, ok := strings.Cut(strings.TrimSpace(line), "="); ok {
				dirs[module] = dir
			}
		}
	}
	var texts []string
	holders := map[string][]string{}
	for _, module := range slices.Sorted(maps.Keys(dirs)) {
		text := licenceIn(t, dirs[module])
		if holders[text] == nil {
			texts = append(texts, text)
		}
		holders[text] = append(holders[text], module)
	}
	notices := "# Third-party notices\n\nocsnap holds documents generated from opencode, and its program links Go's standard library and the modules below.\n" +
		"\n## opencode\n\n```text\n" + strings.TrimSpace(read(t, "spec/NOTICE")) + "\n```\n"
	for _, text := range texts {
		notices += fmt.Sprintf("\n## %s\n\n````text\n%s\n````\n", strings.Join(holders[text], ", "), text)
	}
	golden(t, "THIRD_PARTY_NOTICES.md", notices)
}

func licenceIn(t *testing.T, dir string) string {
	entries, _ := os.ReadDir(dir)
	var texts []string
	for _, e := range entries {
		if data, err := os.ReadFile(filepath.Join(dir, e.Name())); err == nil && licenceFile.MatchString(e.Name()) {
			texts = append(texts, strings.TrimSpace(strings.ReplaceAll(string(data), "\r\n", "\n")))
		}
	}
	if len(texts) == 0 {
		t.Errorf("%s has no licence file", dir)
	}
	return strings.Join(texts, "\n\n")
}
