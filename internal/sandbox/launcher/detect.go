package launcher

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

// Identity is what a running server says it is.
type Identity struct {
	Runtime Runtime `json:"runtime"`
	Version string  `json:"version"`
}

// ErrUnauthorized is wrapped when a server refuses the password or wants one.
var ErrUnauthorized = errors.New("the server answered 401")

var (
	identityPaths = map[Runtime]string{V2: "/api/info", V1: "/global/health"}
	documentPaths = map[Runtime]string{V2: "/openapi.json", V1: "/doc"}
)

const answerTimeout = time.Minute

// Detect tells the runtimes apart by the content of their answers. A status
// says nothing: each answers the other's routes with 200 and its web page, and
// /api/health exists only on 1.x.
//
// It asks for 1.x only after the 2.x route has proved absent, by a web page or
// a 404. A refused password, a failure or a malformed answer is an error, so a
// sick 2.x server is never taken for 1.x. The base may have a path.
func Detect(ctx context.Context, client *http.Client, base, password string) (Identity, error) {
	for _, runtime := range []Runtime{V2, V1} {
		a, err := get(ctx, client, base, identityPaths[runtime], password)
		if err != nil {
			return Identity{}, err
		}
		if a.absent() {
			continue
		}
		if err := a.failure(password); err != nil {
			return Identity{}, err
		}
		version, err := versionIn(runtime, a.body)
		if err != nil {
			return Identity{}, fmt.Errorf("GET %s: %w", a.url, err)
		}
		return Identity{Runtime: runtime, Version: version}, nil
	}
	return Identity{}, fmt.Errorf("%s is not an opencode server: it has neither %s nor %s; a proxy in front of one must strip its base path",
		Redacted(base), identityPaths[V2], identityPaths[V1])
}

func versionIn(runtime Runtime, body []byte) (string, error) {
	var said struct {
		Version string   `json:"version"`
		PID     *float64 `json:"pid"`
		Healthy *bool    `json:"healthy"`
	}
	sound := json.Unmarshal(body, &said) == nil && said.Version != ""
	switch {
	case runtime == V2 && (!sound || said.PID == nil):
		return "", errors.New("the answer is not JSON with a version and a pid")
	case runtime == V1 && (!sound || said.Healthy == nil):
		return "", errors.New("the answer is not JSON with a version and healthy")
	}
	return said.Version, nil
}

// Document returns the OpenAPI document that a server of that runtime serves.
func Document(ctx context.Context, client *http.Client, base, password string, runtime Runtime) ([]byte, error) {
	a, err := get(ctx, client, base, documentPaths[runtime], password)
	if err != nil {
		return nil, err
	}
	if a.absent() {
		return nil, fmt.Errorf("GET %s: the server has no document there", a.url)
	}
	if err := a.failure(password); err != nil {
		return nil, err
	}
	return a.body, nil
}

type answer struct {
	url       string // without credentials
	status    int
	mediaType string
	body      []byte
}

func (a answer) absent() bool {
	return a.status == http.StatusNotFound || a.status == http.StatusOK && a.mediaType == "text/html"
}

func (a answer) failure(password string) error {
	switch {
	case a.status == http.StatusOK:
		return nil
	case a.status != http.StatusUnauthorized:
		// Not the body: on somebody's own server it may hold anything.
		return fmt.Errorf("GET %s: status %d", a.url, a.status)
	case password == "":
		return badinput.Errorf("GET %s: %w; give its password in OPENCODE_PASSWORD", a.url, ErrUnauthorized)
	default:
		return badinput.Errorf("GET %s: %w; the password is wrong", a.url, ErrUnauthorized)
	}
}

// get follows no redirect, which could take the password elsewhere.
func get(ctx context.Context, client *http.Client, base, path, password string) (answer, error) {
	u, err := url.Parse(base)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return answer{}, badinput.Errorf("%s is not a URL such as http://127.0.0.1:4096", Redacted(base))
	}
	u = u.JoinPath(path)
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return answer{}, err
	}
	if password != "" {
		request.SetBasicAuth(User, password)
	}
	direct := *client
	direct.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	a := answer{url: Redacted(u.String())}
	response, err := direct.Do(request)
	if err != nil {
		return answer{}, fmt.Errorf("GET %s: %w", a.url, errors.Unwrap(err))
	}
	defer func() { _ = response.Body.Close() }()
	a.status = response.StatusCode
	a.mediaType, _, _ = mime.ParseMediaType(response.Header.Get("Content-Type"))
	if a.body, err = limit.Document.Read(response.Body); err != nil {
		return answer{}, fmt.Errorf("GET %s: %w", a.url, err)
	}
	return a, nil
}

// Redacted drops the parts of a URL that can hold a password.
func Redacted(address string) string {
	address, _, _ = strings.Cut(address, "?")
	at := strings.LastIndex(address, "@")
	if at < 0 {
		return address
	}
	if scheme, _, ok := strings.Cut(address[:at], "://"); ok {
		return scheme + "://" + address[at+1:]
	}
	return address[at+1:]
}
