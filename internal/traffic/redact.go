package traffic

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ocsnap/ocsnap/internal/traffic/withhold"
)

// Redacted stands in for a secret. It needs no escaping in JSON or a URL.
const Redacted = "REDACTED"

var (
	// A name with one of these endings holds a secret wherever it occurs, as a JSON
	// member, query parameter or header.
	secretEndings = []string{
		"password", "passwd", "secret", "ticket", "token", "authorization", "cookie",
		"apikey", "api_key", "api-key", "accesskey", "access_key", "access-key", "privatekey", "private_key", "private-key",
	}
	// credentialWords do so only on credentialRoutes: a form field has a key too.
	credentialWords = []string{"key", "code", "access", "refresh"}

	secretNames     = `[\w.-]*(?:` + strings.Join(secretEndings, "|") + `)`
	credentialNames = strings.Join(credentialWords, "|")
)

const (
	// jsonString also matches a string that the end of the text cuts short.
	jsonString = `"((?:[^"\\]|\\.)*)("|\\?$)`
	// minLearned keeps a short test value such as "key" from being wiped out of
	// every sentence. It is still redacted under its own name.
	minLearned = 8
	// maxLearned bounds the bytes of all secrets, of which a client's tests can
	// mint any number. One more is still redacted under its own name.
	maxLearned = 256 << 10
)

var (
	credentialRoutes = regexp.MustCompile(`credential|integration|auth|pair|provider|config`)

	secretName       = regexp.MustCompile(`(?i)^(?:` + secretNames + `)$`)
	secretMember     = regexp.MustCompile(`(?i)("(?:` + secretNames + `)"\s*:\s*)` + jsonString)
	credentialMember = regexp.MustCompile(`(?i)("(?:` + secretNames + `|` + credentialNames + `)"\s*:\s*)` + jsonString)
	secretInURL      = regexp.MustCompile(`(?i)([?&](?:` + secretNames + `)=|/auth/connect/)[^&\s"'\\{?][^&\s"'\\?]*`)
)

// Redactor removes passwords, tickets and keys from text: by the name that they
// stand under, and by value once it knows one. It is safe for concurrent use.
type Redactor struct {
	// Vocabulary, if set, is all that an exchange may show. That is for a server
	// whose secrets nobody could list. Set it only once no client is at work.
	Vocabulary *withhold.Vocabulary

	mu       sync.Mutex
	secrets  map[string]bool
	bytes    int
	replacer *strings.Replacer // nil after a change
}

// Add registers a secret, in the encodings that requests give it.
func (r *Redactor) Add(secret string) {
	if secret == "" {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.secrets[secret] {
		return
	}
	if r.secrets == nil {
		r.secrets = map[string]bool{}
	}
	basic := base64.StdEncoding.EncodeToString([]byte(User + ":" + secret))
	for _, form := range []string{secret, url.QueryEscape(secret), inJSON(secret), basic, url.QueryEscape(basic)} {
		r.secrets[form] = true
	}
	r.bytes, r.replacer = r.bytes+len(secret), nil
}

func (r *Redactor) full() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.bytes >= maxLearned
}

// learn registers the secrets that a JSON body holds under a telling name.
func (r *Redactor) learn(route string, body []byte) {
	if !mayNameSecret(string(body)) {
		return
	}
	for _, m := range membersFor(route).FindAllSubmatch(body, -1) {
		// An error's code, such as "invalid_cwd", is a word and not a secret.
		if value := string(m[2]); len(value) >= minLearned && strings.Trim(value, "abcdefghijklmnopqrstuvwxyz_.") != "" && !r.full() {
			r.Add(value)
		}
	}
}

// Text redacts a message, a URL or a body.
func (r *Redactor) Text(s string) string {
	return r.body("", s)
}

// body is Text for what was sent to or from a route.
func (r *Redactor) body(route, s string) string {
	s = r.known().Replace(s)
	if mayNameSecret(s) {
		s = membersFor(route).ReplaceAllString(s, `${1}"`+Redacted+`"`)
	}
	if strings.Contains(s, "=") || strings.Contains(s, "/auth/") {
		s = secretInURL.ReplaceAllString(s, "${1}"+Redacted)
	}
	return s
}

func (r *Redactor) header(name, value string) string {
	// This header only announces that the caller wants a ticket.
	if !secretName.MatchString(name) || strings.EqualFold(name, "x-opencode-ticket") && len(value) < minLearned {
		return r.Text(value)
	}
	if scheme, _, ok := strings.Cut(value, " "); ok && strings.EqualFold(name, "Authorization") {
		return scheme + " " + Redacted
	}
	return Redacted
}

func (r *Redactor) known() *strings.Replacer {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.replacer == nil {
		var secrets, pairs []string
		for secret := range r.secrets {
			secrets = append(secrets, secret)
		}
		// Longest first, so that a secret that begins another leaves no tail.
		slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
		for _, secret := range secrets {
			pairs = append(pairs, secret, Redacted)
		}
		r.replacer = strings.NewReplacer(pairs...)
	}
	return r.replacer
}

// mayNameSecret spares most bodies the search for members, which is the costliest part of judging them.
func mayNameSecret(text string) bool {
	text = strings.ToLower(text)
	named := func(ending string) bool { return strings.Contains(text, ending+`"`) }
	return slices.ContainsFunc(secretEndings, named) || slices.ContainsFunc(credentialWords, named)
}

func membersFor(route string) *regexp.Regexp {
	if credentialRoutes.MatchString(route) {
		return credentialMember
	}
	return secretMember
}

func inJSON(s string) string {
	return strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(s)
}
