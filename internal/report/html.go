package report

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"net/url"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/terminal/plain"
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

// writePage writes one self-contained page. Its policy allows only its own
// style and script, so foreign text could load or run nothing even unescaped.
func writePage[T any](w io.Writer, name string, data T) error {
	t, err := template.New(name).Funcs(template.FuncMap{
		"style":   func() template.CSS { return template.CSS(unixLines(pageStyle)) },
		"script":  func() template.JS { return template.JS(unixLines(pageScript)) },
		"policy":  pagePolicy,
		"anchor":  anchor,
		"counted": counted,
		"text":    plain.Text,
		"pretty":  pretty,
		"body":    bodyText,
		"target":  requestTarget,
		"short":   shortHash,
		"lines":   diffLines,
	}).ParseFS(pageTemplates, "page/layout.html", "page/parts.html", "page/"+name)
	if err != nil {
		return err
	}
	return t.ExecuteTemplate(w, "layout.html", data)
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

func pretty(text string) string { return plain.Text(indented(text)) }

func bodyText(b runfile.Body) string {
	text := pretty(b.Text)
	if b.Base64 {
		text = "base64: " + plain.Text(b.Text)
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

func shortHash(hash string) string { return hash[:min(12, len(hash))] }

// A diffLine is one line of a unified diff, made plain.
type diffLine struct {
	Tone, Text string
	Anchored   bool
}

func diffLines(diff string) []diffLine {
	var lines []diffLine
	for line := range strings.Lines(diff) {
		line = strings.TrimSuffix(line, "\n")
		tone := map[byte]string{'+': "added", '-': "removed", '@': "hunk"}[(line + " ")[0]]
		lines = append(lines, diffLine{tone, plain.Text(line), strings.HasSuffix(line, sourcewatch.AnchorMark)})
	}
	return lines
}
