package reproduce

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/terminal/plain"
	"github.com/ocsnap/ocsnap/internal/traffic"
)

// A value is text that differs on every run, so that a script has to get its own.
type value struct {
	text string
	// word stands for it in the script. For one that the server gave, it is set on first use.
	word   string
	secret bool

	// get is the command that prints it after the line at, or "" if its place is not certain.
	name, get string
	at        int
}

var (
	// token matches the likes of an id, a ticket or a cursor, given a digit or both cases.
	token      = regexp.MustCompile(`[\w-]{16,}`)
	word       = regexp.MustCompile(`^[A-Z]?[a-z]+(?:[_-]?[A-Z]?[a-z]{2,})*$|^[A-Z_]+$`)
	wholeToken = regexp.MustCompile(`^[\w.~+=-]{16,}$`)
	identifier = regexp.MustCompile(`^[A-Za-z]\w*$`)
)

func tokens(text string) []string {
	return slices.DeleteFunc(token.FindAllString(text, -1), word.MatchString)
}

// received notes what the server said, so that none of it is later taken for the case's own.
func (s *script) received(text string) {
	for _, t := range tokens(text) {
		if _, known := s.servers[t]; !known {
			s.servers[t] = true
		}
	}
}

// offer notes a value that can be had after the current line.
func (s *script) offer(text, name, get string) {
	if !slices.ContainsFunc(s.values, func(v *value) bool { return v.text == text && (v.get != "" || v.word != "") }) {
		s.values = append(s.values, &value{text: text, name: name, get: get, at: len(s.lines) - 1, secret: s.Redact(text) != text})
	}
}

// offerJSON offers each string of a body that the server made up.
func (s *script) offerJSON(body string) {
	s.received(body)
	var walk func(raw json.RawMessage, name, path string)
	walk = func(raw json.RawMessage, name, path string) {
		var (
			members map[string]json.RawMessage
			items   []json.RawMessage
			text    string
		)
		switch raw = bytes.TrimSpace(raw); {
		case bytes.HasPrefix(raw, []byte("{")) && json.Unmarshal(raw, &members) == nil:
			for _, key := range slices.Sorted(maps.Keys(members)) {
				walk(members[key], key, path+member(key))
			}
		// In a longer list, the same item may stand elsewhere on another server.
		case bytes.HasPrefix(raw, []byte("[")) && json.Unmarshal(raw, &items) == nil && len(items) == 1:
			walk(items[0], name, path+"[0]")
		case json.Unmarshal(raw, &text) == nil && !strings.Contains(s.sent.String(), text):
			if wholeToken.MatchString(text) && len(tokens(text)) > 0 || s.Redact(text) != text && !strings.ContainsAny(text, `"\/ `) {
				s.offer(text, name, "jq -r "+plain.Word(filter(path))+` "$work/.body"`)
			}
		}
	}
	walk(json.RawMessage(body), "", "")
}

// member and filter spell a path for jq.
func member(name string) string {
	if identifier.MatchString(name) {
		return "." + name
	}
	quoted, _ := json.Marshal(name) // a string always encodes
	return "[" + string(quoted) + "]"
}

func filter(path string) string { return "." + strings.TrimPrefix(path, ".") }

// use returns a value's word, and the first time has the script fetch it.
func (s *script) use(v *value) string {
	if v.word == "" {
		if s.variables++; !identifier.MatchString(v.name) {
			v.name = "value"
		}
		// The number keeps a name of the server's from being one of the shell's.
		name := fmt.Sprintf("%s_%d", strings.ToLower(v.name), s.variables)
		s.lines[v.at] += "\n" + name + "=$(" + v.get + ")"
		v.word = `"$` + name + `"`
	}
	return v.word
}

// next finds the first value in text, and of several there the longest.
func (s *script) next(text string) (v *value, at, end int, escaped bool) {
	at = len(text)
	for _, candidate := range s.values {
		for i, form := range []string{candidate.text, url.QueryEscape(candidate.text)} {
			if found := strings.Index(text, form); found >= 0 && (found < at || found == at && found+len(form) > end) {
				v, at, end, escaped = candidate, found, found+len(form), i > 0
			}
		}
	}
	return v, at, end, escaped
}

// spell returns text as one shell word, with the script's values in place of the
// run's. Literal prepares the rest for quoting.
func (s *script) spell(text string, literal func(string) string) string {
	s.sent.WriteString(text + "\n")
	if !slices.ContainsFunc(s.values, func(v *value) bool { return v.secret && strings.Contains(text, strings.TrimRight(v.text, "=")) }) {
		// What is left for the redactor is a secret that the case made up, and another will do.
		text = strings.ReplaceAll(s.Redact(text), traffic.Redacted, "made-up")
	}
	var b strings.Builder
	for text != "" {
		v, at, end, escaped := s.next(text)
		if at > 0 {
			s.requireOwn(text[:at])
			b.WriteString(plain.Word(literal(text[:at])))
		}
		if v == nil {
			break
		}
		if escaped {
			b.WriteString(`"$(jq -rn --arg v ` + s.use(v) + ` '$v | @uri')"`)
		} else {
			b.WriteString(s.use(v))
		}
		text = text[end:]
	}
	if b.Len() == 0 {
		return "''"
	}
	return b.String()
}

// requireOwn gives up on literal text that only the run's server would know.
func (s *script) requireOwn(text string) {
	for _, t := range tokens(text) {
		if s.servers[t] {
			s.giveUp(unchained)
		}
		s.servers[t] = false
	}
	if strings.Contains(text, "ocsnap-seal-") || s.ModelURL != "" && strings.Contains(text, s.ModelURL) {
		s.giveUp(needsProcess)
	}
}

// word spells text that fits on a line.
func (s *script) word(text string) string {
	if !plain.Survives(text) {
		s.giveUp(unprintable)
	}
	return s.spell(text, func(literal string) string { return literal })
}

// printf returns a command that prints any bytes. No word of it spans lines, so it can be indented.
func (s *script) printf(content string) string {
	lines := strings.Split(strings.TrimSuffix(content, "\n"), "\n")
	if !strings.HasSuffix(content, "\n") || slices.ContainsFunc(lines, func(line string) bool { return !plain.Survives(line) }) {
		return "printf %b " + s.spell(content, octal)
	}
	for i, line := range lines {
		lines[i] = s.word(line)
	}
	if len(lines) > 1 {
		return `printf '%s\n' \` + "\n  " + strings.Join(lines, " \\\n  ")
	}
	return `printf '%s\n' ` + lines[0]
}

// octal escapes text for printf's %b.
func octal(text string) string {
	var b strings.Builder
	for _, c := range []byte(text) {
		switch {
		case c == '\n':
			b.WriteString(`\n`)
		case c < ' ' || c > '~' || c == '\\' || c == '#':
			fmt.Fprintf(&b, `\0%03o`, c)
		default:
			b.WriteByte(c)
		}
	}
	return b.String()
}
