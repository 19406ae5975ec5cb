package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ocsnap/ocsnap/internal/sandbox/launcher"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

// guest carries every request that a case sends to a server which ocsnap did not
// launch, whatever the case says of itself.
//
// A GET is not enough to change nothing. The server opens a Location for most
// requests, which records a Project and starts the folder's plugins and MCP
// servers. So a read-only run names no folder but one that is open already. A run
// that may write works in folders of its own, and notes what it makes (tidy.go).
type guest struct {
	*site
	basePath string
	arrived  time.Time
	// folder is where a request goes that names none. If it is "", the server chooses.
	folder string
	// guarded reports whether the server turns a request without the password away.
	guarded func() bool
	// readsProjectConfig reports whether a folder's opencode.json and .opencode count.
	readsProjectConfig func() bool

	making sync.RWMutex // read-locked while the server may be making something
	mu     sync.Mutex
	made   []made
	named  map[string]bool // folders
}

// refusal is the error for a request that was not sent, and the reason to skip its case.
type refusal string

func (r refusal) Error() string { return string(r) }

const (
	opensFolder    refusal = "would make the server open a folder, and no open one is known; allow that with --allow-writes"
	namesFolder    refusal = "names a folder, which the server would record as a project; allow that with --allow-writes"
	cannotBeUndone refusal = "could change the whole server for good, so needs one that ocsnap launches"
)

const directoryHeader = "x-opencode-directory"

var (
	// opensNoFolder matches the routes that are known to need no Location. Those of
	// a session open its own, and cases that only read name no session that exists.
	opensNoFolder = map[Runtime]*regexp.Regexp{
		V1: regexp.MustCompile(`^/(doc|global/\w+|api/health)$`),
		V2: regexp.MustCompile(`^/api/(info|health|event|credential|debug/location|ocsnap-\w+|(experimental/)?(session|migration|persistent-pty))(/|$)` +
			`|^/(openapi\.json$|auth/|global/|session\.list$)`),
	}
	// forGood matches the writes to credentials, configuration and the process, and
	// a read that opens the global configuration's folder wherever it is aimed.
	forGood = regexp.MustCompile(`^(POST|PUT|PATCH|DELETE) (/api)?(/experimental)?/(` +
		`pair|credential.*|(mcp/[^/]+/)?auth(/.*)?|integration/.*|provider/.*|global/.*|console/.*|sync/(start|steal|replay)|workspace.*|plugin/update|schedule.*|` +
		`location/reload|debug/heap.*|persistent-pty/(shutdown|handoff)|session/[^/]+/(terminal|share))$|^PATCH /api/experimental/config$|^GET /api/experimental/voice/models$`)
)

// visit puts a guest between a site's client and its server.
func (s *site) visit(ctx context.Context, address *url.URL) error {
	if s.run.options.Disposable {
		return nil
	}
	g := &guest{site: s, arrived: time.Now(), basePath: strings.TrimRight(address.EscapedPath(), "/"), named: map[string]bool{}}
	g.guarded = sync.OnceValue(func() bool {
		_, err := launcher.Detect(s.run.ctx, s.httpClient(), s.client.URL, "")
		return errors.Is(err, launcher.ErrUnauthorized)
	})
	g.readsProjectConfig = sync.OnceValue(g.probeProjectConfig)
	s.client.Transport, s.guest = g, g
	if s.run.readOnly() {
		g.folder = g.openFolder(ctx)
		return nil
	}
	s.atClose(g.tidy)
	if s.root == "" {
		return nil
	}
	var err error
	g.folder, err = s.makeLocation(ctx, Location{Files: Files{"opencode.json": `{"username": "` + configMarker + `"}`}}, map[string]string{})
	return err
}

