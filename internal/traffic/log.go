package traffic

import (
	"regexp"
	"strings"

	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
)

// shownEntry bounds an entry of a server's log, most of which is a stack.
const shownEntry = 1500

const logValue = `(?:"(?:[^"\\]|\\.)*"?|\S+)`

var (
	secretField     = regexp.MustCompile(`(?i)((?:^|\s)(?:` + secretNames + `)=)` + logValue)
	credentialField = regexp.MustCompile(`(?i)((?:^|\s)(?:` + secretNames + `|(?:[\w.-]*\.)?(?:` + credentialNames + `))=)` + logValue)
	authorization   = regexp.MustCompile(`\b(Bearer|Basic) [\w.~+/=-]{8,}`)

	// A log quotes a value as JSON does. Unquoted, a stack has its lines, and JSON in it can be redacted.
	unquote = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\n`, "\n")
)

// Logged gives the record what the server's log says of its request.
func (r *Record) Logged(log recorded.Log) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.log = &log
}

// Log redacts text from a server's log, of whichever route.
func (r *Redactor) Log(text string) string { return r.log("", text) }

func (r *Redactor) log(route, text string) string {
	fields := secretField
	if credentialRoutes.MatchString(route) {
		fields = credentialField
	}
	text = fields.ReplaceAllString(r.known().Replace(text), "${1}"+Redacted)
	return authorization.ReplaceAllString(r.body(route, unquote.Replace(text)), "${1} "+Redacted)
}

func (r *Record) showLog(redactor *Redactor) *recorded.Log {
	if r.log == nil {
		return nil
	}
	shown := &recorded.Log{Tie: r.log.Tie}
	for _, entry := range r.log.Entries {
		if entry = redactor.log(r.uri, entry); len(entry) > shownEntry {
			entry = cutAtRune(entry, shownEntry) + "…"
		}
		shown.Entries = append(shown.Entries, strings.ToValidUTF8(entry, "\uFFFD"))
	}
	return shown
}
