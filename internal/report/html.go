package report

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"net/url"
	"reflect"
	"regexp"
	"strings"

	"github.com/ocsnap/ocsnap/internal/terminal/plain"
	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
	"github.com/ocsnap/ocsnap/sourcewatch"
)

var (
	//go:embed page/*.html
	pageTemplates embed.FS
	//go:embed page/page.css
	pageStyle string
	//go:embed page/page.js
	pageScript string
)

// HTML writes the report as one self-contained page. Its policy allows only its
// own style and script, so foreign text could load or run nothing even unescaped.
func (r Report) HTML(w io.Writer) error {
	t := template.New("layout.html")
	_, err := t.Funcs(template.FuncMap{
		"part": func(p part) (template.HTML, error) {
			var b strings.Builder
			err := t.ExecuteTemplate(&b, reflect.TypeOf(p).Name(), p)
			return template.HTML(b.String()), err
		},
		"style":       func() template.CSS { return template.CSS(unixLines(pageStyle)) },
		"script":      func() template.JS { return template.JS(unixLines(pageScript)) },
		"onPage":      func(f forms) bool { return f&html != 0 },
		"policy":      pagePolicy,
		"anchor":      anchor,
		"defined":     defined,
		"termsIn":     termsIn,
		"pieces":      pieces,
		"counted":     counted,
		"capitalised": capitalised,
		"body":        bodyText,
		"target":      requestTarget,
	}).ParseFS(pageTemplates, "page/*.html")
	if err != nil {
		return err
	}
	page := plain.NewWriter(w)
	return cmp.Or(t.Execute(page, r.outline), page.Flush())
}

// A picture is a part that only a page can show.
type picture struct{}

func (picture) text(*terminal)   {}
func (picture) markdown(*mdPage) {}

// Menu returns the sections that a page links to.
func (p parts) Menu() (menu []section) {
	for _, part := range p {
		switch part := part.(type) {
		case parts:
			menu = append(menu, part.Menu()...)
		case only:
			menu = append(menu, when(part.In&html != 0, part.Body).Menu()...)
		case section:
			if part.Nav != "" {
				menu = append(menu, part)
			}
		}
	}
	return menu
}

// Spans returns a lead's words and code by turns.
func (l lead) Spans() []cell {
	var spans []cell
	for i, s := range strings.Split(string(l), "`") {
		spans = append(spans, cell{state: state{Label: s}, Code: i%2 == 1})
	}
	return spans
}

var namePiece = regexp.MustCompile(`(?s).[^./]*`)

// pieces divides a long name where a line may break: before each dot or slash.
func pieces(name string) []string {
	if len(name) < 32 {
		return []string{name}
	}
	return namePiece.FindAllString(name, -1)
}

// unixLines undoes a CRLF checkout: browsers hash inline text with LF endings.
func unixLines(s string) string { return strings.ReplaceAll(s, "\r\n", "\n") }

func pagePolicy() string {
	hash := func(s string) string {
		sum := sha256.Sum256([]byte(unixLines(s)))
		return base64.StdEncoding.EncodeToString(sum[:])
	}
	return fmt.Sprintf("default-src 'none'; img-src data:; style-src 'sha256-%s'; script-src 'sha256-%s'", hash(pageStyle), hash(pageScript))
}

// anchor returns an element id that needs no escaping in a link. Different
// names give different ids.
func anchor(kind, name string) string {
	id := []byte(kind + "-")
	for _, c := range []byte(name) {
		switch {
		case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', '0' <= c && c <= '9', c == '.', c == '-':
			id = append(id, c)
		case c == '/':
			id = append(id, '~')
		default:
			id = fmt.Appendf(id, "_%02x", c)
		}
	}
	return string(id)
}

// indented lays out text that is JSON, and leaves any other alone.
func indented(text string) string {
	var out bytes.Buffer
	if json.Indent(&out, []byte(text), "", "  ") != nil {
		return text
	}
	return out.String()
}

func bodyText(b recorded.Body) string {
	text := indented(b.Text)
	if b.Base64 {
		text = "base64: " + b.Text
	}
	if b.Truncated {
		text += fmt.Sprintf("\n[cut; %s in all]", counted(b.Size, "byte"))
	}
	return text
}

// requestTarget drops the address, which differs from run to run.
func requestTarget(address string) string {
	if u, err := url.Parse(address); err == nil && u.Host != "" {
		return u.RequestURI()
	}
	return address
}

// longDiff is how many lines of a diff would push the rest of a report out of sight.
const longDiff = 50

type diffLine struct {
	state
	Anchored bool
}

// Diff returns the lines of a unified diff.
func (c code) Diff() []diffLine {
	tones := map[byte]string{'+': "added", '-': "removed", '@': "hunk"}
	return each(strings.Split(strings.TrimSuffix(c.Text, "\n"), "\n"), func(line string) diffLine {
		tone := tones[(line + " ")[0]]
		if strings.HasPrefix(line, "--- a/") || strings.HasPrefix(line, "+++ b/") {
			tone = "hunk"
		}
		return diffLine{state{line, tone}, strings.HasSuffix(line, sourcewatch.AnchorMark)}
	})
}
