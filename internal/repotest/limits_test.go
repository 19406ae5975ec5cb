package repotest

import (
	"strings"
	"testing"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

func TestTheLimitsAreThoseOfTheDocs(t *testing.T) {
	page, p := strings.ToLower(read(t, "docs/limits.md")), message.NewPrinter(language.English)
	wantRow := func(start, cells string) {
		_, row, _ := strings.Cut(page, "\n| "+strings.ToLower(start))
		if row, _, _ = strings.Cut(row, "\n"); !strings.Contains(row, strings.ToLower(cells)) {
			t.Errorf("docs/limits.md has no row for %s with %s", start, cells)
		}
	}
	for _, l := range []limit.Limit{limit.Document, limit.Edited, limit.Run, limit.Project, limit.Upstream, limit.Message, limit.Prompt} {
		wantRow(l.Of, strings.Replace(p.Sprintf("| %d MiB | %d |", l.Bytes>>20, l.Values), "| 0 |", "| |", 1))
	}
	wantRow("nesting", p.Sprintf("| %d levels |", limit.Depth))
}