// RoundTrip sends a request, or returns a refusal.
func (g *guest) RoundTrip(r *http.Request) (*http.Response, error) {
	path, _, _ := strings.Cut(strings.TrimPrefix(r.URL.RequestURI(), g.basePath), "?")
	route, folders := r.Method+" "+path, foldersOf(r, path)
	switch readOnly := g.run.readOnly(); {
	case g.turnedAway(r):
		return g.transport.RoundTrip(r)
	case forGood.MatchString(route):
		return nil, cannotBeUndone
	case readOnly && slices.ContainsFunc(folders, func(folder string) bool { return folder != g.folder }):
		return nil, namesFolder
	case readOnly && g.folder == "" && !opensNoFolder[g.run.runtime].MatchString(path):
		return nil, opensFolder
	}
	if len(folders) == 0 && g.folder != "" {
		r = r.Clone(r.Context())
		r.Header.Set(directoryHeader, url.PathEscape(g.folder))
	}
	g.mu.Lock()
	for _, folder := range folders {
		g.named[folder] = true
	}
	g.mu.Unlock()
	if i := slices.IndexFunc(makers, func(m maker) bool { return m.route.MatchString(route) }); i >= 0 {
		return g.make(r, path, makers[i])
	}
	return g.transport.RoundTrip(r)
}

// turnedAway reports whether a request cannot get past the server's door. A
// password in the environment does not mean that the server asks for one.
func (g *guest) turnedAway(r *http.Request) bool {
	_, password, _ := r.BasicAuth()
	other := r.Header.Get("Cookie") != "" || r.URL.Query().Has("auth_token") || r.URL.Query().Has("ticket")
	return password != g.client.Password && !other && g.guarded()
}

func foldersOf(r *http.Request, path string) []string {
	header, _ := url.PathUnescape(r.Header.Get(directoryHeader))
	folders := []string{header, r.URL.Query().Get("location[directory]")}
	if !strings.HasPrefix(path, "/api/") {
		folders = append(folders, r.URL.Query().Get("directory"))
	}
	return slices.DeleteFunc(folders, func(folder string) bool { return folder == "" })
}

// loaded returns the folders that the server has open. 1.x cannot say.
func (g *guest) loaded(ctx context.Context) (folders []string) {
	if g.run.runtime == V1 {
		return nil
	}
	var locations []struct{ Directory string }
	_, body, _ := g.ask(ctx, http.MethodGet, "/api/debug/location", "", "")
	_ = json.Unmarshal(body, &locations) // without an answer, none is known
	for _, l := range locations {
		folders = append(folders, l.Directory)
	}
	return folders
}

// openFolder returns an open folder that still exists, or "".
func (g *guest) openFolder(ctx context.Context) string {
	for _, folder := range g.loaded(ctx) {
		if status, _, _ := g.ask(ctx, http.MethodGet, "/api/location", folder, ""); status == http.StatusOK {
			return folder
		}
	}
	return ""
}

const configMarker = "ocsnap-reads-project-config"

// probeProjectConfig says no only on a clear answer, so that a fault skips nothing.
func (g *guest) probeProjectConfig() bool {
	status, body, err := g.ask(g.run.ctx, http.MethodGet, g.api("/config"), g.folder, "")
	return err != nil || status != http.StatusOK || strings.Contains(string(body), configMarker)
}

// api returns a route as the server's runtime has it.
func (g *guest) api(path string) string {
	if g.run.runtime == V1 {
		return path
	}
	return "/api" + path
}

// ask sends a request of the guest's own, which is neither judged nor recorded.
func (g *guest) ask(ctx context.Context, method, uri, folder, body string) (status int, answer []byte, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, g.run.patience, fmt.Errorf("waited %s", g.run.patience))
	defer cancel()
	r, err := http.NewRequestWithContext(ctx, method, g.client.URL+uri, strings.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	if g.client.Password != "" {
		r.SetBasicAuth(launcher.User, g.client.Password)
	}
	if folder != "" {
		r.Header.Set(directoryHeader, url.PathEscape(folder))
	}
	if body != "" {
		r.Header.Set("Content-Type", "application/json")
	}
	res, err := g.transport.RoundTrip(r)
	if err != nil {
		return 0, nil, err
	}
	defer func() { _ = res.Body.Close() }()
	answer, err = limit.Message.Read(res.Body)
	return res.StatusCode, answer, err
}
