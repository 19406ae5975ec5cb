package report

import (
	"regexp"
	"strings"

	"github.com/ocsnap/ocsnap/internal/terminal/plain"
)

// mdEscaper also puts a zero-width space into whatever GitHub would turn into
// a link, a mention or an issue reference.
var mdEscaper = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "~", `\~`, "[", `\[`, "]", `\]`, "|", `\|`, "$", `\$`,
	"<", "&lt;", ">", "&gt;", "&", "&amp;",
	"@", "@&#8203;", "#", `\#&#8203;`, "://", ":&#8203;//", "www.", "www&#8203;.",
)

// blockStart matches what would open a list or a rule at the start of a line.
var blockStart = regexp.MustCompile(`^(\d*)([-+=]|[.)](?: |$))`)

// mdText returns foreign text as one line of markdown, for a table cell too.
func mdText(s string) string {
	return blockStart.ReplaceAllString(mdEscaper.Replace(plain.Line(strings.TrimSpace(s))), `$1\$2`)
}

// mdCode returns foreign text as a code span. In a table, use mdCodeCell.
func mdCode(s string) string {
	s = plain.Line(s)
	fence := fenceFor(s, 1)
	if s == "" || len(fence) > 1 {
		s = " " + s + " "
	}
	return fence + s + fence
}

// mdCodeCell is mdCode for a table, where a bar ends the cell even in code.
func mdCodeCell(s string) string {
	if strings.Contains(s, "|") {
		return "<code>" + mdText(s) + "</code>"
	}
	return mdCode(s)
}

// mdBlock returns foreign text as a fenced block, which must start its line.
func mdBlock(language, s string) string {
	s = strings.TrimRight(plain.Text(s), "\n")
	fence := fenceFor(s, 3)
	return fence + language + "\n" + s + "\n" + fence
}

func fenceFor(s string, least int) string {
	run := 0
	for _, c := range []byte(s) {
		if run++; c != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}
