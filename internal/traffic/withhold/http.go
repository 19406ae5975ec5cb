package withhold

import (
	"net"
	"net/url"
	"regexp"
	"strings"
)

// Address returns a server's URL without its base path, and without its host
// unless that is this machine.
func Address(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return Placeholder
	}
	shown := url.URL{Scheme: u.Scheme, Host: Placeholder}
	if u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback() {
		shown.Host = u.Host
	}
	if strings.Trim(u.Path, "/") != "" {
		shown.Path = "/" + Placeholder
	}
	return shown.String()
}

var (
	pathSegment = regexp.MustCompile(`[^/]+`)
	queryPart   = regexp.MustCompile(`[^&=]+`)
)

// URI returns a request's path and query with only ocsnap's own values in them.
func (v *Vocabulary) URI(uri string) string {
	part := func(escaped string) string {
		value, err := url.QueryUnescape(escaped)
		if err != nil {
			value = escaped
		}
		if shown := v.own(value); shown != value && !figure.MatchString(value) {
			return shown
		}
		return escaped
	}
	path, query, hasQuery := strings.Cut(uri, "?")
	path = pathSegment.ReplaceAllStringFunc(path, part)
	if !hasQuery {
		return path
	}
	return path + "?" + queryPart.ReplaceAllStringFunc(query, part)
}

// Header returns a header line without its values. Of a value, a media type or a
// scheme may stay when what follows it does not.
func (v *Vocabulary) Header(name, value string) (shownName, shownValue string) {
	if !v.texts[name] && !v.texts[strings.ToLower(name)] {
		return Placeholder, Placeholder
	}
	if i := strings.IndexAny(value, "; "); i >= 0 && !v.texts[value] && v.texts[value[:i]] {
		rest := strings.TrimLeft(value[i:], "; ")
		return name, value[:len(value)-len(rest)] + v.own(rest)
	}
	return name, v.own(value)
}
