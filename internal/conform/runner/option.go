package runner

import (
	"encoding/json"
	"net/url"

	"github.com/ocsnap/ocsnap/internal/traffic"
)

// Option shapes a request.
type Option func(*request)

type request struct {
	traffic.Request
	dir        string
	noLocation bool
	paused     bool
	err        error
}

// Path fills the operation's path template in order, a final * included.
func Path(values ...string) Option {
	return func(r *request) { r.Values = append(r.Values, values...) }
}

// RawPath is sent as it is, in place of the operation's path.
func RawPath(path string) Option {
	return func(r *request) { r.Path = path }
}

// Query adds a query parameter.
func Query(name, value string) Option {
	return func(r *request) { r.Query.Add(name, value) }
}

// Header adds a header.
func Header(name, value string) Option {
	return func(r *request) { r.Header.Add(name, value) }
}

// JSON sends a value as the body.
func JSON[V any](value V) Option {
	return func(r *request) {
		r.MediaType = "application/json"
		r.Body, r.err = json.Marshal(value)
	}
}

// Bytes sends a body as it is.
func Bytes(mediaType string, body []byte) Option {
	return func(r *request) { r.MediaType, r.Body = mediaType, body }
}

// In aims the request at another Location than the case's.
func In(dir string) Option {
	return func(r *request) { r.dir = dir }
}

// NoLocation leaves the location parameter out.
func NoLocation() Option {
	return func(r *request) { r.noLocation = true }
}

// NoAuth sends no credential.
func NoAuth() Option {
	return func(r *request) { r.NoAuth = true }
}

// Auth sends another Basic credential than the right one.
func Auth(user, password string) Option {
	return func(r *request) { r.Login = url.UserPassword(user, password) }
}

// Invalid says that the request breaks the document on purpose. Without it, such
// a request is not sent and the case is an error.
func Invalid() Option {
	return func(r *request) { r.Invalid = true }
}

// Paused opens a socket that reads nothing, or a stream that reads nothing until its Resume.
func Paused() Option {
	return func(r *request) { r.paused = true }
}

// All applies several options as one.
func All(opts ...Option) Option {
	return func(r *request) {
		for _, opt := range opts {
			opt(r)
		}
	}
}
